package engine

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// withDestinations adds the keys that clients blocked on the written keys would write when served.
// Those can have blocked clients too, so the caller claims the result and asks again until nothing is added.
func (tx *Tx) withDestinations(keys []Key) []Key {
	var written map[uint64]bool
	widened := slices.Clip(keys)
	for _, key := range keys {
		if !key.Write {
			continue
		}
		guard := tx.guard(key.Hash)
		for q := tx.engine.shardOf(key.Hash).queues[key.Hash]; q != nil; q = q.next {
			for hash := range q.destinations {
				if written == nil {
					written = writtenHashes(keys)
				}
				if !written[hash] {
					written[hash] = true
					widened = append(widened, Key{Hash: hash, Write: true})
				}
			}
		}
		unguard(guard)
	}
	return widened
}

func writtenHashes(keys []Key) map[uint64]bool {
	written := map[uint64]bool{}
	for _, key := range keys {
		written[key.Hash] = written[key.Hash] || key.Write
	}
	return written
}

// noteWaiters has the clients that are blocked on a changed key looked at. The shard must be locked.
func (tx *Tx) noteWaiters(s *shard, db int, key *Key, why cause) {
	switch q := s.queueOf(db, key); {
	case q == nil:
	case why == byCommand:
		tx.markReady(q)
	case why == byExpiry && q.needy > 0:
		tx.engine.alarms.set(q, 0)
	}
}

// markReady needs the queue's shard locked.
func (tx *Tx) markReady(q *queue) {
	if !q.ready {
		q.ready, tx.ready = true, append(tx.ready, q)
	}
}

// Wake follows a ChangedAside that may end a blocked client's wait. Changed does that by itself.
func (e *Entry) Wake() {
	defer unguard(e.tx.guard(e.key.Hash))
	e.tx.noteWaiters(e.tx.engine.shardOf(e.key.Hash), e.db, e.key, byCommand)
}

// Waiters returns how many clients are blocked on the key.
func (e *Entry) Waiters() int {
	defer unguard(e.tx.guard(e.key.Hash))
	if q := e.tx.engine.shardOf(e.key.Hash).queueOf(e.db, e.key); q != nil {
		return q.places.Len()
	}
	return 0
}

// readyAllIn notes that any key of a database, or of all if db is negative, may have changed. The transaction must
// run alone.
func (tx *Tx) readyAllIn(db int) {
	for i := range tx.engine.shards {
		s := &tx.engine.shards[i]
		held := tx.held.has(keyspace.Shard(i))
		if !held {
			s.mu.Lock()
		}
		for _, q := range s.queues {
			for ; q != nil; q = q.next {
				if q.db == db || db < 0 {
					tx.markReady(q)
				}
			}
		}
		if !held {
			s.mu.Unlock()
		}
	}
}

// IsReady reports, to a waiter's Serve, whether another of its keys has changed and has yet to serve its queue.
func (tx *Tx) IsReady(key *Key) bool {
	if !tx.mayWrite(key.Hash) {
		return false
	}
	defer unguard(tx.guard(key.Hash))
	q := tx.engine.shardOf(key.Hash).queueOf(tx.db, key)
	return q != nil && q.ready
}

// serveReady serves the clients that are blocked on changed keys. Serving one can make more keys ready.
func (tx *Tx) serveReady() {
	if tx.replaying && !tx.following { // what a client took is replayed too
		for _, q := range tx.ready {
			q.ready = false
		}
		tx.ready = nil
	}
	tx.serving = true
	for i := 0; i < len(tx.ready); i++ {
		walk := queueWalk{queue: tx.ready[i]}
		tx.db = walk.db
		for p := tx.claimNext(&walk); p != nil; p = tx.claimNext(&walk) {
			p.waiter.Serve(tx, tx.preferredKey(p))
			tx.hits, tx.misses = 0, 0
			tx.EndCommand(nil)
		}
	}
	clear(tx.ready)
	tx.ready, tx.serving = tx.ready[:0], false
}

// queueWalk is one pass over a queue.
type queueWalk struct {
	*queue
	begun  bool
	passed *place // the last that could not be served
}

// claimNext claims the next client that a key can serve, if there is one.
func (tx *Tx) claimNext(walk *queueWalk) *place {
	tx.entries = tx.entries[:0]
	e := tx.Peek(&walk.key)
	defer unguard(tx.guard(walk.key.Hash))
	if !walk.begun {
		walk.begun, walk.ready = true, false
		walk.cancelAlarm()
	}
	if !e.Exists() && walk.needy == 0 {
		return nil
	}
	element := walk.places.Front()
	if walk.passed != nil && walk.passed.queue != nil {
		element = walk.passed.element.Next()
	}
	for element != nil {
		p := element.Value.(*place)
		if element = element.Next(); !tx.canServe(p, e) {
			walk.passed = p
			continue
		}
		if tx.engine.leave(tx.engine.shardOf(walk.key.Hash), p); tx.engine.Claim(p.waiter) {
			return p
		}
	}
	return nil
}

// canServe sets an alarm if the answer is not yet.
func (tx *Tx) canServe(p *place, e *Entry) bool {
	if p.waiter.ReadyAt == nil {
		return e.Exists() && e.Kind() == p.waiter.Kind
	}
	at := p.waiter.ReadyAt(e, p.key)
	if at > tx.now {
		tx.engine.alarms.set(p.queue, at)
	}
	return at <= tx.now
}

// preferredKey returns the first of a waiter's keys that can serve it. That is not the one at its place
// if the transaction has filled several. A waiter with a ReadyAt asks IsReady for itself.
func (tx *Tx) preferredKey(p *place) int {
	w := p.waiter
	if w.ReadyAt != nil {
		return p.key
	}
	for i := range w.Keys[:p.key] {
		if key := &w.Keys[i]; tx.mayWrite(key.Hash) {
			if e := tx.Peek(key); e.Exists() && e.Kind() == w.Kind {
				return i
			}
		}
	}
	return p.key
}

func (tx *Tx) mayWrite(hash uint64) bool {
	switch tx.mode {
	case Short:
		return tx.holds(hash) && !tx.engine.shardOf(hash).isBusy(hash)
	case Long:
		return slices.ContainsFunc(tx.marked, func(key Key) bool { return key.Hash == hash && key.Write })
	default:
		return true
	}
}

// AffordServing announces the work of serving the key's blocked clients from a value that it is about to
// be given. They are served after the first change, when it is too late to leave the loop.
func (e *Entry) AffordServing(value *Entry) error {
	if e.tx.mode != Short || e.Waiters() == 0 {
		return nil
	}
	return e.tx.AffordBytes(value.MemoryBytes())
}
