package engine

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// ErrUndeclared ends an Export that the whole server would have had to wait for. The next should have more Caution.
var ErrUndeclared = errors.New("a script needed a large key that it had not declared, and that had not been sent yet")

// Caution says which transactions that run alone wait, before they begin, until an export has saved its large keys.
// One that has begun can neither wait nor be abandoned, so it ends the export if it meets such a key.
type Caution int

const (
	// Trusting has each wait only for the keys that it declares.
	Trusting Caution = iota
	// Wary has each wait for the slots of the keys that it declares.
	Wary
	// Certain has all wait for every slot, and so cannot end in ErrUndeclared.
	Certain
)

// DependOn says that a replay of the next effect will read a key, which the transaction may not have declared. It must run
// alone, and hold no shard.
func (tx *Tx) DependOn(key *Key) { tx.exportNow(key.Hash) }

// exportNow is for a transaction that runs alone, and is about to change a key that it may not have declared, or to depend
// on it. It must hold no shard.
func (tx *Tx) exportNow(hash uint64) {
	for _, x := range tx.engine.exports {
		if x.slotOf(hash) != nil && (x.saveFirst(tx, hash) != nil || x.ctx.Err() != nil) {
			x.interrupt(ErrUndeclared) // even one that has ended may still be reading the key
		}
	}
}

// clearExports returns a Retry if a transaction that is beginning must wait, by some export's Caution.
func (tx *Tx) clearExports(keys []Key) *Retry {
	if tx.mode != Alone || tx.worker == tx.engine.lone {
		return nil
	}
	for _, x := range tx.engine.exports {
		if x.caution == Trusting || x.walked.Load() || x.ctx.Err() != nil {
			continue
		}
		var uncleared []keyspace.PartID
		note := func(id keyspace.PartID) {
			if s := x.slots[id]; s != nil && !s.cleared.Load() {
				uncleared = append(uncleared, id)
			}
		}
		if x.caution == Wary {
			for _, key := range keys {
				note(keyspace.PartIDOf(key.Hash))
			}
		} else {
			for n := range x.set.All() {
				note(keyspace.PartID(n))
			}
		}
		if uncleared != nil {
			return &Retry{wait: func() {
				for _, id := range uncleared {
					x.clear(id)
				}
			}}
		}
	}
	return nil
}

// clear saves the large keys of a slot, ahead of the walk.
func (x *Export) clear(id keyspace.PartID) {
	var batch keyspace.Batch
	for s, cursor := x.slots[id], uint64(0); !s.cleared.Load() && x.ctx.Err() == nil; {
		var large []uint64
		large, cursor = x.findLarge(id, cursor, &batch)
		for _, hash := range large {
			for retry := x.trySavingLarge(hash); retry != nil; retry = x.trySavingLarge(hash) {
				retry.Wait()
			}
		}
		if x.engine.shards[id.Shard()].mu.giveWay(); cursor == 0 {
			s.cleared.Store(true)
		}
	}
}

// findLarge is one step of a search for unsaved large keys. Like saveLarge, it holds no share of the gate.
func (x *Export) findLarge(id keyspace.PartID, cursor uint64, batch *keyspace.Batch) (hashes []uint64, next uint64) {
	x.readingLarge.Lock()
	defer x.readingLarge.Unlock()
	e, shard := x.engine, &x.engine.shards[id.Shard()]
	shard.mu.Lock()
	defer shard.mu.Unlock()
	if x.ctx.Err() != nil || x.slots[id].done {
		return nil, 0
	}
	next = e.space.Part(0, id).Scan(cursor, exportStep, batch)
	for i := range batch.Len() {
		if r := batch.At(i); x.awaits(e.space.HashOf(r)) && r.Size(e.walker.env) > ShortBytes {
			hashes = append(hashes, e.space.HashOf(r))
		}
	}
	return hashes, next
}
