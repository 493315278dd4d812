package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
)

// Entry is a transaction's handle on one key, and the value.Body of its value. After any change through it,
// call Changed. A change makes other Entries of the same key invalid.
type Entry struct {
	tx     *Tx
	key    *Key
	db     int
	record keyspace.Record
}

var _ value.Body = (*Entry)(nil)

func (e *Entry) part() keyspace.Part {
	return e.tx.engine.space.Part(e.db, keyspace.PartIDOf(e.key.Hash))
}

func (tx *Tx) second() uint32 { return uint32(uint64(tx.now) / 1000) }

// Name returns the key's name.
func (e *Entry) Name() []byte { return e.key.Name }

// Exists reports whether there is such a key. The other getters need one.
func (e *Entry) Exists() bool { return e.record.Exists() }

// Kind returns the type of the value.
func (e *Entry) Kind() keyspace.Kind { return e.record.Kind() }

// Bytes returns the value's body. It is valid until the next change, or the end of the transaction.
func (e *Entry) Bytes() []byte { return e.record.Body() }

// Env implements value.Body.
func (e *Entry) Env() *value.Env { return e.tx.env }

// ExpireAt returns the last millisecond of the key's life. It is keyspace.NoExpiry if the key has no such
// limit, or does not exist.
func (e *Entry) ExpireAt() int64 {
	if !e.Exists() {
		return keyspace.NoExpiry
	}
	return e.record.ExpireAt()
}

// MemoryBytes returns the memory that the key and its value take.
func (e *Entry) MemoryBytes() int {
	const tableBytesPerKey = 8
	return e.record.Size(e.tx.env) + tableBytesPerKey
}

// Set gives the key a new value and expiry, whatever it had. A collection's blocks now belong to the key.
// body must not be part of the old value.
func (e *Entry) Set(kind keyspace.Kind, body []byte, expireAt int64) {
	if e.tx.wants(Origins) {
		e.NoteOverwrite(kind)
	}
	e.Update(kind, body, expireAt)
}

// Update is Set where the new value follows from the old one, as a counter's does, so that it overwrites nothing.
func (e *Entry) Update(kind keyspace.Kind, body []byte, expireAt int64) {
	if e.Exists() && e.overwriteString(kind, body, expireAt != keyspace.NoExpiry) {
		if expireAt != keyspace.NoExpiry {
			e.SetExpireAt(expireAt)
		}
		return
	}
	e.setAnew(kind, body, expireAt)
}

// overwriteString reuses the old value's memory if it can.
func (e *Entry) overwriteString(kind keyspace.Kind, text []byte, expires bool) bool {
	var guard *shard
	if e.tx.mode == Long {
		guard = e.tx.guard(e.key.Hash)
	}
	fits := e.record.Refit(kind, len(text), expires)
	if unguard(guard); fits {
		piecewise.Copy(e.record.Body(), text)
	}
	return fits
}

func (e *Entry) setAnew(kind keyspace.Kind, body []byte, expireAt int64) {
	r := keyspace.NewRecord(e.tx.env.Cache, keyspace.Shape{Key: e.key.Name, Kind: kind, ExpireAt: expireAt, BodyBytes: len(body)})
	piecewise.Copy(r.Body(), body)
	r.SetAccess(e.nextAccess())
	e.overwrite(r)
}

// overwrite makes r the key's record, and frees the value that the key had.
func (e *Entry) overwrite(r keyspace.Record) {
	if old := e.link(r); old.Exists() {
		e.tx.discard(old)
	}
}

// link makes r the key's record, or removes the key if r is the zero Record, and returns the old one.
func (e *Entry) link(r keyspace.Record) (old keyspace.Record) {
	tx, hash := e.tx, e.key.Hash
	old, e.record = e.record, r
	guard := tx.guard(hash)
	switch {
	case !old.Exists():
		if tx.wants(Origins) {
			tx.news.add(e.remark("new"))
		}
		tx.noteReshaping(hash)
		tx.engine.space.PartForInsert(tx.env.Cache, e.db, keyspace.PartIDOf(hash)).Insert(tx.env.Cache, hash, r)
	case !r.Exists():
		tx.noteReshaping(hash)
		e.part().Remove(tx.env.Cache, hash, old)
	default:
		e.part().Replace(hash, old, r)
	}
	unguard(guard)
	return old
}

func (e *Entry) reshape(s keyspace.Shape) {
	r := e.record.Reshape(e.tx.env.Cache, s)
	e.link(r).FreeReshaped(e.tx.env.Cache, r)
}

// Resize implements value.Body.
func (e *Entry) Resize(n int) []byte {
	guard := e.tx.guard(e.key.Hash)
	resized := e.record.ResizeInPlace(n)
	unguard(guard)
	if !resized {
		s := e.record.Shape()
		s.BodyBytes = n
		e.reshape(s)
	}
	return e.Bytes()
}

// ResizeCost returns the bytes that growing the body to n would copy.
func (e *Entry) ResizeCost(n int) int {
	if !e.Exists() || e.record.HasRoom(n) {
		return 0
	}
	return len(e.Bytes())
}

// MarkEdited notes that a string has been changed in place.
func (e *Entry) MarkEdited() { e.record.SetKind(keyspace.EditedString) }

// SetExpireAt sets the last millisecond of an existing key's life, or keyspace.NoExpiry.
func (e *Entry) SetExpireAt(at int64) {
	switch old := e.record.ExpireAt(); {
	case old == at:
	case old != keyspace.NoExpiry && at != keyspace.NoExpiry:
		guard := e.tx.guard(e.key.Hash)
		e.part().MoveExpiry(e.key.Hash, e.record, at)
		unguard(guard)
	default:
		s := e.record.Shape()
		s.ExpireAt = at
		e.reshape(s)
	}
}

// Delete removes an existing key. A large value is freed in the background.
func (e *Entry) Delete() { e.overwrite(keyspace.Record{}) }

// MoveTo gives an existing key's value and expiry to another key, in constant time, and removes the first.
// It may return a *Retry.
func (e *Entry) MoveTo(to *Entry) error {
	if err := to.AffordServing(e); err != nil {
		return err
	}
	s := e.record.Shape()
	s.Key = to.key.Name
	r := e.record.Reshape(e.tx.env.Cache, s)
	to.NoteArrival(s.Kind)
	to.overwrite(r)
	e.link(keyspace.Record{}).FreeReshaped(e.tx.env.Cache, r)
	return nil
}

// CopyTo gives another key a copy of an existing key's value and expiry. It may return a *Retry.
func (e *Entry) CopyTo(to *Entry) error {
	if err := e.tx.AffordBytes(e.MemoryBytes()); err != nil {
		return err
	}
	s := e.record.Shape()
	s.Key = to.key.Name
	r := keyspace.NewRecord(e.tx.env.Cache, s)
	piecewise.Copy(r.Body(), e.Bytes())
	if t := s.Kind.Type(); t != nil {
		t.Clone(e.tx.env, r.Body())
	}
	r.SetAccess(e.tx.engine.tracker().New(e.tx.second(), 0))
	to.NoteArrival(s.Kind)
	to.overwrite(r)
	return nil
}
