package btree

import "github.com/sorreldb/sorrel/internal/mem"

// Bytes estimates the memory that the tree takes, without its entries.
func (t *Tree) Bytes() int {
	const typicalSlots = Fanout * 85 / 100
	leaves := (t.count + typicalSlots - 1) / typicalSlots
	return leaves*leafBytes + (leaves+typicalSlots-2)/typicalSlots*branchBytes
}

// Free releases the nodes, but not the entries, and leaves the tree empty.
func (t *Tree) Free(c *mem.Cache) {
	if t.count > 0 {
		freeNode(c, t.root, t.levels-1)
	}
	*t = Tree{}
}

func freeNode(c *mem.Cache, r mem.Ref, level int) {
	if level > 0 {
		b := branchAt(c.Heap, r)
		for _, child := range b.children[:b.n] {
			freeNode(c, child, level-1)
		}
	}
	c.Free(r)
}

// Compact moves the nodes around a rank out of slabs that are being emptied: one lowest branch, its leaves and
// the path to it. It returns the rank to go on from, or 0 after the last.
func (t *Tree) Compact(c *mem.Cache, rank int) int {
	if rank >= t.count {
		return 0
	}
	t.root = c.Compact(t.root)
	if t.levels == 1 {
		return 0
	}
	b, within := branchAt(c.Heap, t.root), rank
	for b.level > 1 {
		var i int
		i, within = b.childAt(within)
		b.children[i] = c.Compact(b.children[i])
		b = branchAt(c.Heap, b.children[i])
	}
	for i, leaf := range b.children[:b.n] {
		b.children[i] = c.Compact(leaf)
	}
	return (rank - within + sum(b.counts[:b.n])) % t.count
}
