package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

const (
	// prefetchGroup is how many keys go through a stage together. Their misses are served while the next
	// group is parsed.
	prefetchGroup = 8
	// maxPrefetched limits the keys of one batch that are prefetched, so that the first stay in the cache.
	maxPrefetched = 256
	// recordReach is how far into a record a lookup of a short key and value reads.
	recordReach = 40
)

// prefetcher takes a batch's keys through two stages: load the bucket; then read it, and load the record.
type prefetcher struct {
	// The keys before aimed have been through the first stage, and those before narrowed through both.
	aimed, narrowed int

	lines  [2 * maxPrefetched]mem.Ref
	shards [maxPrefetched]mem.Ref // offsets of their locks
	// buckets and hashes are lookups that have a further bucket to read, and following is their number.
	buckets   [maxPrefetched]mem.Ref
	hashes    [maxPrefetched]uint64
	following int

	elements []expectedElement
}

// Prepare fills in the last of a batch's keys, for a command that is about to run in a database. It may take
// the worker's share of the gate, but no lock.
func (w *Worker) Prepare(keys []Key, db int, name []byte, write bool) {
	key := &keys[len(keys)-1]
	key.Name, key.Hash, key.Write, key.db = name, w.engine.space.Hash(name), write, int32(db)
	key.hint = keyspace.Hint{}
	if len(keys)%prefetchGroup == 0 && len(keys) <= maxPrefetched {
		w.advance(keys)
	}
}

// Start begins a batch of transactions on prepared keys: it finishes prefetching them, and reads the clock.
func (w *Worker) Start(keys []Key) {
	p := &w.prefetcher
	if keys = keys[:min(len(keys), maxPrefetched)]; p.aimed < len(keys) {
		w.advance(keys)
	}
	if p.aimed == len(keys) && w.entered {
		mem.PrefetchToWrite(w.engine.shards[:], p.shards[:len(keys)])
		w.now = w.engine.clock().UnixMilli()
		w.advance(keys)
		p.followBuckets(w.engine.heap, p.following)
		if w.hinted = true; len(p.elements) > 0 {
			w.prefetchElements(keys)
		}
	}
	p.aimed, p.narrowed, p.following = 0, 0, 0
	p.forgetElements()
}

// advance moves each key on by one stage.
func (w *Worker) advance(keys []Key) {
	if !w.entered && !w.enter() {
		return
	}
	p, heap, n := &w.prefetcher, w.engine.heap, 0
	for i := p.aimed; i < len(keys); i++ {
		key := &keys[i]
		key.hint.Aim(w.engine.space, int(key.db), key.Hash)
		p.lines[n], p.shards[i] = key.hint.Ref, mem.Ref(keyspace.ShardOf(key.Hash))*shardBytes
		n++
	}
	for i := p.narrowed; i < p.aimed; i++ {
		key := &keys[i]
		if key.hint.Narrow(heap, key.Hash) {
			p.buckets[p.following], p.hashes[p.following] = key.hint.Ref, key.Hash
			p.following++
		}
		p.lines[n], p.lines[n+1] = key.hint.Ref, key.hint.Ref+recordReach
		n += 2
	}
	heap.Prefetch(p.lines[:n])
	p.narrowed, p.aimed = p.aimed, len(keys)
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
