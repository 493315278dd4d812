package members

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// All yields every entry, prefetched, in no set order. The table must not change meanwhile.
func (t Table) All() iter.Seq[mem.Ref] { return t.root.table.All(t.env.Heap) }

// Scan appends about want entries from a cursor onwards, or fewer, and returns the cursor to go on from. A walk
// starts and ends at 0, and gives exactly once each entry that is present throughout.
func (t Table) Scan(cursor uint64, want int, dst []mem.Ref) ([]mem.Ref, uint64) {
	return t.root.table.Scan(t.env.Heap, t.owner, cursor, want, dst)
}

// Random returns an entry chosen uniformly, or 0 if there is none.
func (t Table) Random() mem.Ref { return t.root.table.Random(t.env.Heap) }

// Free releases every block, and leaves the table empty.
func (t Table) Free() {
	t.root.table.Free(t.env.Cache, t.env.Free)
	t.root.entryBytes = 0
}

// Clone makes a bytewise copy of a root refer to copies of the entries.
func (t Table) Clone() {
	original := t.root.table
	*t.root = root{entryBytes: t.root.entryBytes}
	for entry := range original.All(t.env.Heap) {
		size := t.env.BlockBytes(entry)
		clone := t.env.Alloc(size)
		piecewise.Copy(t.env.Bytes(clone, size), t.env.Bytes(entry, size))
		t.Insert(t.owner.Hash(clone), clone)
	}
}

// Compact is value.Type's Compact. If moved is not nil it hears of each entry that moves, once the old block
// has been freed and may no longer be read.
func (t Table) Compact(cursor uint64, moved func(from, to mem.Ref)) uint64 {
	return t.root.table.Compact(t.env.Cache, cursor, func(from mem.Ref) mem.Ref {
		to := t.env.Compact(from)
		if to != from && moved != nil {
			moved(from, to)
		}
		return to
	})
}
