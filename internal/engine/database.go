package engine

import (
	"math"
	"math/rand/v2"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// lockSettled locks a shard for a command that looks at whichever keys are there. It returns a *Retry if long
// work is halfway through adding or removing some.
func (tx *Tx) lockSettled(i keyspace.Shard) error {
	if s := tx.lockShard(i); s.reshaping > 0 {
		return s.settled.retry()
	}
	return nil
}

// Count returns the number of keys in the database, or a *Retry. The transaction must declare no keys.
func (tx *Tx) Count() (int, error) {
	count := 0
	for i := range tx.engine.space.Shards() {
		if err := tx.lockSettled(keyspace.Shard(i)); err != nil {
			return 0, err
		}
		for id := range tx.engine.space.PartsIn(keyspace.Shard(i)) {
			count += tx.visiblePart(tx.db, id).Len()
		}
	}
	tx.spent += tx.engine.space.Parts() * partWork
	return count, nil
}

// partWork is what a glance at a part counts as.
const partWork = 4

// eachPart visits every part, with its shard locked meanwhile. The transaction must hold none.
func (tx *Tx) eachPart(visit func(keyspace.PartID)) {
	for i := range tx.engine.space.Shards() {
		tx.lockShard(keyspace.Shard(i))
		for id := range tx.engine.space.PartsIn(keyspace.Shard(i)) {
			visit(id)
		}
		tx.unlockShards()
	}
	tx.spent += tx.engine.space.Parts() * partWork
}

// DatabaseCensus is the census of one database.
type DatabaseCensus struct {
	DB int
	keyspace.Census
}

// Census counts the keys of each database that has some. It never waits, so it is not of one instant.
// The transaction must declare no keys.
func (tx *Tx) Census() []DatabaseCensus {
	var all []DatabaseCensus
	for db := range tx.engine.space.InUse() {
		census := DatabaseCensus{DB: db}
		tx.eachPart(func(id keyspace.PartID) { tx.visiblePart(db, id).AddTo(&census.Census) })
		if census.Keys > 0 {
			all = append(all, census)
		}
	}
	return all
}

// RandomKey passes the name of any key to found, unless there is none. It may return a *Retry.
// The transaction must declare no keys.
func (tx *Tx) RandomKey(found func(name []byte)) error {
	// When all that is left has expired but is busy, there is no key to give.
	const maxBusyPicks = 100
	for busyPicks := 0; busyPicks < maxBusyPicks; tx.releaseShards() {
		id, ok, err := tx.lockRandomPart()
		if !ok {
			return err
		}
		r := tx.engine.space.Part(tx.db, id).Random()
		if err := tx.AffordBytes(len(r.Key()) + 4*bytesPerElement); err != nil {
			return err
		}
		switch hash := tx.engine.space.HashOf(r); {
		case !r.Expired(tx.ExpiryNow()):
			found(r.Key())
			return nil
		case tx.hidesExpired() || tx.engine.isFrozen(id) || tx.engine.shardOf(hash).isBusy(hash) || !tx.mayExpire(hash):
			busyPicks++
		default:
			tx.expire(tx.db, hash, r)
		}
	}
	return nil
}

// lockRandomPart picks a part that has keys. For a small database it weighs them, which needs all their locks.
func (tx *Tx) lockRandomPart() (id keyspace.PartID, ok bool, err error) {
	id, leastKeys := tx.guessPart()
	if err := tx.lockSettled(id.Shard()); err != nil {
		return 0, false, err
	}
	if tx.visiblePart(tx.db, id).Len() >= leastKeys {
		return id, true, nil
	}
	tx.unlockShards()
	count, err := tx.Count()
	if count == 0 {
		return 0, false, err
	}
	for id, count = 0, rand.IntN(count); ; id = tx.engine.space.PartAfter(id) {
		if count -= tx.visiblePart(tx.db, id).Len(); count < 0 {
			return id, true, nil
		} else if tx.engine.space.PartAfter(id) == 0 {
			return 0, false, &Retry{} // a slot has been lost since the count
		}
	}
}

// guessPart returns a part, and how many keys it must have to be a fair choice. Those of a large database are of much
// the same size, unless they are slots. Then their recent sizes will do.
func (tx *Tx) guessPart() (id keyspace.PartID, leastKeys int) {
	const evenFrom, largeFrom = 16, 1024
	if !tx.engine.space.BySlot() {
		return keyspace.PartID(rand.IntN(tx.engine.space.Parts())), evenFrom
	}
	s := &tx.worker.spread
	if s.isStale(tx) {
		s.measure(tx, func(id keyspace.PartID) int { return tx.visiblePart(tx.db, id).Len() })
	}
	if s.total() < largeFrom {
		return 0, math.MaxInt
	}
	return s.at(rand.Uint64()), 1
}

// Flush empties a database. Its memory is freed in the background. The transaction must run alone.
func (tx *Tx) Flush(db int) {
	tx.announceDatabase(db, "flushdb")
	tx.drop(db)
}

// FlushAll empties every database. The transaction must run alone.
func (tx *Tx) FlushAll() {
	tx.announceDatabase(-1, "flushall")
	for db := range tx.engine.space.InUse() {
		tx.drop(db)
	}
}

func (tx *Tx) drop(db int) {
	tx.interruptExports(ErrFlushed, nil)
	e := tx.engine
	for i := range e.space.Parts() {
		tx.worker.counters.Changes += int64(e.space.Part(db, keyspace.PartID(i)).Len())
	}
	tx.tripWatchesIn(db, db)
	if detached := e.space.Detach(db); detached != 0 && (e.snapshot == nil || !e.snapshot.keeps(detached)) {
		e.janitor.freeLater(garbage{database: detached})
	}
}

// Swap exchanges two databases. Blocked clients stay with their number. The transaction must run alone.
func (tx *Tx) Swap(a, b int) {
	tx.announceDatabase(a, "swapdb")
	tx.announceDatabase(b, "swapdb")
	if tx.worker.counters.Changes++; a != b {
		tx.tripWatchesIn(a, b)
		tx.tripWatchesIn(b, a)
	}
	tx.engine.space.Swap(a, b)
}
