package keyspace

import "github.com/sorreldb/sorrel/internal/mem"

// Expiring returns the number of keys that have an expiry time.
func (p Part) Expiring() int {
	if p.root == nil {
		return 0
	}
	return int(p.root.expiring)
}

// Sample fills a batch with about want prefetched records from a cursor onwards, as table.Table.Sample does.
// The part must not be empty.
func (p Part) Sample(cursor uint64, want int, mostlyExpiring bool, b *Batch) (next uint64) {
	b.heap = p.space.heap
	b.refs, next = p.root.table.Sample(b.heap, cursor, want, mostlyExpiring, b.refs[:0])
	b.heap.Prefetch(b.refs)
	return next
}

// FindAgain returns the record that is in the place where one was seen under an earlier hold of the shard's lock, or
// the zero Record. hash is that of its key.
func (p Part) FindAgain(hash uint64, seen Record) Record {
	if p.root == nil {
		return Record{}
	}
	return Record{seen.heap, p.root.table.Find(seen.heap, hash, func(ref mem.Ref) bool { return ref == seen.ref })}
}
