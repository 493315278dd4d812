package server

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// holds is the end of a connection's output that may not leave until the journal has caught up.
type holds struct {
	stretches []hold
	bytes     int // in all of them
	// sorted is how much of the output has been either held or let go.
	sorted int
	// listed is the position for which the connection is in the waiting room, or 0.
	listed int64
	// losses is how many of the server's it has heard of.
	losses int
	// tainted means that it has taken a push which follows a lost write.
	tainted bool
}

type hold struct {
	bytes    int
	position int64
}

// waitingRoom knows how far the journal has come, and which connections wait for it to come further.
type waitingRoom struct {
	settled atomic.Int64
	// losses has, for each time that the journal has lost writes, the position that they followed.
	losses atomic.Pointer[[]int64]
	// lastLoss is for pushes that were on their way then. They may arrive after their receiver has heard of it.
	lastLoss atomic.Pointer[lostRange]
	// onWait is nil unless the journal must be asked to settle a position.
	onWait func(position int64)

	mu      sync.Mutex
	waiting []waitingConn
}

// lostRange is the positions of lost writes. It has no end until the next position is settled.
type lostRange struct{ after, upTo int64 }

type waitingConn struct {
	conn     *conn
	position int64
	wake     func() // if there is no conn
}

// Settle lets go of the output that waits for the journal to reach a position. It does not wait.
func (s *Server) Settle(position int64) {
	// They are woken with no lock held, since a loop may take this thread's core as it wakes.
	var room [64]waitingConn
	for _, w := range s.room.settle(position, room[:0]) {
		if w.conn != nil {
			w.conn.home.wake(w.conn)
		} else {
			w.wake()
		}
	}
}

// settle appends those whose wait is over.
func (r *waitingRoom) settle(position int64, over []waitingConn) []waitingConn {
	r.mu.Lock()
	defer r.mu.Unlock()
	if lost := r.lastLoss.Load(); lost != nil && lost.upTo == math.MaxInt64 {
		r.lastLoss.Store(&lostRange{lost.after, position})
	}
	r.settled.Store(max(position, r.settled.Load()))
	r.waiting = slices.DeleteFunc(r.waiting, func(w waitingConn) bool {
		if w.position <= position {
			over = append(over, w)
		}
		return w.position <= position
	})
	return over
}

// OnWait has f told of each position that output starts to wait for. f must not wait. Call it before serving.
func (s *Server) OnWait(f func(position int64)) { s.room.onWait = f }

// DropWaiting closes every connection that has seen, or may have seen, a write that is not settled. Call it once the
// keyspace no longer has those writes, and before any later position is settled. Then settle the last of theirs.
func (s *Server) DropWaiting() { s.DropAfter(math.MaxInt64) }

// DropAfter is DropWaiting when the writes after a position are lost too, though they were settled.
func (s *Server) DropAfter(position int64) {
	r := &s.room
	r.mu.Lock()
	position = min(position, r.settled.Load())
	r.lastLoss.Store(&lostRange{position, math.MaxInt64})
	r.losses.Store(new(append(slices.Clone(r.knownLosses()), position)))
	r.waiting = nil
	r.mu.Unlock()
	for _, client := range s.instance.Clients() {
		client.Wake()
	}
}

func (r *waitingRoom) knownLosses() []int64 {
	if losses := r.losses.Load(); losses != nil {
		return *losses
	}
	return nil
}

func (r *waitingRoom) hasLost(position int64) bool {
	lost := r.lastLoss.Load()
	return lost != nil && lost.after < position && position <= lost.upTo
}

func (r *waitingRoom) enter(c *conn, position int64) {
	if r.onWait != nil {
		r.onWait(position)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if position <= r.settled.Load() {
		c.home.wake(c)
	} else {
		r.waiting = append(r.waiting, waitingConn{conn: c, position: position})
	}
}

// Settled reports whether a position is. If not, wake is called once it is, unless the journal loses it.
func (h host) Settled(position int64, wake func()) bool {
	r := &h.server.room
	r.mu.Lock()
	defer r.mu.Unlock()
	if position > r.settled.Load() {
		r.waiting = append(r.waiting, waitingConn{position: position, wake: wake})
		return false
	}
	return true
}

// noteAwaits takes over what the client's commands wait for. None may be running.
func (c *conn) noteAwaits() { c.awaits = max(c.awaits, c.client.Awaits) }

// followsLoss reports whether the client's commands have seen a write that has been lost since its last turn.
func (c *conn) followsLoss() bool {
	losses := c.server.room.knownLosses()
	return c.holds.losses < len(losses) && c.client.Awaits > losses[c.holds.losses]
}

// sortOutput holds back the turn's output if it could reveal a write that is not settled, and lets go of what no
// longer could. The reply must have been sealed.
func (c *conn) sortOutput() {
	h, room := &c.holds, &c.server.room
	if !c.suspended {
		c.noteAwaits()
	}
	// In this order, a position that was settled after a loss is never taken for one before it.
	settled, losses := room.settled.Load(), room.knownLosses()
	if h.losses < len(losses) {
		if c.suspended || c.awaits > losses[h.losses] {
			c.abort()
		}
		h.losses = len(losses)
	}
	if h.tainted && !c.aborted {
		c.abort()
	}
	if c.awaits <= settled || c.aborted {
		h.stretches, h.bytes, h.sorted = h.stretches[:0], 0, c.sending.len
		return
	}
	if fresh := c.sending.len - h.sorted; fresh > 0 {
		h.stretches, h.bytes, h.sorted = append(h.stretches, hold{fresh, c.awaits}), h.bytes+fresh, c.sending.len
	}
	over := 0
	for ; over < len(h.stretches) && h.stretches[over].position <= settled; over++ {
		h.bytes -= h.stretches[over].bytes
	}
	if h.stretches = slices.Delete(h.stretches, 0, over); len(h.stretches) > 0 && h.listed != h.stretches[0].position {
		h.listed = h.stretches[0].position
		room.enter(c, h.listed)
	}
}
