package engine

import (
	"container/list"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// Waiter is a client that waits for one of some keys to hold a value of a kind.
type Waiter struct {
	Kind keyspace.Kind
	// Keys and Destination must not change, or share memory with a request.
	Keys []Key
	// Destination is another key that Serve writes, or nil.
	Destination *Key
	// ReadyAt, if set, decides in place of Kind. It is given Keys[i], whatever that holds, and returns the time from
	// which it can serve the waiter, or Never. It runs with the shard locked.
	ReadyAt func(e *Entry, i int) int64
	// NeedsKeys means that ReadyAt is also to be asked about a key that is gone.
	NeedsKeys bool
	// Serve takes from Keys[i], which has such a value, within the transaction that made it so.
	// It must state its Effect.
	Serve func(tx *Tx, i int)

	places  []place
	claimed atomic.Bool
}

// place is a waiter's place in the queue of one of its keys.
type place struct {
	waiter  *Waiter
	key     int
	queue   *queue // nil once it has left
	element *list.Element
}

// queue is the clients that are blocked on one key, first come first.
type queue struct {
	db     int
	key    Key
	places list.List
	// destinations counts the waiters by the hash of their Destination.
	destinations map[uint64]int
	needy        int     // waiters that have NeedsKeys
	ready        bool    // it is in a transaction's list
	alarms       *alarms // if it has one there
	next         *queue  // of another key with the same hash: the same name in another database
}

func (s *shard) queueOf(db int, key *Key) *queue {
	if s.queues == nil {
		return nil
	}
	q := s.queues[key.Hash]
	for q != nil && (q.db != db || string(q.key.Name) != string(key.Name)) {
		q = q.next
	}
	return q
}

// Block queues a waiter on its keys, which the transaction must have declared. Whatever ends the wait,
// the caller must then pass it to Engine.Forget.
func (tx *Tx) Block(w *Waiter) {
	w.places = make([]place, len(w.Keys))
	tx.engine.blocked.Add(1)
	for i, key := range w.Keys {
		readyAt := int64(Never)
		if w.ReadyAt != nil {
			readyAt = w.ReadyAt(tx.Peek(&w.Keys[i]), i)
		}
		guard := tx.guard(key.Hash)
		s := tx.engine.shardOf(key.Hash)
		q := s.queueOf(tx.db, &key)
		if q == nil {
			if s.queues == nil {
				s.queues = map[uint64]*queue{}
			}
			q = &queue{db: tx.db, key: key, next: s.queues[key.Hash]}
			s.queues[key.Hash] = q
			tx.engine.awaitedKeys.Add(1)
		}
		if w.Destination != nil {
			if q.destinations == nil {
				q.destinations = map[uint64]int{}
			}
			q.destinations[w.Destination.Hash]++
		}
		if w.NeedsKeys {
			if q.needy++; q.needy == 1 {
				tx.engine.neededKeys.Add(1)
			}
		}
		tx.engine.alarms.set(q, readyAt)
		w.places[i] = place{waiter: w, key: i, queue: q, element: q.places.PushBack(&w.places[i])}
		unguard(guard)
	}
}

// Claim decides who ends a wait: a writer, a timeout, or the client's going away. It returns true once.
func (e *Engine) Claim(w *Waiter) bool {
	claimed := w.claimed.CompareAndSwap(false, true)
	if claimed {
		e.blocked.Add(-1)
	}
	return claimed
}

// Forget takes a claimed waiter out of its queues. The caller must not be in a transaction. One with more keys than
// a loop can afford is taken out in the background: until then it is passed over, like any that has been claimed.
func (e *Engine) Forget(w *Waiter) {
	if len(w.Keys) > ShortElements {
		go e.forget(w)
	} else {
		e.forget(w)
	}
}

func (e *Engine) forget(w *Waiter) {
	for i, key := range w.Keys {
		s := e.shardOf(key.Hash)
		s.mu.Lock()
		e.leave(s, &w.places[i])
		s.mu.Unlock()
	}
}

// Blocked returns the number of clients that wait for keys. One can be claimed just before it is counted.
func (e *Engine) Blocked() int { return max(int(e.blocked.Load()), 0) }

// AwaitedKeys returns how many keys have waiters, and how many of those have one with NeedsKeys.
func (e *Engine) AwaitedKeys() (all, needed int64) { return e.awaitedKeys.Load(), e.neededKeys.Load() }

func (e *Engine) leave(s *shard, p *place) {
	q := p.queue
	if q == nil {
		return
	}
	p.queue = nil
	q.places.Remove(p.element)
	if to := p.waiter.Destination; to != nil {
		if q.destinations[to.Hash]--; q.destinations[to.Hash] == 0 {
			delete(q.destinations, to.Hash)
		}
	}
	if p.waiter.NeedsKeys {
		if q.needy--; q.needy == 0 {
			e.neededKeys.Add(-1)
		}
	}
	if q.places.Len() > 0 {
		return
	}
	q.cancelAlarm()
	e.awaitedKeys.Add(-1)
	switch before := s.queues[q.key.Hash]; {
	case before != q:
		for before.next != q {
			before = before.next
		}
		before.next = q.next
	case q.next != nil:
		s.queues[q.key.Hash] = q.next
	default:
		if delete(s.queues, q.key.Hash); len(s.queues) == 0 {
			s.queues = nil
		}
	}
}
