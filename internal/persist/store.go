package persist

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// Options configures a Store.
type Options struct {
	Config *config.Store
	Logger *slog.Logger
	Engine *engine.Engine
	Host   Host
	Disk   Disk
	// Cores is how many goroutines load a snapshot.
	Cores int
}

// Disk is what tests change about a Store's files. The zero value is the real thing.
type Disk struct {
	Files vfs.FS
	// SegmentBytes fixes the size of the journal's segments: two or more of vfs.BlockBytes.
	SegmentBytes int64
}

// Host is what a Store needs from the server around it.
type Host interface {
	// SetLoading turns away the commands that need the data, or lets them in again.
	SetLoading(bool)
	// Discarding says that what the disk has is about to take the place of what is in memory.
	Discarding()
	NewReplayer() Replayer
	// Libraries returns the source of each function library. It is called when nothing else runs.
	Libraries() []string
	// ImportState returns how far a cluster's import is, or "". It too is called when nothing else runs.
	ImportState() string
	// Settle lets go of the replies that wait for a position. It must not wait.
	Settle(position int64)
	// DropAfter closes the connections that have seen a write after a position, or one that is not settled.
	DropAfter(position int64)
	// NoteLatency reports how long something took, under its name in LATENCY.
	NoteLatency(event string, took time.Duration)
	// RequestShutdown asks the process to stop. It must not wait.
	RequestShutdown()
}

// Store is one server's persistence. Until Start it is a cache that touches no file.
type Store struct {
	Options
	settings atomic.Pointer[config.Values] // ahead of Config's while a change is being made
	progress loadProgress
	syncs    journal.Tally

	// work is held by whoever changes dir or these.
	work sync.Mutex
	dir  directory
	// end is at or after every position that has been given out, unless a journal is running.
	end int64
	// standIn is what the engine has for a journal, to refuse writes, when none is running.
	standIn *standIn
	// restUntil is when the next automatic snapshot may start, or the next attempt to start the journal.
	restUntil time.Time

	mu sync.Mutex
	state
	changed chan struct{} // closed, and replaced, when someone may be waiting for the state

	wake    bell.Bell
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	tending sync.WaitGroup
}

// state is guarded by Store.mu. Its first four fields change only under Store.work too.
type state struct {
	journal *journal.Journal
	// ahead means that the data has changed with no journal, so that one needs a snapshot to follow.
	ahead bool
	// loaded means that memory has all the data, so that it may be saved.
	loaded bool
	// stopping means that the last snapshot has been seen to, and no more writes are taken.
	stopping bool

	// fault is why the running journal has failed, starved why it has no room, and unstarted why there is none.
	fault, starved, unstarted error
	// fatal is why the data could not be loaded.
	fatal error
	// applied is the last settings that the journal has been started or stopped for.
	applied                      *config.Values
	expiryPaused, noLastSnapshot bool

	snapshots
}

// New returns a Store for an empty engine.
func New(o Options) *Store {
	if o.Disk.Files == nil {
		o.Disk.Files = vfs.OS{}
	}
	s := &Store{Options: o, changed: make(chan struct{}), wake: bell.New()}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.settings.Store(o.Config.Current())
	s.dir.files, s.dir.path = o.Disk.Files, filepath.Join(o.Config.Current().Dir, DirName)
	s.lastSave, s.lastSaveTook, s.lastRewriteTook = o.Engine.Now(), -1, -1
	return s
}

// change alters the state, and tells those who wait for it.
func (s *Store) change(alter func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	alter()
	close(s.changed)
	s.changed = make(chan struct{})
	// An expiry is journalled whether there is room or not.
	s.Engine.PauseExpiry(s.expiryPaused || s.progress.active.Load() || s.starved != nil || s.unstarted != nil)
}

var errStopped = errors.New("the server is stopping")

// await waits until a condition on the state holds.
func (s *Store) await(ctx context.Context, holds func() bool) error {
	for {
		s.mu.Lock()
		done, changed := holds(), s.changed
		s.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.ctx.Done():
			return errStopped
		}
	}
}

func (s *Store) read() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// takeWork locks Store.work for a caller who is waited for. A snapshot for which yields is true is given up.
func (s *Store) takeWork(yields func(purpose) bool) {
	s.change(func() {
		if s.queued++; yields(s.running) {
			s.interrupt()
		}
	})
	s.work.Lock()
	s.change(func() { s.queued-- })
}

// PauseExpiry stops or resumes the removal of expired keys in the background.
func (s *Store) PauseExpiry(paused bool) { s.change(func() { s.expiryPaused = paused }) }
