package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
)

// ErrDriverUnavailable is the cause when the io-driver setting names one that this system does not allow.
var ErrDriverUnavailable = errors.New("not available on this system")

// Options configures a Server.
type Options struct {
	Config *config.Store
	Logger *slog.Logger
	// Cores is the number of cores that the server may use. It defaults to GOMAXPROCS.
	Cores int
	// Now is the clock that keys expire by. It defaults to time.Now.
	Now func() time.Time
	// Disk is where the data is stored. The zero value is the real file system.
	Disk persist.Disk
	// Embedded means that the process belongs to another program, and so does Go's heap.
	Embedded bool
}

// Server is one Sorrel: its data, its listeners and its connections.
type Server struct {
	config   *config.Store
	logger   *slog.Logger
	instance *command.Instance
	buffers  bufferPool
	room     waitingRoom
	// draining means that no more commands are to be run.
	draining atomic.Bool

	driver    string
	loops     loops
	listeners listeners
	// conns counts the connections that have not been released.
	conns sync.WaitGroup

	// No connection is accepted until started is closed, and none at all if startErr is then set.
	starting sync.Once
	started  chan struct{}
	startErr error

	shutdown        chan struct{}
	requestShutdown func()
	close           func() error
}

// ProcsNeeded returns the GOMAXPROCS that a process should have for a server. A loop never gives up its P,
// so long commands, the janitor and the network poller need others, even on one core.
func ProcsNeeded(cores int, cfg *config.Values) int {
	if cfg.IODriver == "net" || !haveLoops {
		return cores + 2
	}
	return loopCount(cores, cfg) + command.MaxLong(cores) + 2
}

func loopCount(cores int, cfg *config.Values) int {
	if cfg.IOLoops > 0 {
		return cfg.IOLoops
	}
	return cores
}

// New returns a server which is not yet listening, and has touched no file.
func New(o Options) (*Server, error) {
	if o.Cores == 0 {
		o.Cores = runtime.GOMAXPROCS(0)
	}
	if err := o.Config.Check(); err != nil {
		return nil, err
	}
	cfg := o.Config.Current()
	s := &Server{config: o.Config, logger: o.Logger, driver: "net", started: make(chan struct{}), shutdown: make(chan struct{})}
	s.listeners.serving, s.listeners.stopServing = context.WithCancel(context.Background())
	s.requestShutdown = sync.OnceFunc(func() { close(s.shutdown) })
	s.close = sync.OnceValue(s.stop)

	count := loopCount(o.Cores, cfg)
	if cfg.IODriver == "net" || cfg.IODriver == "auto" && (!haveLoops || runtime.GOMAXPROCS(0) <= count) {
		count = 0
	}
	var err error
	s.instance, err = command.NewInstance(command.Options{
		Config: o.Config, Logger: o.Logger, Host: host{s}, Loops: count, Cores: o.Cores, Now: o.Now, Disk: o.Disk, Embedded: o.Embedded,
	})
	if err != nil {
		return nil, err
	}
	s.buffers.account = s.Engine()
	if count > 0 {
		if s.driver, err = s.loops.start(s, cfg.IODriver, count); err != nil {
			return nil, errors.Join(fmt.Errorf("starting io-driver %s: %w", cfg.IODriver, err), s.instance.Close())
		}
	}
	return s, nil
}

// Engine returns the server's keyspace.
func (s *Server) Engine() *engine.Engine { return s.instance.Engine() }

// Instance returns what runs the commands.
func (s *Server) Instance() *command.Instance { return s.instance }

// ShutdownRequested is closed when a client sends SHUTDOWN, or the data cannot be loaded.
func (s *Server) ShutdownRequested() <-chan struct{} { return s.shutdown }

// RequestShutdown closes the channel of ShutdownRequested.
func (s *Server) RequestShutdown() { s.requestShutdown() }

// Close stops listening, waits for running commands, sends their replies, closes every connection and finishes the files.
func (s *Server) Close() error { return s.close() }

func (s *Server) stop() error {
	_ = s.startWith(func() error { return net.ErrClosed })
	s.drain()
	s.loops.stop()
	return s.instance.Close()
}

// drainPatience is how long a stop waits for a client to take its replies.
const drainPatience = 2 * time.Second

// drain returns once every connection is closed. The journal must go on settling until then.
func (s *Server) drain() {
	s.listeners.closeAll()
	s.draining.Store(true)
	for _, client := range s.instance.Clients() {
		client.Leave()
		client.Wake()
	}
	impatience := time.AfterFunc(drainPatience, func() {
		s.instance.CutOffScripts()
		for _, client := range s.instance.Clients() {
			client.Kill()
		}
	})
	defer impatience.Stop()
	s.conns.Wait()
}

// host is a Server as its commands see it.
type host struct{ server *Server }

func (h host) Driver() (string, int)    { return h.server.driver, h.server.loops.count() }
func (h host) RequestShutdown()         { h.server.requestShutdown() }
func (h host) Settle(position int64)    { h.server.Settle(position) }
func (h host) DropAfter(position int64) { h.server.DropAfter(position) }
