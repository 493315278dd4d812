package engine

import (
	"sync"

	"github.com/sorreldb/sorrel/internal/value"
)

// Worker runs one transaction at a time, for one goroutine at a time.
type Worker struct {
	engine   *Engine
	env      *value.Env
	index    int
	tx       Tx
	listener Listener

	share   sync.Mutex // this worker's share of the gate
	entered bool
	seized  bool
	probed  bool  // the share has been held since the batch's keys were prepared, so their probes are good
	long    bool  // in Long mode, when env is in use without the share; set under the share
	now     int64 // 0 until the clock has been read for this batch

	appendedTo Journal // since the last Kick
	fedTap     Tap     // since the last Leave
	// KicksLater leaves it to the owner to call HandOver. Otherwise Leave kicks the journal.
	KicksLater bool

	counters  Counters
	published struct {
		sync.Mutex
		Counters
	}
	prefetcher prefetcher
	victims    victims
	spread     spread   // for RandomKey
	_          [64]byte // keeps workers out of each other's cache lines
}

func newWorker(e *Engine, index int) *Worker {
	w := &Worker{engine: e, env: e.space.NewEnv(), index: index}
	w.prefetcher.bySlot = e.space.BySlot()
	w.tx = Tx{worker: w, engine: e, env: w.env}
	return w
}

func (w *Worker) setLong(long bool) {
	w.share.Lock()
	w.long = long
	w.share.Unlock()
}

// Counters are running totals since the start.
type Counters struct {
	Hits, Misses             int64 // lookups for reading
	Changes                  int64
	Expired, ExpiredElements int64
	Evicted                  int64
}

func (c *Counters) add(other Counters) {
	c.Hits += other.Hits
	c.Misses += other.Misses
	c.Changes += other.Changes
	c.Expired += other.Expired
	c.Evicted += other.Evicted
	c.ExpiredElements += other.ExpiredElements
}

// Leave ends a batch of transactions: it gives up the share of the gate that the first of them took,
// and publishes the counters. A worker must leave before it waits for anything.
func (w *Worker) Leave() {
	if w.entered {
		w.entered, w.probed, w.now = false, false, 0
		w.share.Unlock()
	}
	if !w.KicksLater {
		w.kick()
	}
	if w.fedTap != nil { // at once, so that the stream leaves with the replies
		w.fedTap.Kick()
		w.fedTap = nil
	}
	if w.counters != (Counters{}) {
		w.published.Lock()
		w.published.add(w.counters)
		w.published.Unlock()
		w.counters = Counters{}
	}
}

// HandOver has the journal take what a loop's worker has appended, and reports whether the loop should yield to it.
func (w *Worker) HandOver() (yield bool) {
	if relay, ok := w.appendedTo.(Relay); ok {
		w.appendedTo = nil
		return relay.HandOver()
	}
	w.kick()
	return false
}

func (w *Worker) kick() {
	if w.appendedTo != nil {
		w.appendedTo.Kick()
		w.appendedTo = nil
	}
}

// Counters returns the totals that all workers have published.
func (e *Engine) Counters() Counters {
	var total Counters
	for _, w := range e.workers {
		w.published.Lock()
		total.add(w.published.Counters)
		w.published.Unlock()
	}
	return total
}
