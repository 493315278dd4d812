package engine

import (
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
		count += tx.engine.space.Part(tx.db, keyspace.Shard(i)).Len()
	}
	return count, nil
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
		for i := range tx.engine.space.Shards() {
			tx.lockShard(keyspace.Shard(i))
			tx.engine.space.Part(db, keyspace.Shard(i)).AddTo(&census.Census)
			tx.unlockShards()
		}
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
		index, ok, err := tx.lockRandomShard()
		if !ok {
			return err
		}
		r := tx.engine.space.Part(tx.db, index).Random()
		if err := tx.AffordBytes(len(r.Key()) + 4*bytesPerElement); err != nil {
			return err
		}
		switch hash := tx.engine.space.HashOf(r); {
		case !r.Expired(tx.ExpiryNow()):
			found(r.Key())
			return nil
		case tx.hidesExpired() || tx.engine.shards[index].isBusy(hash) || !tx.mayExpire(hash):
			busyPicks++
		default:
			tx.expire(tx.db, hash, r)
		}
	}
	return nil
}

// lockRandomShard picks a shard that has keys. Shards of a large database are of much the same size, so any
// will do. Those of a small one are weighed, which needs all their locks.
func (tx *Tx) lockRandomShard() (index keyspace.Shard, ok bool, err error) {
	const evenFrom = 16
	index = keyspace.Shard(rand.IntN(tx.engine.space.Shards()))
	if err := tx.lockSettled(index); err != nil {
		return 0, false, err
	}
	if tx.engine.space.Part(tx.db, index).Len() >= evenFrom {
		return index, true, nil
	}
	tx.unlockShards()
	count, err := tx.Count()
	if count == 0 {
		return 0, false, err
	}
	for index, count = 0, rand.IntN(count); ; index++ {
		if count -= tx.engine.space.Part(tx.db, index).Len(); count < 0 {
			return index, true, nil
		}
	}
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
	e := tx.engine
	for i := range e.space.Shards() {
		tx.worker.counters.Changes += int64(e.space.Part(db, keyspace.Shard(i)).Len())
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
