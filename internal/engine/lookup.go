package engine

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// ErrWrongType is the reply to a command on a value of another type.
var ErrWrongType = errors.New("WRONGTYPE Operation against a key holding the wrong kind of value")

// Peek looks a key up without counting as an access to it. There is an Entry even if there is no such key.
func (tx *Tx) Peek(key *Key) *Entry { return tx.PeekIn(tx.db, key) }

// PeekIn is Peek in any database.
func (tx *Tx) PeekIn(db int, key *Key) *Entry {
	// Appending a filled-in Entry would copy it from the stack, which stalls on the stores just made.
	tx.entries = append(tx.entries, Entry{})
	e := &tx.entries[len(tx.entries)-1]
	e.tx, e.key, e.db = tx, key, db
	if w := tx.worker; w.probed && key.probe != 0 {
		r, ok := tx.engine.space.FindProbed(&w.prefetcher.probes[(key.probe-1)%maxPrefetched], db, key.Name)
		if e.record = r; ok && (!r.Exists() || !r.Expired(tx.now)) {
			return e
		}
	}
	e.find()
	return e
}

func (e *Entry) find() {
	tx, key := e.tx, e.key
	if s := tx.engine.snapshot; s != nil && tx.mode == Alone && key.Write {
		s.saveNow(tx, key.Hash)
	}
	if tx.mode == Alone && tx.engine.exports != nil && (key.Write || e.isDue()) {
		tx.exportNow(key.Hash)
	}
	guard := tx.guard(key.Hash)
	e.record = e.part().Find(key.Hash, key.Name)
	if !e.record.Exists() || !e.record.Expired(tx.ExpiryNow()) {
		unguard(guard)
		return
	}
	if tx.hidesExpired() {
		unguard(guard)
	} else if e.claimForExpiry(guard) {
		guard = tx.guard(key.Hash)
		tx.expire(e.db, key.Hash, e.record)
		unguard(guard)
	}
	e.record = keyspace.Record{}
}

// isDue reports whether even a read would change the key, by removing what has expired.
func (e *Entry) isDue() bool {
	defer unguard(e.tx.guard(e.key.Hash))
	r := e.part().Find(e.key.Hash, e.key.Name)
	return r.Exists() && r.Due() <= e.tx.now
}

// Inspect is Peek that counts as a hit or a miss, as TYPE, TTL and EXISTS do.
func (tx *Tx) Inspect(key *Key) *Entry {
	e := tx.PeekIn(tx.db, key)
	if e.Exists() {
		tx.hits++
	} else if tx.misses++; tx.wants(Misses) {
		tx.news.add(e.remark("keymiss"))
	}
	return e
}

// InspectQuietly is Inspect whose miss is no event, as for OBJECT.
func (tx *Tx) InspectQuietly(key *Key) *Entry {
	e := tx.PeekIn(tx.db, key)
	if e.Exists() {
		tx.hits++
	} else {
		tx.misses++
	}
	return e
}

// Read looks a key up in order to read its value.
func (tx *Tx) Read(key *Key) *Entry {
	e := tx.Inspect(key)
	e.touch()
	return e
}

// Write looks a key up in order to change it.
func (tx *Tx) Write(key *Key) *Entry { return tx.WriteIn(tx.db, key) }

// WriteIn is Write in any database.
func (tx *Tx) WriteIn(db int, key *Key) *Entry {
	e := tx.PeekIn(db, key)
	e.touch()
	return e
}

// Key returns a Key for a name that the command does not declare. Only a transaction that runs alone may use it.
func (tx *Tx) Key(name []byte) *Key { return &Key{Name: name, Hash: tx.engine.Hash(name)} }

// Expect returns ErrWrongType if the key holds another kind of value, where String means any string.
// It also removes the value's expired elements, which may return a *Retry, or leave no key.
func (e *Entry) Expect(kind keyspace.Kind) error {
	switch {
	case !e.Exists() || kind == keyspace.String && e.Kind().IsString():
		return nil
	case e.Kind() != kind:
		return ErrWrongType
	}
	if t := kind.Perishable(); t != nil && t.Due(e.Bytes()) <= e.tx.ExpiryNow() {
		return e.purge(t)
	}
	return nil
}
