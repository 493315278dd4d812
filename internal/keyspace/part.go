package keyspace

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

// root is a part's off-heap state, in one cache line.
type root struct {
	table     table.Table // first, for Space.TableOf
	expiring  int64
	expirySum int64 // of expiryUnits
}

const rootBytes = 64

// expiryUnits scales and caps an expiry time so that a shard's sum cannot overflow.
func expiryUnits(at int64) int64 { return min(at, 1<<42) >> expiryUnitShift }

const expiryUnitShift = 6

// Part is a view of one of a database's tables. It is valid while its shard is guarded.
type Part struct {
	space *Space
	root  *root // nil while the database has never been written
}

// Census counts keys.
type Census struct {
	Keys, Expiring int
	// ExpirySum is the sum of the expiry times, each rounded to 64 ms and capped at the year 2109.
	ExpirySum float64
}

// Len returns the number of keys, counting those that have expired but are still stored.
func (p Part) Len() int {
	if p.root == nil {
		return 0
	}
	return p.root.table.Len()
}

// AddTo adds the part's keys to a census.
func (p Part) AddTo(c *Census) {
	if p.root != nil {
		c.Keys += p.Len()
		c.Expiring += int(p.root.expiring)
		c.ExpirySum += float64(p.root.expirySum) * (1 << expiryUnitShift)
	}
}

// Find returns a key's record, or the zero Record.
func (p Part) Find(hash uint64, key []byte) Record {
	if p.root == nil {
		return Record{}
	}
	heap := p.space.heap
	return Record{heap, p.root.table.Find(heap, hash, func(ref mem.Ref) bool { return Record{heap, ref}.hasKey(key) })}
}

func (p Part) count(expireAt, sign int64) {
	if expireAt != NoExpiry {
		p.root.expiring += sign
		p.root.expirySum += sign * expiryUnits(expireAt)
	}
}

// Insert adds the record of a key that has none.
func (p Part) Insert(c *mem.Cache, hash uint64, r Record) {
	r.keepHash(hash)
	p.space.MarkSaved(r)
	p.root.table.Insert(c, (*records)(p.space), hash, r.ref, r.Due())
	p.count(r.ExpireAt(), 1)
}

// Replace puts a record in the place of the same key's old one, which it does not free.
func (p Part) Replace(hash uint64, old, r Record) {
	r.keepHash(hash)
	p.space.MarkSaved(r)
	p.root.table.Replace(r.heap, hash, old.ref, r.ref)
	p.count(old.ExpireAt(), -1)
	p.count(r.ExpireAt(), 1)
	if due := r.Due(); due < dueAfter(old.ExpireAt()) {
		p.MarkDue(hash, r, due)
	}
}

// Remove takes a record out, without freeing it.
func (p Part) Remove(c *mem.Cache, hash uint64, r Record) {
	p.root.table.Delete(c, (*records)(p.space), hash, r.ref)
	p.count(r.ExpireAt(), -1)
}

// MoveExpiry changes the time of a record that expires to another real one.
func (p Part) MoveExpiry(hash uint64, r Record, at int64) {
	old := r.ExpireAt()
	*mem.At[int64](r.heap, r.ref+headerBytes) = at
	p.root.expirySum += expiryUnits(at) - expiryUnits(old)
	if at < old {
		p.MarkDue(hash, r, dueAfter(at))
	}
}

// MarkDue makes sure that a sweep looks at a record by a certain time.
func (p Part) MarkDue(hash uint64, r Record, due int64) {
	p.root.table.MarkDue(r.heap, hash, r.ref, due)
}

// NextDue returns a time before which a sweep has nothing to do.
func (p Part) NextDue() int64 {
	if p.root == nil {
		return table.Never
	}
	return p.root.table.NextDue()
}

// Batch is a reusable list of records.
type Batch struct {
	heap *mem.Heap
	refs []mem.Ref
}

// Len returns the number of records.
func (b *Batch) Len() int { return len(b.refs) }

// At returns one of them.
func (b *Batch) At(i int) Record { return Record{b.heap, b.refs[i]} }

// Sweep fills a batch with some of the records that are due. Each must be removed, or marked due again.
func (p Part) Sweep(now int64, b *Batch) {
	b.heap = p.space.heap
	b.refs = p.root.table.Sweep(b.heap, (*records)(p.space), now, b.refs[:0])
}

// Scan fills a batch with about want records from a cursor onwards, as table.Table.Scan does.
func (p Part) Scan(cursor uint64, want int, b *Batch) (next uint64) {
	b.heap, b.refs = p.space.heap, b.refs[:0]
	if p.root != nil {
		b.refs, next = p.root.table.Scan(b.heap, (*records)(p.space), cursor, want, b.refs)
	}
	return next
}

// Passed reports whether a Scan that has returned a cursor, other than 0, has been where the keys with a hash belong.
func (p Part) Passed(hash, cursor uint64) bool { return p.root.table.Passed(hash, cursor) }

// EachWithHash visits the records whose keys have a hash.
func (p Part) EachWithHash(hash uint64, visit func(Record)) {
	if p.root == nil {
		return
	}
	p.root.table.Find(p.space.heap, hash, func(ref mem.Ref) bool {
		if r := (Record{p.space.heap, ref}); p.space.HashOf(r) == hash {
			visit(r)
		}
		return false
	})
}

// Random returns any record, each as likely as the others. The part must not be empty.
func (p Part) Random() Record { return Record{p.space.heap, p.root.table.Random(p.space.heap)} }

// Compact moves some records out of slabs that are being emptied, and returns a cursor to go on from.
// It leaves alone those that are pinned, and passes the collections among the rest to visit.
func (p Part) Compact(env *value.Env, cursor uint64, pinned func(Record) bool, visit func(Record)) uint64 {
	if p.root == nil {
		return 0
	}
	return p.root.table.Compact(env.Cache, cursor, func(ref mem.Ref) mem.Ref {
		if pinned(Record{env.Heap, ref}) {
			return ref
		}
		r := Record{env.Heap, env.Compact(ref)}
		if block, n := r.outsideBlock(); block != 0 {
			r.setOutsideBlock(env.Compact(block), n)
		}
		if !r.Kind().IsString() {
			visit(r)
		}
		return r.ref
	})
}
