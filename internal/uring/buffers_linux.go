package uring

import (
	"fmt"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// layout is the shape of the buffers that receives share. Both numbers are powers of two.
type layout struct {
	count, bytes int
	flags        uint16
}

// packedBuffers has each receive start where the last one ended, so that little memory serves requests of any
// size. It needs Linux 6.12.
func packedBuffers() layout { return layout{count: 8, bytes: 64 << 10, flags: bufferRingIncremental} }

// wholeBuffers spends a buffer on each receive.
func wholeBuffers() layout { return layout{count: 256, bytes: 8 << 10} }

type buffers struct {
	layout
	slots []providedBuffer
	tail  uint16
	data  []byte
	used  []int    // by id: the bytes that have been received into it
	spent []uint16 // the ids of those that the kernel has finished with
}

func (r *Ring) provideBuffers(layouts []layout) error {
	var errno unix.Errno
	for _, l := range layouts {
		slotBytes := l.count * int(unsafe.Sizeof(providedBuffer{}))
		m, err := r.mmap(-1, 0, slotBytes+l.count*l.bytes)
		if err != nil {
			return err
		}
		r.buffers = buffers{layout: l, slots: unsafe.Slice(at[providedBuffer](m, 0), l.count), data: m[slotBytes:], used: make([]int, l.count)}
		for id := range l.count {
			r.buffers.spent = append(r.buffers.spent, uint16(id))
		}
		r.ReturnBuffers()
		registration := bufferRegistration{addr: address(m), entries: uint32(l.count), flags: l.flags}
		_, _, errno = unix.Syscall6(unix.SYS_IO_URING_REGISTER, uintptr(r.fd), registerBufferRing, uintptr(unsafe.Pointer(&registration)), 1, 0, 0)
		if errno == 0 {
			return nil
		}
	}
	return fmt.Errorf("registering io_uring's buffers: %w", errno)
}

// Received must be called, in order, for each completion of a Receive. It returns the bytes that came, which are
// valid until ReturnBuffers.
func (r *Ring) Received(c Completion) []byte {
	if c.flags&completionHasBuffer == 0 {
		return nil
	}
	b, id, n := &r.buffers, uint16(c.flags>>completionBufferShift), int(max(c.Result, 0))
	data := b.data[int(id)*b.bytes+b.used[id]:][:n:n]
	if b.used[id] += n; b.used[id] == b.bytes || b.flags&bufferRingIncremental == 0 {
		b.spent = append(b.spent, id)
	}
	return data
}

// ReturnBuffers lets the kernel fill the spent buffers again.
func (r *Ring) ReturnBuffers() {
	b := &r.buffers
	if len(b.spent) == 0 {
		return
	}
	for _, id := range b.spent {
		slot := &b.slots[int(b.tail)&(b.count-1)]
		slot.addr, slot.len = address(b.data[int(id)*b.bytes:]), uint32(b.bytes)
		slot.idAndTail = slot.idAndTail&^0xffff | uint32(id)
		b.used[id] = 0
		b.tail++
	}
	b.spent = b.spent[:0]
	first := &b.slots[0].idAndTail
	atomic.StoreUint32(first, *first&0xffff|uint32(b.tail)<<16)
}
