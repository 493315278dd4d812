package push

import (
	"sync"
	"sync/atomic"
)

// Courier runs deliveries in order, on a goroutine that lives for as long as there are some.
// Its zero value is ready.
type Courier struct {
	mu      sync.Mutex
	errands []errand
	busy    atomic.Bool
	backlog atomic.Int64
	running sync.WaitGroup
}

type errand struct {
	deliver func()
	sender  *Sender
}

// Sender is one client's account with the couriers. A client that waits for its deliveries before its next
// command keeps its order, and bounds what the couriers hold.
type Sender struct {
	undelivered atomic.Int64
	delivered   sync.WaitGroup
}

// Behind reports whether Wait would block.
func (s *Sender) Behind() bool { return s.undelivered.Load() > 0 }

// Wait returns when the sender's deliveries have been made.
func (s *Sender) Wait() { s.delivered.Wait() }

// Trip is the deliveries that one command causes.
type Trip struct {
	// Sender is nil for what no client has caused.
	Sender *Sender
	// After is the journal position that the pushes wait for.
	After int64
	// Budget is the Work that may still be done at once.
	Budget int
	// Deferred is set once something has been left to a courier.
	Deferred bool
	// ByCourier is for a trip that is itself a deferred delivery. It affords anything.
	ByCourier bool
}

// Affords takes work from the budget, if it is there and no earlier delivery would be passed. Otherwise the
// caller must use Defer.
func (c *Courier) Affords(t *Trip, work int) bool {
	if t.ByCourier {
		return true
	}
	if work > t.Budget || c.busy.Load() {
		return false
	}
	t.Budget -= work
	return true
}

// Do calls deliver at once if the trip affords its work, and otherwise defers it.
func (c *Courier) Do(t *Trip, work int, deliver func()) {
	if c.Affords(t, work) {
		deliver()
	} else {
		c.Defer(t, deliver)
	}
}

// Defer has deliver called after all that were deferred before it. It does not wait.
func (c *Courier) Defer(t *Trip, deliver func()) {
	if t.Deferred = true; t.Sender != nil {
		t.Sender.undelivered.Add(1)
		t.Sender.delivered.Add(1)
	}
	c.backlog.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.errands = append(c.errands, errand{deliver, t.Sender}); !c.busy.Swap(true) {
		c.running.Go(c.run)
	}
}

func (c *Courier) run() {
	for errands := c.take(); len(errands) > 0; errands = c.take() {
		for _, e := range errands {
			e.deliver()
			if c.backlog.Add(-1); e.sender != nil {
				e.sender.undelivered.Add(-1)
				e.sender.delivered.Done()
			}
		}
	}
}

func (c *Courier) take() (errands []errand) {
	c.mu.Lock()
	defer c.mu.Unlock()
	errands, c.errands = c.errands, nil
	c.busy.Store(len(errands) > 0)
	return errands
}

// Backlog returns the number of deliveries that it has yet to finish.
func (c *Courier) Backlog() int { return int(c.backlog.Load()) }

// Wait returns when the courier has no more to do. Nothing may be deferred meanwhile.
func (c *Courier) Wait() { c.running.Wait() }
