package engine

import (
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// ErrFull is the reply to a command that needs memory when there is none to be had.
var ErrFull = errors.New("OOM command not allowed when used memory > 'maxmemory'.") //nolint:revive,staticcheck // Redis's text

const (
	// roomPatience is how long a writer that cannot evict waits before it looks again.
	roomPatience = time.Millisecond
	// evictionWork is what removing a key counts as, and lookWork what considering a key or a shard does.
	evictionWork = 4 * bytesPerElement
	lookWork     = bytesPerElement / 2
)

// Pressed reports whether a command that needs memory must call MakeRoom first. It costs one load.
func (e *Engine) Pressed() bool { return e.heap.Alarmed() }

// MakeRoom evicts keys until the data is within its budget, or for as long as a loop can afford if that keeps it from
// growing. It returns a *Retry, or the reason to refuse the command. The worker must be between transactions.
func (w *Worker) MakeRoom() (work int, err error) {
	e := w.engine
	if e.isWasteful() && e.janitor.urgeCompaction() {
		return 0, pauseForRoom()
	}
	mode := Short
	if w.seized {
		mode = Alone
	}
	tx, retry := w.Begin(mode, 0, nil)
	if retry != nil {
		return 0, retry
	}
	fits, err := tx.evictDownTo(int(e.account.budget.Load()))
	tx.end()
	switch {
	case fits:
		e.heap.Rearm()
	case err == nil && e.liveBytes() > int(e.account.tolerated.Load()):
		err = RetryAfter(func() { e.janitor.evictFor(int(e.account.tolerated.Load())) })
	case err == nil && e.account.budget.Load() <= 0:
		err = ErrFull // whatever is left to evict
	}
	return tx.spent, err
}

func pauseForRoom() *Retry { return RetryAfter(func() { time.Sleep(roomPatience) }) }

// evictDownTo evicts for as long as a short transaction may. It returns an error if trying again at once would not help.
func (tx *Tx) evictDownTo(bytes int) (fits bool, err error) {
	e := tx.engine
	// A follower holds whatever the server that it follows does.
	for e.liveBytes() > bytes && !e.follower {
		if tx.spent > ShortBytes {
			return false, nil
		}
		if err := tx.evictOne(); err != nil {
			tx.env.Flush() // what has been deleted may all be in the cache
			if e.liveBytes() > bytes {
				return false, err
			}
		}
	}
	return true, nil
}

// evictOne gets nearer to evicting a key, or says why it cannot.
func (tx *Tx) evictOne() error {
	e, pool := tx.engine, &tx.worker.victims
	limit := e.account.limit.Load()
	switch {
	case e.janitor.flushed.Load() > 0:
		return pauseForRoom()
	case limit.Policy.Order == Nothing:
		return ErrFull
	case e.loading.Load() || e.frozen.Load() || tx.wants(Changes) && tx.worker.listener.Swamped():
		return pauseForRoom()
	case pool.limit != limit || len(pool.chosen) == 0:
		return pool.choose(tx, limit)
	}
	if tx.Journalled() {
		if err := tx.AdmitWrite(nil); err != nil {
			return err
		}
	}
	v := pool.chosen[len(pool.chosen)-1]
	pool.chosen = pool.chosen[:len(pool.chosen)-1]
	tx.spent += evictionWork
	s := tx.lockShard(keyspace.ShardOf(v.hash))
	defer tx.releaseShards()
	part := e.space.Part(int(v.db), keyspace.PartIDOf(v.hash))
	r := part.FindAgain(v.hash, v.record)
	if !r.Exists() || s.isBusy(v.hash) || e.isFrozen(keyspace.PartIDOf(v.hash)) || e.space.HashOf(r) != v.hash || !v.isAsSeen(r) {
		return nil
	}
	if !tx.mayExpire(v.hash) {
		if len(pool.chosen) == 0 {
			return pauseForRoom() // the snapshot may need all that there is to choose from
		}
		return nil
	}
	part.Remove(tx.env.Cache, v.hash, r)
	tx.worker.counters.Evicted++
	tx.announce(int(v.db), v.hash, r.Key(), r, "evicted", byExpiry)
	tx.expiryEffect(int(v.db), "DEL").Arg(r.Key())
	// A restart would not repeat this as it would an expiry, so whoever can tell that the key is gone waits for the journal.
	tx.dirty = true
	tx.spent += len(r.Key())
	tx.discard(r)
	return nil
}

// evictFor evicts on behalf of a writer that has left its loop.
func (j *janitor) evictFor(bytes int) {
	for more := true; more; {
		more = j.evictSome(bytes)
	}
}

// evictSome reports whether there is more that it could do.
func (j *janitor) evictSome(bytes int) (more bool) {
	j.step(0, nil, func(tx *Tx) {
		fits, err := tx.evictDownTo(bytes)
		more = !fits && err == nil
	})
	return more
}

// evictKeys does what no writer is there to do, as after the limit has been lowered.
func (j *janitor) evictKeys() {
	e := j.engine
	for pace := j.newPacer(); e.Pressed() && j.evictSome(int(e.account.budget.Load())) && pace.carryOn(); {
		e.reassess(func(*account) {})
	}
	e.reassess(func(a *account) { a.noteExcess(e.liveBytes() > int(a.budget.Load()), e.clock()) })
}
