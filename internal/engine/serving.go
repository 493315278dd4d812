package engine

import (
	"slices"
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

// readyAllIn notes that any key of two databases may have a new value. The transaction must run alone.
func (tx *Tx) readyAllIn(a, b int) {
	for i := range tx.engine.shards {
		s := &tx.engine.shards[i]
		s.mu.Lock()
		for _, q := range s.queues {
			for ; q != nil; q = q.next {
				if q.db == a || q.db == b {
					tx.ready = append(tx.ready, readyKey{q.db, q.key})
				}
			}
		}
		s.mu.Unlock()
	}
}

// serveReady serves the clients that are blocked on changed keys. Serving one can make more keys ready.
func (tx *Tx) serveReady() {
	for i := 0; i < len(tx.ready); i++ {
		ready := tx.ready[i]
		tx.db = ready.db
		for {
			tx.entries = tx.entries[:0]
			p := tx.claimNext(&ready.key)
			if p == nil {
				break
			}
			p.waiter.Serve(tx, tx.preferredKey(p))
			tx.hits, tx.misses = 0, 0
			tx.EndCommand(nil)
		}
	}
	clear(tx.ready)
	tx.ready = tx.ready[:0]
}

// claimNext claims the first client that a key can serve, if there is one.
func (tx *Tx) claimNext(key *Key) *place {
	e := tx.Peek(key)
	if !e.Exists() {
		return nil
	}
	defer unguard(tx.guard(key.Hash))
	s := tx.engine.shardOf(key.Hash)
	q := s.queueOf(tx.db, key)
	if q == nil {
		return nil
	}
	for element := q.places.Front(); element != nil; {
		p := element.Value.(*place)
		if element = element.Next(); p.waiter.Kind == e.Kind() {
			s.leave(p)
			if tx.engine.Claim(p.waiter) {
				return p
			}
		}
	}
	return nil
}

// preferredKey returns the first of a waiter's keys that can serve it. That is not the one at its place
// if the transaction has filled several.
func (tx *Tx) preferredKey(p *place) int {
	w := p.waiter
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

// affordServing announces the work of serving the key's blocked clients from a value that it is about to
// be given. They are served after the first change, when it is too late to leave the loop.
func (e *Entry) affordServing(value *Entry) error {
	if e.tx.mode != Short || e.tx.engine.shardOf(e.key.Hash).queueOf(e.db, e.key) == nil {
		return nil
	}
	return e.tx.AffordBytes(value.MemoryBytes())
}
