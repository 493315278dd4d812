package mem

import (
	"fmt"
	"math/bits"
	"sync"
)

const (
	// The heap is made readable this many pages at a time.
	chunkPages = 128
	// Free pages that are kept resident for reuse: this many, or 1/256 of those in use.
	minRetainedPages = 4
)

// runAllocator hands out runs of pages, lowest address first so that the heap stays dense.
type runAllocator struct {
	mu         sync.Mutex
	heap       *Heap
	lowestFree int // no page below it is free

	// One bit per mapped page.
	taken []uint64
	dirty []uint64 // free and resident
	stale []uint64 // dirty since the last Trim

	takenPages, dirtyPages int
	released               int // pages since Trim last paused; Trim's own
}

func (a *runAllocator) init(h *Heap) {
	a.heap = h
	a.lowestFree = ZeroBytes / pageBytes // those below stay unused, so that no block has Ref 0
	a.mapChunk()
}

func (a *runAllocator) counts() (taken, dirty int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.takenPages, a.dirtyPages
}

// take returns the first page of a run of n.
func (a *runAllocator) take(n int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	mapped := len(a.taken) * 64
	first := nextBit(a.taken, a.lowestFree, mapped, false)
	a.lowestFree = first
	for first < mapped {
		limit := min(first+n, mapped)
		end := nextBit(a.taken, first, limit, true)
		if end == limit {
			break
		}
		first = nextBit(a.taken, end, mapped, false)
	}
	for len(a.taken)*64 < first+n {
		a.mapChunk()
	}
	a.takenPages += setBits(a.taken, first, n, true)
	reused := setBits(a.dirty, first, n, false)
	a.dirtyPages -= reused
	a.heap.count(&a.heap.held, (n-reused)*pageBytes)
	setBits(a.stale, first, n, false)
	return first
}

func (a *runAllocator) give(first, n int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.takenPages -= setBits(a.taken, first, n, false)
	a.dirtyPages += setBits(a.dirty, first, n, true)
	a.lowestFree = min(a.lowestFree, first)
}

func (a *runAllocator) mapChunk() {
	start := len(a.taken) * 64 * pageBytes
	end := start + chunkPages*pageBytes
	if end > len(a.heap.arena) {
		panic(fmt.Sprintf("out of memory: the data has filled its %d MiB of address space", len(a.heap.arena)>>20))
	}
	if err := commit(a.heap.arena[start:end]); err != nil {
		panic(fmt.Sprintf("out of memory: mapping %d MiB for data: %v", end>>20, err))
	}
	words := make([]uint64, chunkPages/64)
	a.taken, a.dirty, a.stale = append(a.taken, words...), append(a.dirty, words...), append(a.stale, words...)
	a.heap.readable.Store(uint64(end))
}

// nextBit returns the first index in [from, limit) whose bit is want, or else the greater of the two.
func nextBit(set []uint64, from, limit int, want bool) int {
	for i := from; i < limit; i = i&^63 + 64 {
		word := set[i/64]
		if !want {
			word = ^word
		}
		if word >>= i % 64; word != 0 {
			return min(i+bits.TrailingZeros64(word), limit)
		}
	}
	return max(from, limit)
}

// setBits gives n bits a value, and returns how many changed.
func setBits(set []uint64, first, n int, value bool) (changed int) {
	for n > 0 {
		width := min(n, 64-first%64)
		mask := ^uint64(0) >> (64 - width) << (first % 64)
		word := &set[first/64]
		old := *word
		if *word &^= mask; value {
			*word |= mask
		}
		changed += bits.OnesCount64(old ^ *word)
		first, n = first+width, n-width
	}
	return changed
}
