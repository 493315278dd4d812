package mem

// Trim gives the system the pages that have been free since the last call. It makes slow system calls,
// so it belongs in the background, on one goroutine.
func (h *Heap) Trim() {
	a := &h.runs
	a.mu.Lock()
	defer a.mu.Unlock()
	for chunk := len(a.smallPages) - 1; chunk >= 0; chunk-- {
		a.trimChunk(chunk)
	}
	copy(a.stale, a.dirty)
}

// trimChunk drops a.mu around each system call.
func (a *runAllocator) trimChunk(chunk int) {
	start, end := max(chunk*a.chunkPages, 1), (chunk+1)*a.chunkPages
	for first := start; a.dirtyPages > max(minRetainedPages, a.takenPages/256); {
		if first = nextBit(a.stale, first, end, true); first == end {
			break
		}
		n := nextBit(a.stale, first, end, false) - first
		setBits(a.stale, first, n, false)
		a.dirtyPages -= setBits(a.dirty, first, n, false)
		setBits(a.taken, first, n, true) // so that no one takes the run while it is being released
		// The kernel would otherwise fill the hole again to make a huge page.
		a.advise(chunk, false)
		a.mu.Unlock()
		release(a.heap.arena[first*pageBytes : (first+n)*pageBytes])
		a.mu.Lock()
		setBits(a.taken, first, n, false)
		a.lowestFree = min(a.lowestFree, first)
	}
	full := nextBit(a.taken, start, end, false) == end
	empty := nextBit(a.taken, start, end, true) == end && nextBit(a.dirty, start, end, true) == end
	if (full || empty) && a.mayBeHuge(chunk) {
		a.advise(chunk, true)
	}
}

func (a *runAllocator) advise(chunk int, huge bool) {
	if a.smallPages[chunk] == huge {
		a.smallPages[chunk] = !huge
		adviseHuge(a.chunk(chunk), huge)
	}
}
