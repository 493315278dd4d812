package stream

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
)

// tree is the root of a B+ tree, in which no node is empty. The zero value is an empty tree.
//
// Its operations return the Ref of a slot, or 0, which is valid until the tree changes. There are no cursors: a walk
// seeks each key in turn, so it can change the tree as it goes.
type tree struct {
	root  mem.Ref
	count int
}

func (s Stream) find(t *tree, key ID) mem.Ref {
	if t.root == 0 {
		return 0
	}
	n := s.node(t.root)
	for n.branch {
		n = s.child(n, s.childFor(n, key))
	}
	if i := s.countUpTo(n, 0, key) - 1; i >= 0 && s.key(n.slot(i)) == key {
		return n.slot(i)
	}
	return 0
}

// floor returns the last slot whose key is at most key.
func (s Stream) floor(t *tree, key ID) mem.Ref {
	for next := t.root; next != 0; {
		n := s.node(next)
		for next = 0; n.branch; {
			i := s.childFor(n, key)
			if i > 0 {
				next = s.link(n.slot(i - 1)).block
			}
			n = s.child(n, i)
		}
		if i := s.countUpTo(n, 0, key); i > 0 {
			return n.slot(i - 1)
		}
	}
	return 0
}

// ceiling returns the first slot whose key is at least key.
func (s Stream) ceiling(t *tree, key ID) mem.Ref {
	for next := t.root; next != 0; {
		n := s.node(next)
		for next = 0; n.branch; {
			i := s.childFor(n, key)
			if i+1 < n.len() {
				next = s.link(n.slot(i + 1)).block
			}
			n = s.child(n, i)
		}
		i := s.countUpTo(n, 0, key)
		if i > 0 && s.key(n.slot(i-1)) == key {
			i--
		}
		if i < n.len() {
			return n.slot(i)
		}
	}
	return 0
}

// above returns the first slot whose key is greater than key.
func (s Stream) above(t *tree, key ID) mem.Ref {
	if next, ok := key.Next(); ok {
		return s.ceiling(t, next)
	}
	return 0
}

// slots yields the slots from a key on. The tree may change meanwhile.
func (s Stream) slots(t *tree, from ID) iter.Seq[mem.Ref] {
	return func(yield func(mem.Ref) bool) {
		for slot := s.ceiling(t, from); slot != 0; {
			key := s.key(slot)
			if !yield(slot) {
				return
			}
			slot = s.above(t, key)
		}
	}
}

// insert returns the slot of a key, and whether it had to be added. The rest of a new slot is unspecified.
func (s Stream) insert(t *tree, l layout, key ID) (slot mem.Ref, added bool) {
	if t.root == 0 {
		t.root = s.newNode(l, false, 1).ref
	}
	n := s.node(t.root)
	if n.len() == int(n.room) {
		n = s.growRoot(n)
		t.root = n.ref
	}
	// Splitting on the way down leaves room in each parent.
	for last := true; n.branch; {
		i := s.childFor(n, key)
		last = last && i == n.len()-1
		if child := s.child(n, i); child.len() == int(child.room) {
			s.split(n, i, last && s.key(child.slot(child.len()-1)).Less(key))
			i = s.childFor(n, key)
		}
		n = s.child(n, i)
	}
	i := s.countUpTo(n, 0, key)
	if i > 0 && s.key(n.slot(i-1)) == key {
		return n.slot(i - 1), false
	}
	t.count++
	return s.openSlot(n, i, key), true
}

// growRoot returns a root with room. A tree's only leaf starts small, since most trees stay so.
func (s Stream) growRoot(full node) node {
	const growth = 4
	if full.len() < full.maxSlots() {
		n := s.newNode(full.layout, false, min(growth*full.len(), full.maxSlots()))
		s.moveTail(n, full, 0)
		s.free(full.ref)
		return n
	}
	l := layout{slotBytes: linkBytes, linked: true}
	n := s.newNode(l, true, l.maxSlots())
	s.link(s.openSlot(n, 0, ID{})).block = full.ref
	return n
}

// split divides a full child. One that is being appended to stays nearly full.
func (s Stream) split(parent node, i int, appending bool) {
	left := s.child(parent, i)
	right, keep := s.newNode(left.layout, left.branch, left.len()), left.len()/2
	if appending {
		keep = left.len() - 1
	}
	s.moveTail(right, left, keep)
	s.link(s.openSlot(parent, i+1, s.key(right.slot(0)))).block = right.ref
}

// remove takes a key's slot out, if there is one. A block that it links to is left to the caller.
func (s Stream) remove(t *tree, key ID) {
	if t.root == 0 || !s.removeUnder(s.node(t.root), key) {
		return
	}
	t.count--
	for n := s.node(t.root); n.branch && n.len() == 1; n = s.node(t.root) {
		t.root = s.child(n, 0).ref
		s.free(n.ref)
	}
	if t.count == 0 {
		s.free(t.root)
		t.root = 0
	}
}

func (s Stream) removeUnder(n node, key ID) bool {
	if !n.branch {
		i := s.countUpTo(n, 0, key) - 1
		if i < 0 || s.key(n.slot(i)) != key {
			return false
		}
		s.closeSlot(n, i)
		return true
	}
	i := s.childFor(n, key)
	child := s.child(n, i)
	if !s.removeUnder(child, key) {
		return false
	}
	if child.len() == 0 {
		s.free(child.ref)
		s.closeSlot(n, i)
	} else if child.len() <= int(child.room)/4 && !s.merge(n, i-1) {
		s.merge(n, i)
	}
	return true
}

// merge joins children i and i+1, if there are such and the result has room to spare.
func (s Stream) merge(parent node, i int) bool {
	if i < 0 || i+1 >= parent.len() {
		return false
	}
	left, right := s.child(parent, i), s.child(parent, i+1)
	if left.len()+right.len() > int(left.room)*3/4 {
		return false
	}
	if right.branch {
		s.link(right.slot(0)).key = s.key(parent.slot(i + 1))
	}
	s.moveToFront(left)
	s.moveTail(left, right, 0)
	s.free(right.ref)
	s.closeSlot(parent, i+1)
	return true
}
