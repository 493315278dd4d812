package table

import (
	"cmp"
	"math/rand/v2"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Loads, in entries per hundred buckets.
const (
	maxLoad     = 900
	rebuiltLoad = 760
	minLoad     = 400
)

// Entries per segment.
const (
	splitAbove = 320 // on average
	mergeBelow = 100 // on average
	maxMerged  = 512
	// Entries are spread evenly unless they are deleted or added in scan order. Then one segment can
	// pass this size, and the table splits its way to it whatever the average.
	oversized = 1024
)

const (
	stepsPerCall = 4 // splits or merges
	// A rebuild reads this many buckets' entries at a time, so that their cache misses overlap.
	rebuildStride = 16
	// nameReach is how far into an entry a short name ends, which is often in the next cache line.
	nameReach = 24
)

func (s *segment) full() bool { return uint64(s.count)*100 >= uint64(s.width)*maxLoad }
func (s *segment) sparse() bool {
	return s.count == 0 || s.width > 2 && uint64(s.count)*100 < uint64(s.width)*minLoad
}

func (t *Table) create(c *mem.Cache) {
	*t = Table{directory: c.Alloc(2 * segmentBytes), salt: cmp.Or(t.salt, rand.Uint64()|1), due: Never, n: 1, version: t.version}
	*t.node(c.Heap, 1) = segment{due: Never}
}

// open gives a node fresh buckets with room for count entries and some more.
func (t *Table) open(c *mem.Cache, node, count uint32) {
	s := t.node(c.Heap, node)
	*s = segment{due: Never}
	size := mem.Fit((int(count)*100/rebuiltLoad + 1) * bucketBytes)
	s.buckets, s.width = c.Alloc(size), uint32(size/bucketBytes)
	clear(c.Bytes(s.buckets, size))
	if t.n == 1 || s.width > t.widest {
		t.widest = s.width
	}
}

func (t *Table) closeIfEmpty(c *mem.Cache, node uint32) {
	if s := t.node(c.Heap, node); s.count == 0 && s.buckets != 0 {
		c.Free(s.buckets)
		*s = segment{due: Never}
	}
}

// resize rebuilds one segment at the width that suits its count.
func (t *Table) resize(c *mem.Cache, owner Owner, node uint32) {
	old := *t.node(c.Heap, node)
	if old.count == 0 && old.buckets != 0 {
		t.closeIfEmpty(c, node)
		return
	}
	t.open(c, node, old.count)
	t.refill(c, owner, old)
	if old.count > oversized {
		t.splitUntil = max(t.splitUntil, node+1)
	}
}

// refill stores the entries of a segment that has left the directory, and frees its buckets.
func (t *Table) refill(c *mem.Cache, owner Owner, old segment) {
	var batch [rebuildStride * bucketSlots]mem.Ref
	var hashes [len(batch)]uint64
	for from := uint32(0); from < old.width; from += rebuildStride {
		entries := old.prefetched(c.Heap, from, batch[:0])
		for i, entry := range entries {
			hashes[i] = owner.Hash(entry)
		}
		for i, entry := range entries {
			hash, due := hashes[i], int64(Never)
			if old.due != Never {
				due = owner.Due(entry)
			}
			node, rest := locate(t.n, hash*t.salt)
			s := t.node(c.Heap, node)
			if s.full() {
				t.resize(c, owner, node)
			}
			t.store(c.Heap, s, rest, hash, entry, due)
		}
	}
	if old.buckets != 0 {
		c.Free(old.buckets)
	}
}

func (t *Table) splitIfCrowded(c *mem.Cache, owner Owner) {
	for step := 0; step < stepsPerCall && depthOf(t.n) < maxDepth &&
		(int64(t.count) > int64(t.n)*splitAbove || t.n < t.splitUntil); step++ {
		t.fitDirectory(c, t.n+1)
		left, old := 2*t.n, *t.node(c.Heap, t.n)
		t.n++
		t.open(c, left, old.count/2)
		t.open(c, left+1, old.count/2)
		t.refill(c, owner, old)
		t.closeIfEmpty(c, left)
		t.closeIfEmpty(c, left+1)
	}
	if t.n >= t.splitUntil {
		t.splitUntil = 0
	}
}

func (t *Table) mergeIfSparse(c *mem.Cache, owner Owner) {
	for step := 0; step < stepsPerCall && t.n > 1 && int64(t.count) < int64(t.n)*mergeBelow && t.splitUntil == 0; step++ {
		left, right := *t.node(c.Heap, 2*t.n-2), *t.node(c.Heap, 2*t.n-1)
		if left.count+right.count > maxMerged {
			return
		}
		t.n--
		t.open(c, t.n, left.count+right.count)
		t.refill(c, owner, left)
		t.refill(c, owner, right)
		t.closeIfEmpty(c, t.n)
		t.fitDirectory(c, t.n)
	}
}

// fitDirectory makes the directory large enough for n live nodes, and not much larger.
func (t *Table) fitDirectory(c *mem.Cache, n uint32) {
	need, have := 2*int(n)*segmentBytes, c.BlockBytes(t.directory)
	if need <= have && have <= 4*need {
		return
	}
	old := t.directory
	t.directory = c.Alloc(need + need/2)
	live := int(t.n) * segmentBytes
	copy(c.Bytes(t.directory+mem.Ref(live), live), c.Bytes(old+mem.Ref(live), live))
	c.Free(old)
}
