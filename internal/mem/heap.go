package mem

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"
)

const (
	// RefBits is the width of a Ref, which limits a heap to 1 TiB.
	RefBits = 40
	// ZeroBytes is how much of the heap, from Ref 0, always reads as zeros.
	ZeroBytes = 16 * pageBytes

	pageShift       = 16
	pageBytes       = 1 << pageShift
	minReserveBytes = 64 << 20
)

// Ref names a block. The zero Ref names none.
type Ref uint64

// Heap is an address range and the record of what in it is free. It is safe for concurrent use.
type Heap struct {
	base     unsafe.Pointer
	arena    []byte
	pages    []page
	readable atomic.Uint64 // bytes from base that are mapped

	pageMapping []byte
	check       checker

	_     [64]byte
	alarm atomic.Bool

	_          [64]byte // keeps the fields above, which every access reads, apart from the locks below
	used, held gauge
	orphans    atomic.Int64 // in bytes
	runs       runAllocator
	classes    [numClasses]slabClass
}

// NewHeap reserves address space for a heap. Memory is taken only as blocks are used.
func NewHeap() (*Heap, error) {
	// Large blocks can be mostly untouched, so the range is a multiple of what the machine can hold.
	size := minReserveBytes
	for size < 4*physicalBytes() && size < 1<<RefBits {
		size *= 2
	}
	h := &Heap{}
	var err error
	for {
		if h.arena, err = reserve(size); err == nil {
			break
		}
		if size /= 2; size < minReserveBytes {
			return nil, fmt.Errorf("reserving address space for data (is ulimit -v set?): %w", err)
		}
	}
	refuseHugePages(h.arena)
	h.base = unsafe.Pointer(&h.arena[0])

	count := size / pageBytes
	if h.pageMapping, err = reserve(count * int(unsafe.Sizeof(page{}))); err == nil {
		if err = commit(h.pageMapping); err != nil {
			err = errors.Join(err, unreserve(h.pageMapping))
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mapping the page table: %w", err), unreserve(h.arena))
	}
	h.pages = unsafe.Slice((*page)(unsafe.Pointer(&h.pageMapping[0])), count)
	for i := range h.classes {
		h.classes[i].init(classBytes(i))
	}
	h.runs.init(h)
	h.SetMarks(NoMark, NoMark)
	return h, nil
}

// Close unmaps the heap. Nothing may use it or its blocks afterwards.
func (h *Heap) Close() error {
	return errors.Join(unreserve(h.arena), unreserve(h.pageMapping))
}

// Bytes returns n bytes at r. They are valid until the block is freed or moved.
func (h *Heap) Bytes(r Ref, n int) []byte {
	return Slice[byte](h, r, n)
}

// At returns the T at r, which is valid until the block is freed or moved. T must hold no Go pointers.
func At[T any](h *Heap, r Ref) *T {
	return (*T)(unsafe.Add(h.base, r))
}

// RefOf is the reverse of At. p must point into the heap.
func RefOf[T any](h *Heap, p *T) Ref { return Ref(uintptr(unsafe.Pointer(p)) - uintptr(h.base)) }

// Slice returns n values of T at r, under the same terms as At.
func Slice[T any](h *Heap, r Ref, n int) []T {
	return unsafe.Slice(At[T](h, r), n)
}

// Overlay returns the start of b as a T. T must hold no Go pointers, and need not be aligned.
func Overlay[T any](b []byte) *T {
	_ = b[SizeOf[T]()-1]
	return (*T)(unsafe.Pointer(&b[0]))
}

// SizeOf returns the bytes that a T takes.
func SizeOf[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// Readable reports whether n bytes at r are mapped, whatever they hold. It guards reads made without a lock.
func (h *Heap) Readable(r Ref, n int) bool {
	return r < 1<<RefBits && uint64(r)+uint64(n) <= h.readable.Load()
}

// BlockBytes returns the size of the block at r, which may be more than was asked for.
func (h *Heap) BlockBytes(r Ref) int {
	p := &h.pages[r>>pageShift]
	if p.class == largeClass {
		return int(p.used) * pageBytes
	}
	return classBytes(int(p.class))
}

// Stats describes a heap's use of memory, in bytes.
type Stats struct {
	Used        int // in blocks, counting the few that wait in caches
	Orphaned    int // the part of Used that only borrowers hold
	Active      int // in slabs and large blocks
	Retained    int // in free pages not yet given back to the system
	Reclaimable int // the part of Active that compaction could free
}

// Stats returns the heap's current figures.
func (h *Heap) Stats() Stats {
	s := Stats{Orphaned: h.OrphanedBytes()}
	inSlabs := 0
	for i := range h.classes {
		c := &h.classes[i]
		c.mu.Lock()
		slabBytes := c.pages * pageBytes
		s.Used += c.blocks * c.blockBytes
		s.Reclaimable += c.surplusSlabs() * slabBytes
		inSlabs += c.slabs * slabBytes
		c.mu.Unlock()
	}
	active, retained := h.runs.counts()
	s.Active, s.Retained = active*pageBytes, retained*pageBytes
	s.Used += max(s.Active-inSlabs, 0)
	return s
}
