package journal

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// Policy says when frames are synced, and so what Settled waits for.
type Policy int32

// The policies, named as the values of appendfsync.
const (
	Always Policy = iota
	EverySecond
	No
)

const (
	defaultMinSegmentBytes = 1 << 20
	defaultMaxSegmentBytes = 32 << 20
)

// Options configures a Journal.
type Options struct {
	Files vfs.FS
	Dir   string
	// Earlier is the runs so far, all closed. They must be recorded already.
	Earlier Layout
	// Position is where the new run starts: at or after any position that was ever given out.
	Position int64
	Policy   Policy
	// MinSegmentBytes and MaxSegmentBytes are for tests. They are whole blocks, and at least two.
	MinSegmentBytes, MaxSegmentBytes int64

	// Record makes a layout durable, in place of the one before. Calls do not overlap.
	Record func(Layout) error
	// Progress is called with Settled when that has advanced. It must not wait.
	Progress func(settled int64)
	// Committed is called with the time of each write and sync that replies have waited for under Always.
	Committed func(took time.Duration)
	// Syncs, if it is set, counts the syncs. Journals may share one.
	Syncs *Tally
	// Failed is called once if a write or sync fails. Settled then stays as it is. It must not wait.
	Failed func(error)
	// Starved is called with the cause when no more room can be had, and with nil when there is room again.
	Starved func(error)
}

// Journal appends to a run. Its methods are safe for concurrent use.
type Journal struct {
	options Options
	policy  atomic.Int32
	// restricted is set while end is past limit.
	restricted      atomic.Bool
	settled, synced atomic.Int64

	// mu guards the rest, and is never held across I/O.
	mu    sync.Mutex
	queue queue
	// end and written are always where a frame ends, as settled and synced are.
	end, written int64
	limit        int64
	relieved     chan struct{} // closed when writes that wait should ask again
	failure      error
	refusal      error // the caller's reply to writes, if it wants none
	waiters      []syncWaiter
	space        space

	syncing   sync.Mutex // one sync at a time: of two, the kernel may tell only one of an error
	recording sync.Mutex // guards earlier and run
	earlier   Layout
	run       Run

	wakeWriter                           writerBell
	wakeSyncer, wakePreparer, spareReady bell.Bell
	draining, idle                       atomic.Bool // tell the writer why it was woken
	drained, stopping                    chan struct{}
	helpers                              sync.WaitGroup
}

// Start begins a new run. It fails if no segment can be made ready, and the run may then be recorded or not.
func Start(o Options) (*Journal, error) {
	o.MinSegmentBytes = cmp.Or(o.MinSegmentBytes, defaultMinSegmentBytes)
	o.MaxSegmentBytes = cmp.Or(o.MaxSegmentBytes, defaultMaxSegmentBytes)
	j := &Journal{
		options: o, end: o.Position, written: o.Position, earlier: o.Earlier,
		run:        Run{First: 1, Salt: rand.Uint64(), Start: o.Position, Open: true},
		wakeWriter: writerBell{bell: bell.New()}, wakeSyncer: bell.New(), wakePreparer: bell.New(), spareReady: bell.New(),
		drained: make(chan struct{}), stopping: make(chan struct{}),
	}
	if len(o.Earlier) > 0 {
		j.run.Last = o.Earlier[len(o.Earlier)-1].Last
		j.run.First = j.run.Last + 1
	}
	j.policy.Store(int32(o.Policy))
	j.settled.Store(o.Position)
	j.synced.Store(o.Position)
	j.space.wantedBytes = o.MinSegmentBytes

	p := &preparer{journal: j, next: j.run.First}
	if err := p.addSpare(); err != nil {
		p.close()
		return nil, err
	}
	w := &writer{journal: j, position: o.Position, vouched: o.Position}
	w.enter(j.space.advance(o.Position, &j.options))
	j.review()
	go w.run()
	j.helpers.Go(p.run)
	j.helpers.Go(j.syncInBackground)
	return j, nil
}

// Settled returns the position up to which replies may leave: what is synced under Always, and otherwise what
// the kernel has.
func (j *Journal) Settled() int64 { return j.settled.Load() }

// Synced returns the position up to which the stream is on the disk.
func (j *Journal) Synced() int64 { return j.synced.Load() }

// End returns the position after the last frame.
func (j *Journal) End() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.end
}

// SetPolicy changes the policy.
func (j *Journal) SetPolicy(p Policy) {
	j.policy.Store(int32(p))
	j.wakeWriter.ring()
}

// Close writes and syncs what has been appended, and returns the layout with this run closed, for the caller to
// record. After a failure, which it also returns, the run ends with the last frame known to be synced.
// Nothing may be appended once it has been called.
func (j *Journal) Close() (Layout, error) {
	j.draining.Store(true)
	j.wakeWriter.ring()
	<-j.drained
	close(j.stopping)
	j.helpers.Wait()

	j.mu.Lock()
	defer j.mu.Unlock()
	failure := j.failure
	j.failure = cmp.Or(j.failure, errClosed)
	j.review()
	j.space.closeFiles()
	run := j.run
	run.End, run.Open = j.Synced(), false
	run.Last = j.space.holderOf(run.End - 1).number
	return j.earlier.with(run).After(0), failure
}

var errClosed = errors.New("the journal is closed")

// fail finishes the journal.
func (j *Journal) fail(err error) {
	j.mu.Lock()
	if j.failure != nil {
		j.mu.Unlock()
		return
	}
	j.failure = err
	j.review()
	waiters := j.waiters
	j.waiters = nil
	j.mu.Unlock()
	j.spareReady.Ring()
	j.options.Failed(err)
	for _, w := range waiters {
		w.done(err)
	}
}

// tick is how often the journal's goroutines look for work that no one rings for.
const tick = time.Second
