package command

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/goheap"
	"github.com/sorreldb/sorrel/internal/hotkeys"
	"github.com/sorreldb/sorrel/internal/jobs"
	"github.com/sorreldb/sorrel/internal/migrate"
	"github.com/sorreldb/sorrel/internal/monitor"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/script"
	"github.com/sorreldb/sorrel/internal/slowlog"
	"github.com/sorreldb/sorrel/internal/stats"
	"github.com/sorreldb/sorrel/internal/tracking"
)

// Options configures an Instance.
type Options struct {
	Config *config.Store
	Logger *slog.Logger
	Host   Host
	// Loops is the number of executors that the host keeps for itself; see Instance.Executor.
	Loops int
	// Cores is the number of cores that the server may use.
	Cores int
	// Now is the clock that keys expire by.
	Now func() time.Time
	// Disk is where the data is stored.
	Disk persist.Disk
	// Embedded means that Go's heap is another program's, to be neither counted nor collected.
	Embedded bool
}

// Host is what commands need from the server around them.
type Host interface {
	// Driver returns the name of the I/O driver in use, and its number of loops.
	Driver() (name string, loops int)
	// RequestShutdown asks the process to stop. It does not wait.
	RequestShutdown()
	// Settle and DropAfter are as in persist.Host.
	Settle(position int64)
	DropAfter(position int64)
	// Settled and PrimaryTLS are as in replica.Host.
	Settled(position int64, wake func()) bool
	PrimaryTLS() (*tls.Config, error)
}

// MaxLong returns how many long commands may run at once.
func MaxLong(cores int) int { return max(4, cores) }

// Instance is the state that all the commands of one server share.
type Instance struct {
	config      *config.Store
	logger      *slog.Logger
	host        Host
	engine      *engine.Engine
	store       *persist.Store
	keeper      Keeper
	outage      atomic.Pointer[Outage]
	topology    Topology
	table       *table
	replication *replica.Node
	cluster     *clusterState // nil on a single server
	imported    atomic.Pointer[importState]
	// declared is table without rename-command.
	declared *table

	// special is read for every command, and seldom written.
	special atomic.Uint32

	executors []*Executor
	spares    spares
	started   time.Time
	runID     string
	goHeap    goheap.Share

	transactions sync.Pool
	links        migrate.Pool
	clients      clientRegistry
	access       accessControl
	pause        pause
	clientMemory clientMemory
	// QueryLimitDrops counts the clients that were closed for passing client-query-buffer-limit.
	QueryLimitDrops atomic.Int64
	// OutputLimitDrops is the same for client-output-buffer-limit.
	OutputLimitDrops atomic.Int64
	pushChunks       push.Pool

	lua           *script.Runtime
	busyScript    atomic.Pointer[busyScript]
	scriptsCutOff atomic.Bool

	bulkyImports atomic.Int32

	broker     pubsub.Broker
	forwarding forwarding
	tracking   *tracking.Table
	monitors   monitor.Audience
	audience   audience

	spikes        stats.Spikes
	errors        stats.Errors
	slow          slowlog.Log
	hot           hotkeys.Sessions
	jobs          jobs.Registry
	watcher       watcher
	totalsAtReset atomic.Pointer[engineTotals]
}

// NewInstance returns a server's state, with empty databases.
func NewInstance(o Options) (*Instance, error) {
	goHeap := goheap.BeginStartup(o.Embedded)
	// Long work must never take every spare executor: short commands need them too.
	spare := MaxLong(o.Cores) + o.Cores + 1
	e, err := engine.New(engine.Options{
		Databases: o.Config.Current().Databases, Cores: o.Cores, BySlot: o.Config.Current().Cluster.Enabled,
		Workers: o.Loops + spare, MaxLong: MaxLong(o.Cores),
		Hz: func() int { return o.Config.Current().Hz }, Now: o.Now,
	})
	if err != nil {
		return nil, err
	}
	in := &Instance{
		config: o.Config, logger: o.Logger, host: o.Host, engine: e, table: newTable(),
		spares: spares{passed: make(chan *Executor, spare)}, started: time.Now(), runID: newRunID(), goHeap: goHeap,
	}
	in.lua = script.New(script.Options{Logger: o.Logger, Room: in.scriptRoom})
	if err := errors.Join(in.applyRenames(), in.startAccessControl()); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	in.startClientMemory()
	in.startCluster()
	for i := range o.Loops + spare {
		x := in.newExecutor(i)
		x.worker.KicksLater = i < o.Loops
		if in.executors = append(in.executors, x); i >= o.Loops {
			in.spares.all = append(in.spares.all, x)
		}
	}
	in.store = persist.New(persist.Options{
		Config: o.Config, Logger: o.Logger, Engine: e, Host: storeHost{o.Host, in}, Disk: o.Disk, Cores: o.Cores,
	})
	in.keeper = in.store
	in.startReplication()
	in.startReporting()
	in.goHeap.EndStartup()
	in.startLimiting()
	in.totalsAtReset.Store(&engineTotals{})
	in.watcher.start(in)
	return in, nil
}

func newRunID() string {
	var id [20]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Close finishes the files, and releases all data. No command may be running.
func (in *Instance) Close() error {
	in.jobs.Stop()
	in.hot.Stop()
	in.replication.Close()
	in.watcher.stop()
	in.endPause(true)
	defer in.stopReporting() // after the janitor
	in.links.Close()
	return errors.Join(in.keeper.Close(), in.engine.Close())
}

// Engine returns the keyspace.
func (in *Instance) Engine() *engine.Engine { return in.engine }

// Store returns the persistence, which does nothing until it is started.
func (in *Instance) Store() *persist.Store { return in.store }

// Executor returns the executor that belongs to a loop, which must call its EndTurn.
func (in *Instance) Executor(loop int) *Executor { return in.executors[loop] }

// Uptime returns the time since the start, by the monotonic clock.
func (in *Instance) Uptime() time.Duration { return time.Since(in.started) }

// ReplyError writes an error reply, and counts it.
func (in *Instance) ReplyError(reply *resp.Writer, err error) {
	text := err.Error()
	reply.Error(text)
	in.errors.Add(text)
}
