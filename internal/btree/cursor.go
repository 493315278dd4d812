package btree

import "github.com/sorreldb/sorrel/internal/mem"

const (
	// RootBytes is the size of a Tree.
	RootBytes = 24
	// maxLevels is enough for more entries than a heap can hold.
	maxLevels = 10
)

// Tree is the root of a tree. It holds no Go pointers, so it can live off-heap. The zero value is an empty tree.
type Tree struct {
	root   mem.Ref
	count  int
	levels int
}

// Len returns the number of entries.
func (t *Tree) Len() int { return t.count }

// Tiebreak reports whether an entry with the key being sought comes before the place being sought.
// Nil stands for one that is always false.
type Tiebreak func(entry mem.Ref) bool

// Cursor is a place in a tree: just before an entry, or at the end. Any change to the tree makes it invalid.
type Cursor struct {
	tree  *Tree
	heap  *mem.Heap
	nodes [maxLevels]mem.Ref // by level
	slots [maxLevels]uint8
}

// Cursor returns a cursor that is nowhere yet.
func (t *Tree) Cursor(h *mem.Heap) Cursor { return Cursor{tree: t, heap: h} }

func (c *Cursor) leaf() *node              { return nodeAt(c.heap, c.nodes[0]) }
func (c *Cursor) branch(level int) *branch { return branchAt(c.heap, c.nodes[level]) }

// descend finds the leaf of the last entry before a place, or else the first leaf.
func (c *Cursor) descend(key uint64, before Tiebreak) *node {
	r := c.tree.root
	for level := c.tree.levels - 1; level > 0; level-- {
		b := branchAt(c.heap, r)
		i := max(b.countBefore(key, before)-1, 0)
		c.nodes[level], c.slots[level], r = r, uint8(i), b.children[i]
		prefetch(c.heap, r, level-1)
	}
	c.nodes[0] = r
	return c.leaf()
}

// Seek goes past every smaller key, and past those entries with an equal key that before accepts.
func (c *Cursor) Seek(key uint64, before Tiebreak) {
	if c.tree.count > 0 {
		c.slots[0] = uint8(c.descend(key, before).countBefore(key, before))
	}
}

// Find goes to an entry that is present, without reading it. before reports whether another comes before it.
func (c *Cursor) Find(key uint64, entry mem.Ref, before Tiebreak) {
	leaf := c.descend(key, func(other mem.Ref) bool { return other == entry || before(other) })
	for i := leaf.countBelow(key); i < int(leaf.n); i++ {
		if leaf.entries[i].get() == entry {
			c.slots[0] = uint8(i)
			return
		}
	}
	panic("btree: entry is not in the tree")
}

// SeekRank goes past a number of entries, up to all of them.
func (c *Cursor) SeekRank(rank int) {
	r := c.tree.root
	for level := c.tree.levels - 1; level > 0; level-- {
		b := branchAt(c.heap, r)
		var i int
		i, rank = b.childAt(rank)
		c.nodes[level], c.slots[level], r = r, uint8(i), b.children[i]
		prefetch(c.heap, r, level-1)
	}
	c.nodes[0], c.slots[0] = r, uint8(rank)
}

// SeekEnd goes past every entry.
func (c *Cursor) SeekEnd() { c.follow(func(n *node) int { return int(n.n) }) }

// SeekEntry goes past the entries that before accepts, whatever their keys. They should be the first ones.
func (c *Cursor) SeekEntry(before Tiebreak) {
	c.follow(func(n *node) int { return n.searchEntries(0, before) })
}

// SeekEntryAhead is SeekEntry for a place that is not behind the cursor, in a tree that is not empty. One in the cursor's
// own leaf needs no search from the root.
func (c *Cursor) SeekEntryAhead(before Tiebreak) {
	if leaf := c.leaf(); !before(leaf.entries[leaf.n-1].get()) {
		c.slots[0] = uint8(leaf.searchEntries(int(c.slots[0]), before))
	} else {
		c.SeekEntry(before)
	}
}

// follow goes to a place, given how many slots of each node come before it.
func (c *Cursor) follow(countBefore func(*node) int) {
	if c.tree.count == 0 {
		return
	}
	r := c.tree.root
	for level := c.tree.levels - 1; level > 0; level-- {
		b := branchAt(c.heap, r)
		i := max(countBefore(&b.node)-1, 0)
		c.nodes[level], c.slots[level], r = r, uint8(i), b.children[i]
	}
	c.nodes[0], c.slots[0] = r, uint8(countBefore(nodeAt(c.heap, r)))
}

// Rank returns the number of entries before the cursor.
func (c *Cursor) Rank() int {
	rank := int(c.slots[0])
	for level := 1; level < c.tree.levels; level++ {
		rank += sum(c.branch(level).counts[:c.slots[level]])
	}
	return rank
}

// Next passes some of the following entries, at least one and at most limit, and appends them to dst.
// There must be such an entry. It takes at most Fanout.
func (c *Cursor) Next(dst []mem.Ref, limit int) []mem.Ref {
	if c.slots[0] == c.leaf().n {
		c.SeekRank(c.Rank())
	}
	leaf, i := c.leaf(), int(c.slots[0])
	for end := min(int(leaf.n), i+limit); i < end; i++ {
		dst = append(dst, leaf.entries[i].get())
	}
	c.slots[0] = uint8(i)
	return dst
}

// Previous is Next in the other direction.
func (c *Cursor) Previous(dst []mem.Ref, limit int) []mem.Ref {
	if c.slots[0] == 0 {
		c.SeekRank(c.Rank() - 1)
		c.slots[0]++
	}
	leaf, i := c.leaf(), int(c.slots[0])
	for end := max(0, i-limit); i > end; i-- {
		dst = append(dst, leaf.entries[i-1].get())
	}
	c.slots[0] = uint8(i)
	return dst
}
