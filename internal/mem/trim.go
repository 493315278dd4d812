package mem

// Trim gives the system the pages that have been free since the last call. It makes slow system calls,
// so it belongs in the background, on one goroutine.
func (h *Heap) Trim() {
	a := &h.runs
	a.mu.Lock()
	defer a.mu.Unlock()
	// The lowest pages are reused first, so they are the ones to keep.
	for end := len(a.taken) * 64; end > 0 && a.retainsTooMuch(); end -= chunkPages {
		a.trim(end-chunkPages, end)
	}
	copy(a.stale, a.dirty)
}

// TrimAll is Trim that does not wait to see whether free pages are used again.
func (h *Heap) TrimAll() {
	h.runs.mu.Lock()
	copy(h.runs.stale, h.runs.dirty)
	h.runs.mu.Unlock()
	h.Trim()
}

func (a *runAllocator) retainsTooMuch() bool {
	return a.dirtyPages > max(minRetainedPages, a.takenPages/256)
}

// trim drops a.mu around each system call.
func (a *runAllocator) trim(first, end int) {
	for a.retainsTooMuch() {
		if first = nextBit(a.stale, first, end, true); first == end {
			return
		}
		n := nextBit(a.stale, first, end, false) - first
		setBits(a.stale, first, n, false)
		a.dirtyPages -= setBits(a.dirty, first, n, false)
		setBits(a.taken, first, n, true) // so that no one takes the run while it is being released
		a.mu.Unlock()
		release(a.heap.arena[first*pageBytes : (first+n)*pageBytes])
		a.heap.count(&a.heap.held, -n*pageBytes)
		a.mu.Lock()
		setBits(a.taken, first, n, false)
		a.lowestFree = min(a.lowestFree, first)
	}
}
