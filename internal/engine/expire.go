package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// elementsPerStep is how many expired elements are removed at a time.
	elementsPerStep = 256
	// busyPostponeMillis is how long a sweep leaves a busy key alone.
	busyPostponeMillis = 100
)

// expire removes a key whose life is over. The shard must be locked.
func (tx *Tx) expire(db int, hash uint64, r keyspace.Record) {
	tx.engine.space.Part(db, keyspace.PartIDOf(hash)).Remove(tx.env.Cache, hash, r)
	tx.worker.counters.Expired++
	tx.announce(db, hash, r.Key(), r, "expired", byExpiry)
	tx.expiryEffect(db, "DEL").Arg(r.Key())
	tx.discard(r)
}

// expireElements removes some of a value's expired elements, and reports whether more are due.
func (e *Entry) expireElements(t value.Perishable) (more bool) {
	tx, removed := e.tx, int64(0)
	var effect *Frame
	t.Expire(e, tx.now, elementsPerStep, func(name []byte) {
		if removed++; removed == 1 {
			effect = tx.expiryEffect(e.db, "HDEL").Arg(e.key.Name)
		}
		effect.Arg(name)
		tx.Subkey(name)
	})
	if removed > 0 {
		tx.worker.counters.ExpiredElements += removed
		e.report("hexpired", byExpiry)
	}
	return e.Exists() && t.Due(e.Bytes()) <= tx.now
}

// claimForExpiry is mayExpire that takes over the guard, and waits if the transaction runs alone.
func (e *Entry) claimForExpiry(guard *shard) bool {
	tx := e.tx
	allowed := tx.mayExpire(e.key.Hash)
	if unguard(guard); allowed || tx.mode != Alone {
		return allowed
	}
	tx.engine.snapshot.saveNow(tx, e.key.Hash)
	return true
}

// purge removes all of a value's expired elements, so that no handler has to think of them.
func (e *Entry) purge(t value.Perishable) error {
	if e.tx.hidesExpired() {
		return e.hideExpiredElements(t)
	}
	if !e.claimForExpiry(e.tx.guard(e.key.Hash)) {
		return &Retry{Mode: Long, WriteAll: true}
	}
	for e.expireElements(t) {
		if IsRetry(e.tx.Afford(4 * elementsPerStep)) {
			return &Retry{Mode: Long, WriteAll: true}
		}
	}
	return nil
}

// maySweep is false while data loads, clients are paused, or the journal or the listener has no room for what a sweep would add.
func (tx *Tx) maySweep() bool {
	if tx.wants(Changes) && tx.worker.listener.Swamped() {
		return false
	}
	return !tx.engine.expiryPaused.Load() && !tx.engine.frozen.Load() && tx.MayWrite()
}

// sweep removes some of what has expired in one shard, and reports whether anything was due, and may still be.
func (tx *Tx) sweep(index keyspace.Shard) (swept, more bool) {
	s := tx.lockShard(index)
	defer tx.releaseShards()
	for id := range tx.engine.space.PartsIn(index) {
		part := tx.engine.space.Part(tx.db, id)
		if part.NextDue() > tx.now || tx.engine.isFrozen(id) {
			continue
		}
		if tx.spent > ShortBytes/4 {
			return true, true
		}
		tx.sweepPart(s, part)
		tx.spent += tx.batch.Len() * bytesPerElement
		swept, more = true, more || part.NextDue() <= tx.now
	}
	return swept, more
}

func (tx *Tx) sweepPart(s *shard, part keyspace.Part) {
	part.Sweep(tx.now, &tx.batch)
	for i := range tx.batch.Len() {
		r := tx.batch.At(i)
		hash := tx.engine.space.HashOf(r)
		switch t := r.Kind().Perishable(); {
		case s.isBusy(hash) || !tx.mayExpire(hash):
			part.MarkDue(hash, r, tx.now+busyPostponeMillis)
		case r.Expired(tx.now):
			tx.expire(tx.db, hash, r)
		case t != nil && tx.spent > ShortBytes:
			part.MarkDue(hash, r, tx.now)
		case t != nil:
			key := Key{Name: append([]byte(nil), r.Key()...), Hash: hash}
			e := Entry{tx: tx, key: &key, db: tx.db, record: r}
			if e.expireElements(t); e.Exists() {
				part.MarkDue(hash, e.record, e.record.Due())
			}
			tx.spent += elementsPerStep * bytesPerElement
		}
	}
}
