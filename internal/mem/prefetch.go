package mem

import "unsafe"

// Prefetch starts loading the cache line at each of refs. Any Ref is safe, even a stale one.
// Go cannot inline the instruction, so it pays to pass many at once.
func (h *Heap) Prefetch(refs []Ref) {
	prefetch(h.base, unsafe.SliceData(refs), len(refs))
}

// PrefetchElements starts loading the elements of array at the given byte offsets.
func PrefetchElements[T any](array []T, offsets []Ref) {
	prefetch(unsafe.Pointer(unsafe.SliceData(array)), unsafe.SliceData(offsets), len(offsets))
}
