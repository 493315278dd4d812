package mem

import "sync/atomic"

const (
	// MinLoanBytes is the size from which a block has pages of its own, and so can be lent.
	MinLoanBytes = maxSlabBlock + 1

	// orphaned is added to page.loans when the block's owner frees it.
	orphaned = 1 << 30
)

// Lend keeps a block of at least MinLoanBytes valid until GiveBack, even if its owner frees it. It must not change meanwhile.
func (h *Heap) Lend(block Ref) {
	h.check.lent(h, block)
	atomic.AddInt32(&h.pages[block>>pageShift].loans, 1)
}

// Lent reports whether a block has a borrower.
func (h *Heap) Lent(block Ref) bool { return atomic.LoadInt32(&h.pages[block>>pageShift].loans) > 0 }

// GiveBack ends a loan.
func (h *Heap) GiveBack(block Ref) { h.letGo(block, -1) }

// OrphanedBytes is the size of the blocks that have been freed, but are still lent.
func (h *Heap) OrphanedBytes() int { return int(h.orphans.Load()) }

func (h *Heap) freeLarge(block Ref) {
	bytes := h.BlockBytes(block)
	h.count(&h.used, -bytes)
	h.orphans.Add(int64(bytes))
	h.letGo(block, orphaned)
}

// letGo changes a large block's loans. Whoever is the last to hold it returns its pages.
func (h *Heap) letGo(block Ref, change int32) {
	p := &h.pages[block>>pageShift]
	if h.check.unchanged(h, block); atomic.AddInt32(&p.loans, change) != orphaned {
		return
	}
	h.check.freed(h, block)
	pages := int(p.used)
	*p = page{}
	h.orphans.Add(-int64(pages * pageBytes))
	h.runs.give(int(block>>pageShift), pages)
}
