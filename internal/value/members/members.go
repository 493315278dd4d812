package members

import (
	"hash/maphash"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

// RootBytes is the room that a table takes in a body. All zeros is an empty table, which holds no blocks.
const RootBytes = 56

type root struct {
	table      table.Table
	entryBytes int64
}

// Table is a handle on a table. It is valid until the body that holds the root is resized or moved.
type Table struct {
	env   *value.Env
	root  *root
	owner table.Owner
}

// Open returns the table whose root is at the start of b.
func Open(env *value.Env, b []byte) Table { return Table{env, mem.Overlay[root](b), Owner{env}} }

// Create makes the start of b an empty table.
func Create(env *value.Env, b []byte) Table {
	clear(b[:RootBytes])
	return Open(env, b)
}

// WithOwner returns a handle that asks owner when entries fall due.
func (t Table) WithOwner(owner table.Owner) Table { return Table{t.env, t.root, owner} }

// Len returns the number of entries of the table whose root is at the start of b.
func Len(b []byte) int { return mem.Overlay[root](b).table.Len() }

// Index is value.Indexed's Index, for the table whose root is at the start of b.
func Index(b []byte) *table.Table { return &mem.Overlay[root](b).table }

// Len returns the number of entries.
func (t Table) Len() int { return t.root.table.Len() }

// EntryBytes returns the memory that the entries take.
func (t Table) EntryBytes() int { return int(t.root.entryBytes) }

// Size estimates, in constant time, the memory that the entries and the table take.
func (t Table) Size() int {
	const tableBytesPerEntry = 8
	return t.EntryBytes() + t.Len()*tableBytesPerEntry
}

// Hash returns a name's hash, which is the same for every table of one server.
func (t Table) Hash(name []byte) uint64 { return maphash.Bytes(t.env.Seed, name) }

// HashOf returns the hash of an entry's name, in constant time.
func (t Table) HashOf(entry mem.Ref) uint64 { return Owner{t.env}.Hash(entry) }

// Name returns an entry's name.
func (t Table) Name(entry mem.Ref) []byte { return Name(t.env.Heap, entry) }

// Find returns the entry with a name, or 0.
func (t Table) Find(hash uint64, name []byte) mem.Ref {
	h := t.env.Heap
	return t.root.table.Find(h, hash, func(entry mem.Ref) bool { return string(Name(h, entry)) == string(name) })
}

// Insert adds an entry from NewEntry, with its tail filled in. Its name must not be present.
func (t Table) Insert(hash uint64, entry mem.Ref) {
	t.root.table.Insert(t.env.Cache, t.owner, hash, entry, t.owner.Due(entry))
}

// Replace puts an entry from NewEntry, with its tail filled in, in the place of one with the same name, and frees that.
func (t Table) Replace(hash uint64, old, entry mem.Ref) {
	t.root.table.Replace(t.env.Heap, hash, old, entry)
	t.MarkDue(hash, entry)
	t.freeEntry(old)
}

// Delete removes and frees an entry.
func (t Table) Delete(hash uint64, entry mem.Ref) {
	t.root.table.Delete(t.env.Cache, t.owner, hash, entry)
	t.freeEntry(entry)
}

// MarkDue must be called when an entry's due time has been made earlier in place.
func (t Table) MarkDue(hash uint64, entry mem.Ref) {
	t.root.table.MarkDue(t.env.Heap, hash, entry, t.owner.Due(entry))
}

// NextDue returns a time before which no entry is due, for the table whose root is at the start of b.
// It reads nothing else.
func NextDue(b []byte) int64 { return mem.Overlay[root](b).table.NextDue() }

// Sweep appends some of the entries that are due at or before now. Call it while NextDue is not after now,
// and Delete each entry or MarkDue it again.
func (t Table) Sweep(now int64, dst []mem.Ref) []mem.Ref {
	return t.root.table.Sweep(t.env.Heap, t.owner, now, dst)
}
