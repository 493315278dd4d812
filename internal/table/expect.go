package table

import "github.com/sorreldb/sorrel/internal/mem"

// A table believes in a total once it holds this share of it, so a false one cannot take much memory.
const trustedShare = 16

// Expect is Reserve for a total that may be false. Call it every so often while the table is being filled.
func (t *Table) Expect(c *mem.Cache, owner Owner, total int) {
	if int(t.count)*trustedShare >= total {
		t.Reserve(c, owner, total)
	}
}

// Reserve rebuilds a table that is being filled, and is not empty, at the size for a total, unless it is near that.
// It does so in one step, so it is not for a table that a loop may be waiting for.
func (t *Table) Reserve(c *mem.Cache, owner Owner, total int) {
	if 2*int(t.count) > total {
		return
	}
	n := uint32((total + splitAbove - 1) / splitAbove)
	if t.n > n || t.n == n && (n > 1 || int(t.widest)*maxLoad >= total*100) || depthOf(n) >= maxDepth {
		return
	}
	old := *t
	t.directory, t.n, t.splitUntil, t.widest, t.sweepAt = c.Alloc(2*int(n)*segmentBytes), n, 0, 0, 0
	for node := n; node < 2*n; node++ {
		share := total >> depthOf(node)
		t.open(c, node, uint32(share-share/16)) // which leaves it about as full as growing would
	}
	for node := old.n; node < 2*old.n; node++ {
		t.refill(c, owner, *old.node(c.Heap, node))
	}
	c.Free(old.directory)
	t.changed()
}
