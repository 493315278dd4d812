package mem

const pagesPerPause = 64

// Trim gives the system the pages that have been free since the last call. It makes slow system calls,
// so it belongs in the background, on one goroutine, and calls pause now and then.
func (h *Heap) Trim(pause func()) {
	a := &h.runs
	a.mu.Lock()
	defer a.mu.Unlock()
	// The lowest pages are reused first, so they are the ones to keep.
	for end := len(a.taken) * 64; end > 0 && a.retainsTooMuch(); end -= chunkPages {
		a.trim(end-chunkPages, end, pause)
	}
	copy(a.stale, a.dirty)
}

// TrimAll is Trim that does not wait to see whether free pages are used again.
func (h *Heap) TrimAll(pause func()) {
	h.runs.mu.Lock()
	copy(h.runs.stale, h.runs.dirty)
	h.runs.mu.Unlock()
	h.Trim(pause)
}

func (a *runAllocator) retainsTooMuch() bool {
	return a.dirtyPages > max(minRetainedPages, a.takenPages/256)
}

// trim drops a.mu around each system call.
func (a *runAllocator) trim(first, end int, pause func()) {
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
		if a.released += n; a.released >= pagesPerPause {
			a.released = 0
			pause()
		}
		a.mu.Lock()
		setBits(a.taken, first, n, false)
		a.lowestFree = min(a.lowestFree, first)
	}
}
