package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

// PrefetchKeys is how many keys Prefetch is best given at once. It ignores any beyond twice that.
const PrefetchKeys = 32

type prefetcher struct {
	refs    [2 * PrefetchKeys]mem.Ref
	shards  [2 * PrefetchKeys]mem.Ref
	hashes  [2 * PrefetchKeys]uint64
	records [4 * PrefetchKeys]mem.Ref
	n       int

	elements     [PrefetchKeys]expectedElement
	elementCount int
}

// Expect notes keys that are about to be used, for the next Prefetch.
func (w *Worker) Expect(db int, keys []Key) {
	p := &w.prefetcher
	for i := range keys {
		if p.n >= len(p.refs) {
			return
		}
		hash := keys[i].Hash
		p.refs[p.n], p.hashes[p.n] = w.engine.space.Home(db, hash), hash
		p.shards[p.n] = mem.Ref(keyspace.ShardOf(hash)) * shardBytes
		p.n++
	}
}

// Prefetch brings the expected keys into the cache: first all their buckets, then all their records, so
// that the misses overlap. It takes no lock.
func (w *Worker) Prefetch() {
	p, heap := &w.prefetcher, w.engine.heap
	buckets, hashes := p.refs[:p.n], p.hashes[:p.n]
	mem.PrefetchElements(w.engine.shards, p.shards[:p.n])
	heap.Prefetch(buckets)
	p.n = 0
	p.followBuckets(heap, buckets, hashes)
	if p.elementCount > 0 {
		w.prefetchElements()
	}
}

// followBuckets starts loading the entries that some hashes name. It overwrites both slices.
func (p *prefetcher) followBuckets(heap *mem.Heap, buckets []mem.Ref, hashes []uint64) {
	// The second round is for the few keys that have spilled into the next bucket.
	for round := 0; round < 2 && len(buckets) > 0; round++ {
		records, spilled := p.records[:0], 0
		for i, bucket := range buckets {
			ref, inNext := table.Guess(heap, bucket, hashes[i])
			if inNext {
				buckets[spilled], hashes[spilled] = ref, hashes[i]
				spilled++
			} else {
				records = append(records, ref, ref+63) // a record can straddle two lines
			}
		}
		buckets = buckets[:spilled]
		heap.Prefetch(buckets)
		heap.Prefetch(records)
	}
}
