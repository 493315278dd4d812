// Package mem allocates data outside Go's heap, so the collector has nothing to scan.
//
// A Heap is one reserved address range. A Ref is an offset into it and fits in five bytes. The range is
// cut into 64 KiB pages; a run of pages is either one large block or a slab of equal small blocks. Slabs
// are shared, and each thread of work allocates through its own Cache.
//
// Whatever was once mapped stays readable until Close, so a stale Ref may be prefetched, or peeked at as
// a hint, without a lock. For any other purpose a block's bytes are valid until it is freed or moved.
// A large block never moves, and can be lent so that it outlives its owner.
// Blocks are not zeroed, and must not hold Go pointers.
//
// The race detector cannot see this memory. The memcheck build tag poisons freed blocks and panics on a
// bad free instead.
package mem
