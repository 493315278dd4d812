package keyspace

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// Lend keeps the bytes of a string of at least mem.MinLoanBytes valid until giveBack is called, whatever becomes of
// the record. Any goroutine may call that, once.
func (r Record) Lend() (giveBack func()) {
	block, _ := r.outsideBlock()
	r.heap.Lend(block)
	return func() { r.heap.GiveBack(block) }
}

// Lent reports whether the body must not be changed in place.
func (r Record) Lent() bool {
	block, _ := r.outsideBlock()
	return block != 0 && r.heap.Lent(block)
}

// CopyOfBody returns a block for ReplaceBody.
func (r Record) CopyOfBody(c *mem.Cache) mem.Ref {
	block, n := r.outsideBlock()
	twin := c.Alloc(c.BlockBytes(block))
	piecewise.Copy(c.Bytes(twin, n), c.Bytes(block, n))
	return twin
}

// ReplaceBody leaves a lent body to its borrowers.
func (r Record) ReplaceBody(c *mem.Cache, twin mem.Ref) {
	block, n := r.outsideBlock()
	r.setOutsideBlock(twin, n)
	c.Free(block)
}
