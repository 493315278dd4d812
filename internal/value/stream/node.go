package stream

import "github.com/sorreldb/sorrel/internal/mem"

const (
	nodeHeaderBytes = 8
	maxNodeBytes    = 1024
	idBytes         = 16
	linkBytes       = idBytes + 8
)

// layout describes the slots of a node. Each starts with its key.
type layout struct {
	slotBytes uint8
	// linked means that a slot is a link, and owns the block that it refers to.
	linked bool
	// trees is how many trees such a block starts with.
	trees uint8
}

// link is a slot that refers to a block. In a branch that is a child, none of whose keys is below the link's.
// The key of a branch's first link is not relied on.
type link struct {
	key   ID
	block mem.Ref
}

// nodeHeader is followed by room for slots, of which those from first up to end are in use. Taking one from either
// end therefore moves no other.
type nodeHeader struct {
	layout
	branch           bool
	first, end, room uint8
}

// node is a handle on a node of a tree.
type node struct {
	*nodeHeader
	ref mem.Ref
}

func (l layout) maxSlots() int { return (maxNodeBytes - nodeHeaderBytes) / int(l.slotBytes) }

func (s Stream) node(ref mem.Ref) node { return node{mem.At[nodeHeader](s.env.Heap, ref), ref} }

func (s Stream) newNode(l layout, branch bool, slots int) node {
	n := s.node(s.alloc(nodeHeaderBytes + slots*int(l.slotBytes)))
	*n.nodeHeader = nodeHeader{layout: l, branch: branch, room: uint8(slots)}
	return n
}

func (n node) len() int { return int(n.end - n.first) }

func (n node) slot(i int) mem.Ref {
	return n.ref + mem.Ref(nodeHeaderBytes+(int(n.first)+i)*int(n.slotBytes))
}

func (s Stream) key(slot mem.Ref) ID      { return *mem.At[ID](s.env.Heap, slot) }
func (s Stream) link(slot mem.Ref) *link  { return mem.At[link](s.env.Heap, slot) }
func (s Stream) child(n node, i int) node { return s.node(s.link(n.slot(i)).block) }

// countUpTo returns how many of a node's keys, from slot low on, are at most key, plus low. It tries the ends first.
func (s Stream) countUpTo(n node, low int, key ID) int {
	high := n.len()
	if low == high || !key.Less(s.key(n.slot(high-1))) {
		return high
	}
	for quick := low + 2; low < quick; low++ {
		if key.Less(s.key(n.slot(low))) {
			return low
		}
	}
	for high--; low < high; {
		if mid := (low + high) / 2; key.Less(s.key(n.slot(mid))) {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}

// childFor returns the child of a branch that a key belongs under.
func (s Stream) childFor(n node, key ID) int { return s.countUpTo(n, 1, key) - 1 }

func (s Stream) copySlots(to mem.Ref, from node, i, count int) {
	if size := count * int(from.slotBytes); size > 0 {
		copy(s.env.Bytes(to, size), s.env.Bytes(from.slot(i), size))
	}
}

// moveToFront puts all of a node's spare room at its end.
func (s Stream) moveToFront(n node) {
	s.copySlots(n.ref+nodeHeaderBytes, n, 0, n.len())
	n.first, n.end = 0, n.end-n.first
}

// moveTail appends the slots of one node, from i on, to another.
func (s Stream) moveTail(to, from node, i int) {
	count := from.len() - i
	s.copySlots(to.slot(to.len()), from, i, count)
	to.end += uint8(count)
	from.end -= uint8(count)
}

// openSlot adds a slot with a key to a node that is not full.
func (s Stream) openSlot(n node, i int, key ID) mem.Ref {
	if n.end == n.room {
		s.moveToFront(n)
	}
	s.copySlots(n.slot(i+1), n, i, n.len()-i)
	n.end++
	*mem.At[ID](s.env.Heap, n.slot(i)) = key
	return n.slot(i)
}

func (s Stream) closeSlot(n node, i int) {
	if i < n.len()/2 {
		s.copySlots(n.slot(1), n, 0, i)
		n.first++
	} else {
		s.copySlots(n.slot(i), n, i+1, n.len()-i-1)
		n.end--
	}
}
