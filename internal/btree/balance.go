package btree

import "github.com/sorreldb/sorrel/internal/mem"

// makeRoom takes one step towards freeing a slot in the cursor's full node at a level.
func (c *Cursor) makeRoom(cache *mem.Cache, level int) {
	if level+1 == c.tree.levels {
		c.tree.addLevel(cache)
		return
	}
	parent, i := c.branch(level+1), int(c.slots[level+1])
	// Sharing must leave room on both sides, since the new slot may fall on either.
	if left, slots := parent.lightestPair(c.heap, i); slots <= 2*Fanout-2 {
		parent.share(c.heap, left, slots/2)
		return
	}
	// Failing that, a neighbour may pass some of its own slots on.
	for _, left := range [...]int{i - 2, i + 1} {
		if left >= 0 && left+1 < int(parent.n) {
			if slots := parent.slotsOf(c.heap, left) + parent.slotsOf(c.heap, left+1); slots <= 2*Fanout-6 {
				parent.share(c.heap, left, slots/2)
				return
			}
		}
	}
	if parent.n == Fanout {
		c.makeRoom(cache, level+1)
		return
	}
	openSlots(c.heap, c.nodes[level+1], i+1, 1)
	parent.children[i+1], parent.counts[i+1] = newNode(cache, level), 0
	parent.share(c.heap, i, Fanout-minSlots)
}

func (t *Tree) addLevel(cache *mem.Cache) {
	root := newNode(cache, t.levels)
	b := branchAt(cache.Heap, root)
	b.n, b.children[0], b.counts[0] = 1, t.root, t.count
	b.label(cache.Heap, 0)
	t.root = root
	t.levels++
}

// refill brings the nodes of the cursor's path back to half full. The leaf may be empty.
func (c *Cursor) refill(cache *mem.Cache) {
	t := c.tree
	for level := 1; level < t.levels; level++ {
		parent, i := c.branch(level), int(c.slots[level])
		if nodeAt(c.heap, c.nodes[level-1]).n >= minSlots {
			parent.label(c.heap, i)
			continue
		}
		left, slots := parent.lightestPair(c.heap, i)
		if slots > Fanout {
			parent.share(c.heap, left, slots/2)
			continue
		}
		parent.share(c.heap, left, slots)
		cache.Free(parent.children[left+1])
		closeSlots(c.heap, c.nodes[level], left+1, 1)
	}
	switch root := t.root; {
	case t.count == 0:
		*t = Tree{}
		cache.Free(root)
	case t.levels > 1 && nodeAt(c.heap, root).n == 1:
		t.root = branchAt(c.heap, root).children[0]
		t.levels--
		cache.Free(root)
	}
}

// label makes slot i repeat the first slot of its child.
func (b *branch) label(h *mem.Heap, i int) {
	child := nodeAt(h, b.children[i])
	b.keys[i], b.entries[i] = child.keys[0], child.entries[0]
}

func (b *branch) slotsOf(h *mem.Heap, i int) int {
	if b.level == 1 {
		return b.counts[i] // which saves a cache miss
	}
	return int(nodeAt(h, b.children[i]).n)
}

// lightestPair pairs child i with the emptier of its neighbours, and returns the left one of the two and
// their total slots. An only child counts as having a full neighbour.
func (b *branch) lightestPair(h *mem.Heap, i int) (left, slots int) {
	left, slots = i, Fanout
	if i+1 < int(b.n) {
		slots = b.slotsOf(h, i+1)
	}
	if i > 0 && b.slotsOf(h, i-1) <= slots {
		left, slots = i-1, b.slotsOf(h, i-1)
	}
	return left, slots + b.slotsOf(h, i)
}

// share moves slots between children i and i+1 so that the first has this many.
func (b *branch) share(h *mem.Heap, i, slots int) {
	left, right := b.children[i], b.children[i+1]
	prefetch(h, left, int(b.level)-1)
	prefetch(h, right, int(b.level)-1)
	if had := int(nodeAt(h, left).n); had < slots {
		moveSlots(h, left, had, right, 0, slots-had)
	} else {
		moveSlots(h, right, 0, left, slots, had-slots)
	}
	count := slots
	if b.level > 1 {
		count = sum(branchAt(h, left).counts[:slots])
	}
	b.counts[i], b.counts[i+1] = count, b.counts[i]+b.counts[i+1]-count
	b.label(h, i)
	b.label(h, i+1)
}
