package btree

import (
	"encoding/binary"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	// Fanout is the most slots that a node has.
	Fanout   = 39
	minSlots = Fanout / 2

	lineBytes   = 64
	leafBytes   = 8 * lineBytes
	branchBytes = 18 * lineBytes
)

// node is a leaf, or the start of a branch.
type node struct {
	keys    [Fanout]uint64
	entries [Fanout]shortRef
	n       uint8
	level   uint8 // 0 for a leaf
}

type branch struct {
	node
	counts   [Fanout]int
	children [Fanout]mem.Ref
}

type shortRef [mem.RefBits / 8]byte

func (s *shortRef) get() mem.Ref {
	return mem.Ref(binary.LittleEndian.Uint32(s[:])) | mem.Ref(s[4])<<32
}

func (s *shortRef) set(r mem.Ref) {
	binary.LittleEndian.PutUint32(s[:], uint32(r))
	s[4] = byte(r >> 32)
}

func nodeAt(h *mem.Heap, r mem.Ref) *node     { return mem.At[node](h, r) }
func branchAt(h *mem.Heap, r mem.Ref) *branch { return mem.At[branch](h, r) }

func nodeBytes(level int) int {
	if level == 0 {
		return leafBytes
	}
	return branchBytes
}

func newNode(c *mem.Cache, level int) mem.Ref {
	r := c.Alloc(nodeBytes(level))
	n := nodeAt(c.Heap, r)
	n.n, n.level = 0, uint8(level)
	return r
}

// prefetch overlaps the cache misses of a node. Those above the lowest branches are few enough to stay cached.
func prefetch(h *mem.Heap, r mem.Ref, level int) {
	if level > 1 {
		return
	}
	var room [branchBytes / lineBytes]mem.Ref
	lines := room[:nodeBytes(level)/lineBytes]
	for i := range lines {
		lines[i] = r + mem.Ref(i*lineBytes)
	}
	h.Prefetch(lines)
}

// countBelow returns how many slots have a smaller key. It has no branch that depends on the keys.
func (n *node) countBelow(key uint64) int {
	first := 0
	for size := int(n.n); size > 1; size -= size >> 1 {
		_, less := bits.Sub64(n.keys[first+size>>1-1], key, 0)
		first += size >> 1 & -int(less)
	}
	_, less := bits.Sub64(n.keys[first], key, 0)
	return first + int(less)
}

// countBefore returns how many slots come before a place.
func (n *node) countBefore(key uint64, before Tiebreak) int {
	low, high := n.countBelow(key), int(n.n)
	if before == nil || low == high || n.keys[low] != key {
		return low
	}
	for low < high {
		if mid := (low + high) >> 1; n.keys[mid] == key && before(n.entries[mid].get()) {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// searchEntries returns the first slot from low on whose entry before does not accept, or else the number of slots.
func (n *node) searchEntries(low int, before Tiebreak) int {
	for high := int(n.n); low < high; {
		if mid := (low + high) >> 1; before(n.entries[mid].get()) {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// childAt returns the child that holds a rank, and the rank within that child.
func (b *branch) childAt(rank int) (i, within int) {
	for last := int(b.n) - 1; i < last && rank >= b.counts[i]; i++ {
		rank -= b.counts[i]
	}
	return i, rank
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// copySlots copies count slots, and their children if the nodes are branches. The nodes may be the same.
func copySlots(h *mem.Heap, dst mem.Ref, to int, src mem.Ref, from, count int) {
	d, s := nodeAt(h, dst), nodeAt(h, src)
	copy(d.keys[to:], s.keys[from:from+count])
	copy(d.entries[to:], s.entries[from:from+count])
	if s.level > 0 {
		d, s := branchAt(h, dst), branchAt(h, src)
		copy(d.counts[to:], s.counts[from:from+count])
		copy(d.children[to:], s.children[from:from+count])
	}
}

// openSlots makes room for count slots at i.
func openSlots(h *mem.Heap, r mem.Ref, i, count int) {
	n := nodeAt(h, r)
	copySlots(h, r, i+count, r, i, int(n.n)-i)
	n.n += uint8(count)
}

// closeSlots removes count slots at i.
func closeSlots(h *mem.Heap, r mem.Ref, i, count int) {
	n := nodeAt(h, r)
	n.n -= uint8(count)
	copySlots(h, r, i, r, i+count, int(n.n)-i)
}

// moveSlots takes count slots out of one node and inserts them in another.
func moveSlots(h *mem.Heap, dst mem.Ref, to int, src mem.Ref, from, count int) {
	openSlots(h, dst, to, count)
	copySlots(h, dst, to, src, from, count)
	closeSlots(h, src, from, count)
}
