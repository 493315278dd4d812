package engine

import "github.com/sorreldb/sorrel/internal/keyspace"

// Changed reports a change to the key, by the name of its keyspace event, or "" if it has none. A collection that has
// become empty is deleted here, so the Entry may no longer exist afterwards.
func (e *Entry) Changed(event string) {
	e.tx.changed = true
	if t := e.tx.engine.tracker(); t.Tracking == keyspace.LastChange && e.Exists() {
		e.updateAccess(t.Replaced)
	}
	e.report(event, byCommand)
}

// ChangedAside is Changed for what Redis does not count as modifying the key, such as a stream's pending list.
// It trips no watch, wakes no one, and leaves clients' caches valid.
func (e *Entry) ChangedAside(event string) {
	e.tx.changed = true
	e.report(event, aside)
}

// ChangedServer reports a change that is on no key, such as a new function. The transaction must run alone.
func (tx *Tx) ChangedServer() {
	tx.changed, tx.changedAll = true, true
	tx.worker.counters.Changes++
}

// cause is how a change came about.
type cause uint8

const (
	byCommand cause = iota
	aside
	// An expiry or an eviction serves no blocked client: the transaction may not hold the keys for that, and may yet be abandoned.
	byExpiry
)

func (e *Entry) report(event string, why cause) {
	tx := e.tx
	guard := tx.guard(e.key.Hash)
	tx.announce(e.db, e.key.Hash, e.key.Name, e.record, event, why)
	if !e.Exists() || e.Kind().IsString() {
		unguard(guard)
		return
	}
	if e.Kind().Type().Len(e.Bytes()) == 0 {
		unguard(guard)
		e.Delete()
		e.report("del", why)
		return
	}
	if t := e.Kind().Perishable(); t != nil {
		e.part().MarkDue(e.key.Hash, e.record, t.Due(e.Bytes()))
	}
	unguard(guard)
}

// announce is the one place that every change to a key passes through. The shard must be locked.
func (tx *Tx) announce(db int, hash uint64, key []byte, r keyspace.Record, event string, why cause) {
	tx.worker.counters.Changes++
	if tx.only == nil {
		tx.noteChangedShard(hash)
	}
	s := tx.engine.shardOf(hash)
	if s.watches != nil && why != aside {
		s.tripWatches(db, hash, key, why)
	}
	if s.queues != nil {
		tx.noteWaiters(s, db, &Key{Name: key, Hash: hash}, why)
	}
	if tx.wants(Changes) {
		tx.noteChange(db, key, r, event, why)
	}
}

func (tx *Tx) noteChangedShard(hash uint64) {
	if tx.engine.journal != nil {
		tx.changedShards.add(keyspace.ShardOf(hash))
	}
}

// announceDatabase is announce for all the keys of a database at once. The transaction must run alone.
func (tx *Tx) announceDatabase(db int, event string) {
	tx.changed, tx.changedAll = true, true
	tx.readyAllIn(db)
	if tx.wants(Changes) {
		tx.news.add(Event{DB: db, Name: event})
	}
}

// EndCommand ends one command of the transaction. If that changed something without stating an Effect, request
// is the effect.
func (tx *Tx) EndCommand(request [][]byte) {
	if tx.changed {
		if tx.changed, tx.dirty = false, true; tx.engine.recording {
			tx.record(request)
		}
	} else {
		tx.stated.data = tx.stated.data[:0]
	}
	if tx.copies != nil {
		tx.discardCopies()
	}
	if tx.news.some {
		tx.news.endCommand()
	}
	tx.worker.counters.Hits += tx.hits
	tx.worker.counters.Misses += tx.misses
	tx.hits, tx.misses, tx.ration, tx.entries = 0, 0, 0, tx.entries[:0]
	if tx.mode == Alone {
		tx.unlockShards()
	}
}

// publish lets the world know what the transaction has done. It must come before any changed key is let go.
func (tx *Tx) publish() {
	if len(tx.frame.data)|len(tx.relayed.data) != 0 {
		tx.appendFrame()
	}
	if tx.news.some {
		tx.tellNews()
	}
}

// releaseShards lets go of the shards in the middle of a command that works on whichever keys are there.
func (tx *Tx) releaseShards() {
	if tx.mode != Alone {
		tx.publish()
	}
	tx.unlockShards()
}
