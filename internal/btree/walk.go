package btree

import "github.com/sorreldb/sorrel/internal/mem"

// Walk passes visit each following key and its entry, which it does not read, until visit returns false.
func (c *Cursor) Walk(visit func(key uint64, entry mem.Ref) bool) {
	for more := c.tree.count > 0; more; more = c.nextLeaf() {
		leaf := c.leaf()
		for i := c.slots[0]; i < leaf.n; i++ {
			if !visit(leaf.keys[i], leaf.entries[i].get()) {
				return
			}
		}
	}
}

// nextLeaf goes to the start of the following leaf, or returns false.
func (c *Cursor) nextLeaf() bool {
	level := 1
	for level < c.tree.levels && c.slots[level]+1 == c.branch(level).n {
		level++
	}
	if level >= c.tree.levels {
		return false
	}
	for c.slots[level]++; level > 0; level-- {
		c.nodes[level-1], c.slots[level-1] = c.branch(level).children[c.slots[level]], 0
	}
	prefetch(c.heap, c.nodes[0], 0)
	return true
}
