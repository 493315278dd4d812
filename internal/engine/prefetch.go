package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

const (
	// PrefetchKeys is how many keys Prefetch is best given at once.
	PrefetchKeys = 32
	// maxPrefetched limits the keys of one batch that are prefetched, so that the first stay in the cache.
	maxPrefetched = 256
	// recordReach is how far into a record a lookup of a short key and value reads.
	recordReach = 48
)

type prefetcher struct {
	lines  [2 * maxPrefetched]mem.Ref
	shards [maxPrefetched]mem.Ref
	// buckets and hashes are lookups that are half done.
	buckets [maxPrefetched]mem.Ref
	hashes  [maxPrefetched]uint64

	elements []expectedElement
}

// Prepare fills in a key of a command that is about to run in a database.
func (w *Worker) Prepare(key *Key, db int, name []byte, write bool) {
	key.Name, key.Hash, key.Write, key.db = name, w.engine.space.Hash(name), write, int32(db)
	key.hint = keyspace.Hint{}
}

// Prefetch brings prepared keys into the cache: first all their buckets, then all their records, so that the
// misses overlap. It takes the worker's share of the gate, but no lock.
func (w *Worker) Prefetch(keys []Key) {
	p, heap := &w.prefetcher, w.engine.heap
	if keys = keys[:min(len(keys), maxPrefetched)]; len(keys) == 0 || !w.entered && !w.enter() {
		p.forgetElements()
		return
	}
	for i := range keys {
		key := &keys[i]
		key.hint.Aim(w.engine.space, int(key.db), key.Hash)
		p.lines[i], p.shards[i] = key.hint.Ref, mem.Ref(keyspace.ShardOf(key.Hash))*shardBytes
	}
	heap.Prefetch(p.lines[:len(keys)])
	spilled := 0
	for i := range keys {
		key := &keys[i]
		if key.hint.Narrow(heap, key.Hash) {
			p.buckets[spilled], p.hashes[spilled] = key.hint.Ref, key.Hash
			spilled++
		}
		p.lines[2*i], p.lines[2*i+1] = key.hint.Ref, key.hint.Ref+recordReach
	}
	heap.Prefetch(p.lines[:2*len(keys)])
	mem.PrefetchToWrite(w.engine.shards, p.shards[:len(keys)])
	p.followBuckets(heap, spilled)
	w.hinted = true
	if len(p.elements) > 0 {
		w.prefetchElements(keys)
	}
}

// followBuckets starts loading what the first n half-done lookups lead to. It returns how many have only
// got as far as another bucket, and leaves those first.
func (p *prefetcher) followBuckets(heap *mem.Heap, n int) (spilled int) {
	for i, bucket := range p.buckets[:n] {
		ref, inNext := table.Guess(heap, bucket, p.hashes[i])
		if p.lines[2*i], p.lines[2*i+1] = ref, ref+recordReach; inNext {
			p.buckets[spilled], p.hashes[spilled] = ref, p.hashes[i]
			spilled++
		}
	}
	heap.Prefetch(p.lines[:2*n])
	return spilled
}
