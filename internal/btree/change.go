package btree

import "github.com/sorreldb/sorrel/internal/mem"

// Insert adds an entry at the cursor, which must be its place in the order.
func (c *Cursor) Insert(cache *mem.Cache, key uint64, entry mem.Ref) {
	if t := c.tree; t.count == 0 {
		t.root, t.levels = newNode(cache, 0), 1
		c.SeekRank(0)
	}
	for c.leaf().n == Fanout {
		rank := c.Rank()
		c.makeRoom(cache, 0)
		c.SeekRank(rank)
	}
	c.put(key, entry)
	c.recount(1)
}

// put adds a slot to a leaf that has room.
func (c *Cursor) put(key uint64, entry mem.Ref) {
	openSlots(c.heap, c.nodes[0], int(c.slots[0]), 1)
	c.leaf().keys[c.slots[0]] = key
	c.Replace(entry)
}

// Replace puts an entry in the place of the one that Find or SeekRank went to.
func (c *Cursor) Replace(entry mem.Ref) {
	c.leaf().entries[c.slots[0]].set(entry)
	c.relabel()
}

// relabel follows a change to the cursor's slot up the branches that repeat it.
func (c *Cursor) relabel() {
	for level := 1; level < c.tree.levels && c.slots[level-1] == 0; level++ {
		c.branch(level).label(c.heap, int(c.slots[level]))
	}
}

func (c *Cursor) recount(change int) {
	for level := 1; level < c.tree.levels; level++ {
		c.branch(level).counts[c.slots[level]] += change
	}
	c.tree.count += change
}

// Delete removes entries from the one that Find or SeekRank went to, at most limit and no further than the
// end of their leaf, and returns how many. It reads none of them.
func (c *Cursor) Delete(cache *mem.Cache, limit int) int {
	count := min(limit, int(c.leaf().n-c.slots[0]))
	closeSlots(c.heap, c.nodes[0], int(c.slots[0]), count)
	c.recount(-count)
	c.relabel()
	if c.leaf().n < minSlots {
		c.refill(cache)
	}
	return count
}

// Rekey gives a new key to the entry that Find went to. before orders it among others with that key.
func (c *Cursor) Rekey(cache *mem.Cache, key uint64, before Tiebreak) {
	leaf, i := c.leaf(), int(c.slots[0])
	entry := leaf.entries[i].get()
	switch {
	case !c.leafCovers(key):
		c.Delete(cache, 1)
		c.Seek(key, before)
		c.Insert(cache, key, entry)
	case (i == 0 || leaf.keys[i-1] < key) && (i+1 == int(leaf.n) || key < leaf.keys[i+1]):
		leaf.keys[i] = key
		c.relabel()
	default:
		closeSlots(c.heap, c.nodes[0], i, 1)
		c.relabel()
		c.slots[0] = uint8(leaf.countBefore(key, before))
		c.put(key, entry)
	}
}

// leafCovers reports whether an entry with this key surely belongs in the cursor's leaf.
func (c *Cursor) leafCovers(key uint64) bool {
	first := true
	for level := 1; level < c.tree.levels; level++ {
		b, i := c.branch(level), c.slots[level]
		if i+1 < b.n && key >= b.keys[i+1] {
			return false
		}
		first = first && i == 0
	}
	return first || key > c.leaf().keys[0]
}
