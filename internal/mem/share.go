package mem

import "sync/atomic"

// MinSharedBytes is the size from which a block has pages of its own, and so can be shared.
const MinSharedBytes = maxSlabBlock + 1

// Share adds a holder to a block of at least MinSharedBytes, which must not change while it has more than one.
// The block is freed once each of them has called Release or Cache.Free.
func (h *Heap) Share(block Ref) {
	h.check.shared(h, block)
	atomic.AddInt32(&h.pages[block>>pageShift].sharers, 1)
}

// Shared reports whether a block has another holder than the caller.
func (h *Heap) Shared(block Ref) bool {
	return atomic.LoadInt32(&h.pages[block>>pageShift].sharers) > 0
}

// Release is Cache.Free for a block of at least MinSharedBytes, which needs no cache.
func (h *Heap) Release(block Ref) {
	p := &h.pages[block>>pageShift]
	if h.check.unchanged(h, block); atomic.AddInt32(&p.sharers, -1) >= 0 {
		return
	}
	h.check.freed(h, block)
	pages := int(p.used)
	*p = page{}
	h.count(&h.used, -pages*pageBytes)
	h.runs.give(int(block>>pageShift), pages)
}
