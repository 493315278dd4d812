package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

const (
	// prefetchGroup is how many keys go through a stage together. Their misses are served while the next
	// group is parsed.
	prefetchGroup = 16
	// maxPrefetched limits the keys of one batch that are prefetched, so that the first stay in the cache.
	maxPrefetched = 256
	// recordReach is how far into a record a lookup of a short key and value reads.
	recordReach = 40
)

// prefetcher takes a batch's keys through two stages: load the bucket; then read it, and load the record.
type prefetcher struct {
	// The probes before aimed have been through the first stage, and those before narrowed through both. Of these,
	// the ones from followed on may have spilled into another bucket.
	count, aimed, narrowed, followed int
	// With a table for each slot, two stages come before: load the table's root, and then its directory.
	rooted, located  int
	bySlot           bool
	spilled, strings bool

	probes  [maxPrefetched]table.Probe
	shards  [maxPrefetched]mem.Ref // the offsets of their locks
	buckets [maxPrefetched]mem.Ref
	entries [maxPrefetched][2]mem.Ref

	elements      []expectedElement
	elementProbes []table.Probe
}

// Prepare fills in a key of a command that is about to run in a database. It may take the worker's share of the
// gate, but no lock.
func (w *Worker) Prepare(key *Key, db int, name []byte, write bool) {
	p, space := &w.prefetcher, w.engine.space
	hash := space.AddSlot(space.Scatter(name), name)
	key.Name, key.Hash, key.Write, key.probe = name, hash, write, 0
	if i := uint(p.count); i < maxPrefetched && (w.entered || w.tryEnter()) {
		p.probes[i].Table, p.probes[i].Hash = space.TableOf(db, hash), hash
		p.shards[i] = mem.Ref(keyspace.ShardOf(hash)) * shardBytes
		p.count++
		if key.probe = uint16(p.count); p.count%prefetchGroup == 0 {
			p.advance(w.engine.heap)
		}
	}
}

// Start begins a batch of transactions on prepared keys: it finishes prefetching them, and reads the clock.
func (w *Worker) Start() {
	p, heap := &w.prefetcher, w.engine.heap
	if p.count == 0 {
		return
	}
	for p.aimed < p.count {
		p.advance(heap)
	}
	mem.PrefetchToWrite(w.engine.shards[:], p.shards[:p.count])
	w.now, w.probed = w.engine.clock().UnixMilli(), true
	p.advance(heap)
	p.follow(heap)
	if p.count > 1 {
		p.prefetchLong(heap)
	}
	if len(p.elements) > 0 {
		w.prefetchElements()
	}
	p.reset()
}

// Warm brings keys of a database into the cache, for a transaction that runs alone and is about to use them.
func (tx *Tx) Warm(db int, names [][]byte) {
	p, space, heap := &tx.worker.prefetcher, tx.engine.space, tx.engine.heap
	for _, name := range names[:min(len(names), maxPrefetched)] {
		hash := space.Hash(name)
		p.probes[p.count].Table, p.probes[p.count].Hash = space.TableOf(db, hash), hash
		if p.count++; p.count%prefetchGroup == 0 {
			p.advance(heap)
		}
	}
	for p.narrowed < p.count {
		p.advance(heap)
	}
	p.reset()
}

func (p *prefetcher) reset() {
	p.count, p.rooted, p.located, p.aimed, p.narrowed, p.followed = 0, 0, 0, 0, 0, 0
	p.spilled, p.strings = false, false
}

// advance moves each probe on by one stage.
func (p *prefetcher) advance(heap *mem.Heap) {
	ready := p.count
	if p.bySlot {
		ready = p.approach(heap)
	}
	table.Aim(heap, p.probes[p.aimed:ready], p.buckets[:])
	heap.Prefetch(p.buckets[:ready-p.aimed])
	p.follow(heap)
	p.spilled = table.Narrow(heap, p.probes[p.narrowed:p.aimed], recordReach, p.entries[:])
	heap.PrefetchPairs(p.entries[:p.aimed-p.narrowed])
	p.narrowed, p.aimed = p.aimed, ready
}

func (p *prefetcher) follow(heap *mem.Heap) {
	if p.spilled {
		table.Follow(heap, p.probes[p.followed:p.narrowed], recordReach)
	}
	p.followed = p.narrowed
}

// approach moves probes through the stages before aiming, and returns how many are past those.
func (p *prefetcher) approach(heap *mem.Heap) (ready int) {
	table.Locate(heap, p.probes[p.located:p.rooted], p.buckets[:])
	lines := p.buckets[:p.rooted-p.located]
	for i := p.rooted; i < p.count; i++ {
		lines = append(lines, p.probes[i].Table)
	}
	heap.Prefetch(lines)
	ready, p.located, p.rooted = p.located, p.rooted, p.count
	return ready
}
