package replica

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/hex"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
)

// Options configures a Node.
type Options struct {
	Config *config.Store
	Logger *slog.Logger
	Engine *engine.Engine
	Store  *persist.Store
	Host   Host
}

// Host is what a Node needs from the server around it. No method waits.
type Host interface {
	// SetFollowing makes the server a replica or a primary. The transaction runs alone.
	SetFollowing(tx *engine.Tx, on bool)
	// Restrict says what clients may do.
	Restrict(Restrictions)
	// HoldWrites makes clients' writes wait, or lets them go on. Holds are counted.
	HoldWrites(on bool)
	// NewApplier returns what runs a primary's stream.
	NewApplier(Source) Applier
	// Libraries returns the source of each function library. It is called when nothing else runs.
	Libraries() []string
	// CheckLibraries returns the reason that a set of libraries could not be loaded.
	CheckLibraries(sources []string) error
	// PrimaryTLS returns the configuration for a connection to another server.
	PrimaryTLS() (*tls.Config, error)
	// Settled reports whether what a journal position reveals may leave the server. If not, wake is called once it may.
	Settled(position int64, wake func()) bool
}

// Restrictions follow from the settings and the state of the links.
type Restrictions struct {
	// Writable and Stale are for a replica: clients may write, and may not read.
	Writable, Stale bool
	// FewReplicas is for a primary that must refuse writes.
	FewReplicas bool
}

// Refusal is an error that is a reply, in Redis's words.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Node is one server's part in replication.
type Node struct {
	Options
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	// snapshotting is held while a full copy reads the keyspace.
	snapshotting sync.Mutex
	// tapped is set while the engine has the Node for its tap. It changes only behind the gate, and under mu.
	tapped atomic.Bool

	mu      sync.Mutex
	history history
	backlog backlog
	encoder encoder
	feeds   []*Feed
	// shared is the full copy that a replica which arrives now can have too.
	shared   *fullCopy
	link     *link // nil on a primary
	failover *failover
	// progressed is closed at the next acknowledgement, if anyone waits for one.
	progressed chan struct{}
	// asked is the offset at which replicas were last asked to acknowledge.
	asked           int64
	pinged, lastFed time.Time
	tending         bool
	stopWaiting     context.CancelFunc // set while a shutdown waits
	stats           Stats
}

// history names the stream. It had the previous ID for the bytes before offset forkedAt.
type history struct {
	id, previous string
	forkedAt     int64
}

const idLength = 40

func newID() string {
	var id [idLength / 2]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// New returns a primary with no replicas.
func New(o Options) *Node {
	n := &Node{Options: o, history: history{id: newID()}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.reconfigure(nil, nil)
	o.Config.AfterChange(n.reconfigure)
	return n
}

// Start follows the primary that the settings name, if they do. The store must have been started.
func (n *Node) Start() {
	if host, port, named := n.Config.Current().Primary(); named {
		n.Engine.Alone(func(tx *engine.Tx) { n.follow(tx, Address{host, port}) })
	}
}

// Close ends all background work.
func (n *Node) Close() {
	n.mu.Lock()
	n.cancel()
	n.mu.Unlock()
	n.running.Wait()
}

// spawn needs mu.
func (n *Node) spawn(work func()) {
	if n.ctx.Err() == nil {
		n.running.Go(work)
	}
}

func (n *Node) settings() *config.Replication { return &n.Config.Current().Replication }

func (n *Node) timeout() time.Duration { return seconds(n.settings().Timeout) }

func seconds(count int) time.Duration { return time.Duration(min(count, 1<<32)) * time.Second }

func (n *Node) reconfigure(_, _ *config.Values) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.backlog.size = n.settings().BacklogSize
	n.restrict()
}

// restrict needs mu.
func (n *Node) restrict() {
	s := n.settings()
	n.Host.Restrict(Restrictions{
		Writable:    n.link != nil && !s.ReadOnly,
		Stale:       n.link != nil && n.link.state != connected && !s.ServeStaleData,
		FewReplicas: n.link == nil && s.NeedsReplicas() && n.goodReplicas() < s.MinReplicas,
	})
}

// setTap needs mu.
func (n *Node) setTap(tx *engine.Tx, on bool) {
	if n.tapped.Store(on); on {
		n.backlog.reselect, n.lastFed = true, time.Now()
		tx.SetTap(n)
	} else {
		tx.SetTap(nil)
	}
}

// fork gives the stream a new ID from here on. Replicas learn of it by connecting again. It needs mu.
func (n *Node) fork(id string) {
	n.history = history{id: id, previous: n.history.id, forkedAt: n.backlog.end + 1}
	n.dropFeeds()
}

// forget says that the data is no longer what the stream made it. It needs mu.
func (n *Node) forget(tx *engine.Tx) {
	n.dropFeeds()
	n.setTap(tx, false)
	n.history = history{id: newID()}
	n.backlog.close()
}

// Diverge makes a full copy necessary, to and from this server. The transaction must run alone.
func (n *Node) Diverge(tx *engine.Tx) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.forget(tx); n.link != nil {
		n.link.interrupt()
	}
}

// Discard must come before the data is loaded again, once clients are being turned away. It waits for the gate.
func (n *Node) Discard() {
	n.Engine.Alone(n.Diverge)
	n.awaitSnapshots()
}

// awaitSnapshots returns once no full copy that has been given up still reads the keyspace.
func (n *Node) awaitSnapshots() {
	n.snapshotting.Lock()
	defer n.snapshotting.Unlock()
}
