package mem

import "unsafe"

// Prefetch starts loading the cache line at each of refs. Any Ref is safe, even a stale one.
// Go cannot inline the instruction, so it pays to pass many at once.
func (h *Heap) Prefetch(refs []Ref) {
	prefetch(h.base, unsafe.SliceData(refs), len(refs))
}

// PrefetchSpans is Prefetch for each of refs, and for the line that is some bytes further on.
func (h *Heap) PrefetchSpans(refs []Ref, bytes int) {
	h.Prefetch(refs)
	prefetch(unsafe.Add(h.base, bytes), unsafe.SliceData(refs), len(refs))
}

// PrefetchPairs is Prefetch for refs that come in twos.
func (h *Heap) PrefetchPairs(pairs [][2]Ref) {
	prefetch(h.base, (*Ref)(unsafe.Pointer(unsafe.SliceData(pairs))), 2*len(pairs))
}

// PrefetchToWrite starts taking the elements of array at the given byte offsets away from other cores' caches.
func PrefetchToWrite[T any](array []T, offsets []Ref) {
	prefetchToWrite(unsafe.Pointer(unsafe.SliceData(array)), unsafe.SliceData(offsets), len(offsets))
}
