package members

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

// BatchSize is the most lookups whose cache misses are overlapped.
const BatchSize = table.SearchSize

// nameReach is how far into an entry the hashing of a short name reads, which is often into the next cache line.
const nameReach = 16

// Prefetch loads what lookups of up to BatchSize hashes will read: first all the buckets, then all the entries.
func (t Table) Prefetch(hashes []uint64) {
	if len(hashes) < 2 || t.Len() == 0 {
		return
	}
	var search table.Search
	search.Start(&t.root.table, t.env.Heap, hashes)
	finishSearch(&search, t.env.Heap)
}

// PrefetchNames finishes loading up to BatchSize entries from a walk, which has prefetched only their first lines.
func (t Table) PrefetchNames(entries []mem.Ref) {
	var ends [BatchSize]mem.Ref
	for i, entry := range entries {
		ends[i] = entry + nameReach
	}
	t.env.Prefetch(ends[:len(entries)])
}

// PrefetchEntries loads the names of up to BatchSize entries.
func (t Table) PrefetchEntries(entries []mem.Ref) {
	t.env.Prefetch(entries)
	t.PrefetchNames(entries)
}

// Hashes yields the index and hash of every stride-th name, having prefetched its lookup. The table may be
// changed meanwhile.
func (t Table) Hashes(names [][]byte, stride int) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		var batch [BatchSize]uint64
		for from := 0; from < len(names); from += BatchSize * stride {
			for i, hash := range t.prepare(names[from:], stride, &batch) {
				if !yield(from+i*stride, hash) {
					return
				}
			}
		}
	}
}

func (t Table) prepare(names [][]byte, stride int, batch *[BatchSize]uint64) []uint64 {
	hashes := batch[:0]
	for i := 0; i < len(names) && len(hashes) < BatchSize; i += stride {
		hashes = append(hashes, t.Hash(names[i]))
	}
	t.Prefetch(hashes)
	return hashes
}
