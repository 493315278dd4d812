package uring

import (
	"fmt"
	"iter"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/nowait"
)

const maxQueuedMessages = 64

// Ring is a submission queue, a completion queue, and buffers for the kernel to receive into.
type Ring struct {
	fd        int
	mappings  [][]byte
	waitFlags uintptr

	submissions    []submission
	sqHead, sqTail *atomic.Uint32
	queued         uint32 // the tail, with what the kernel has not been shown yet

	// messages are for the sends of several pieces that have not been submitted.
	messages []nowait.Message

	completions    []Completion
	cqHead, cqTail *atomic.Uint32

	buffers buffers
	// counter is where ReadCounter reads to. It is not on Go's heap, since the read can outlive Close.
	counter []byte
}

// Open returns a ring with room to queue a number of operations, which must be a power of two.
func Open(entries int) (*Ring, error) { return open(entries, packedBuffers(), wholeBuffers()) }

// open uses the first layout of buffers that the kernel accepts.
func open(entries int, layouts ...layout) (*Ring, error) {
	// Completions are processed only when the thread asks, so they come in batches and interrupt nothing.
	p := params{flags: setupCQSize | setupSubmitAll | setupSingleIssuer | setupDeferTaskrun, cqEntries: uint32(4 * entries)}
	fd, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, uintptr(entries), uintptr(unsafe.Pointer(&p)), 0)
	if errno != 0 {
		return nil, fmt.Errorf("io_uring_setup: %w", errno)
	}
	r := &Ring{fd: int(fd), waitFlags: enterGetEvents, messages: make([]nowait.Message, 0, maxQueuedMessages)}
	if p.features&featureNoIOWait != 0 { // or top shows an idle loop as a core that waits for a disk
		r.waitFlags |= enterNoIOWait
	}
	err := r.mapQueues(&p)
	if err == nil {
		r.counter, err = r.mmap(-1, 0, 8)
	}
	if err == nil {
		err = r.provideBuffers(layouts)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close releases the ring. No Receive or Send may be under way.
func (r *Ring) Close() {
	// These fail only for a descriptor or mapping that is not ours.
	_ = unix.Close(r.fd)
	for _, m := range r.mappings {
		_ = unix.Munmap(m)
	}
}

func (r *Ring) mmap(fd int, offset int64, size int) ([]byte, error) {
	flags := unix.MAP_SHARED
	if fd < 0 {
		flags = unix.MAP_PRIVATE | unix.MAP_ANON
	}
	m, err := unix.Mmap(fd, offset, size, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return nil, fmt.Errorf("mapping io_uring's memory: %w", err)
	}
	r.mappings = append(r.mappings, m)
	return m, nil
}

func at[T any](m []byte, offset uint32) *T { return (*T)(unsafe.Pointer(&m[offset])) }

func address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&b[0]))) }

func (r *Ring) mapQueues(p *params) error {
	size := max(p.sq.array+p.sqEntries*4, p.cq.entries+p.cqEntries*uint32(unsafe.Sizeof(Completion{})))
	rings, err := r.mmap(r.fd, offsetRings, int(size))
	if err != nil {
		return err
	}
	entries, err := r.mmap(r.fd, offsetEntries, int(p.sqEntries)*int(unsafe.Sizeof(submission{})))
	if err != nil {
		return err
	}
	r.sqHead, r.sqTail = at[atomic.Uint32](rings, p.sq.head), at[atomic.Uint32](rings, p.sq.tail)
	r.cqHead, r.cqTail = at[atomic.Uint32](rings, p.cq.head), at[atomic.Uint32](rings, p.cq.tail)
	r.submissions = unsafe.Slice(at[submission](entries, 0), p.sqEntries)
	r.completions = unsafe.Slice(at[Completion](rings, p.cq.entries), p.cqEntries)
	for i := range p.sqEntries {
		*at[uint32](rings, p.sq.array+4*i) = i
	}
	return nil
}

func (r *Ring) full() bool { return r.queued-r.sqHead.Load() == uint32(len(r.submissions)) }

func (r *Ring) queue(s submission) {
	for r.full() {
		r.Enter(false)
	}
	r.submissions[r.queued&uint32(len(r.submissions)-1)] = s
	r.queued++
}

// Receive reads a socket into the ring's buffers, and completes each time, until an error or Cancel. On a Unix socket it
// can miss an end of input that comes just behind the last bytes, so use AwaitEnd too.
func (r *Ring) Receive(fd int, tag uint64) {
	r.queue(submission{opcode: opRecv, flags: submissionSelectBuffer, ioprio: recvMultishot, fd: int32(fd), tag: tag})
}

// AwaitReadable completes once a read of a socket would not wait.
func (r *Ring) AwaitReadable(fd int, tag uint64) { r.await(fd, unix.POLLIN, tag) }

// AwaitEnd completes once a socket's peer will send no more.
func (r *Ring) AwaitEnd(fd int, tag uint64) { r.await(fd, unix.POLLRDHUP, tag) }

func (r *Ring) await(fd int, events uint32, tag uint64) {
	if cpu.IsBigEndian { // the kernel swaps the halves of this field
		events <<= 16
	}
	r.queue(submission{opcode: opPoll, fd: int32(fd), opFlags: events, tag: tag})
}

// Send writes some of data to a socket. The caller must keep data on the heap, unchanged, until it completes.
func (r *Ring) Send(fd int, data []byte, tag uint64) {
	r.queue(submission{opcode: opSend, fd: int32(fd), addr: address(data), len: uint32(len(data)), opFlags: unix.MSG_NOSIGNAL, tag: tag})
}

// SendPieces is Send for up to nowait.MaxPieces pieces.
func (r *Ring) SendPieces(fd int, pieces [][]byte, tag uint64) {
	if len(pieces) == 1 {
		r.Send(fd, pieces[0], tag)
		return
	}
	for len(r.messages) == cap(r.messages) || r.full() {
		r.Enter(false)
	}
	r.messages = r.messages[:len(r.messages)+1]
	header := r.messages[len(r.messages)-1].Of(pieces)
	r.queue(submission{opcode: opSendMessage, fd: int32(fd), addr: uint64(uintptr(header)), len: 1, opFlags: unix.MSG_NOSIGNAL, tag: tag})
}

// ReadCounter completes once an eventfd has been written, and clears it.
func (r *Ring) ReadCounter(fd int, tag uint64) {
	r.queue(submission{opcode: opRead, fd: int32(fd), addr: address(r.counter), len: uint32(len(r.counter)), tag: tag})
}

// Cancel ends the operation whose tag is target, if it is under way.
func (r *Ring) Cancel(target, tag uint64) {
	r.queue(submission{opcode: opAsyncCancel, fd: -1, addr: target, tag: tag})
}

// Enter starts the queued operations and collects completions. If wait is set, it returns only once there is
// a completion or a signal.
func (r *Ring) Enter(wait bool) {
	r.sqTail.Store(r.queued)
	count := uintptr(r.queued - r.sqHead.Load())
	var errno unix.Errno
	if wait {
		_, _, errno = unix.Syscall6(unix.SYS_IO_URING_ENTER, uintptr(r.fd), count, 1, r.waitFlags, 0, 0)
	} else {
		_, _, errno = unix.RawSyscall6(unix.SYS_IO_URING_ENTER, uintptr(r.fd), count, 0, enterGetEvents, 0, 0)
	}
	// What is not submitted for one of these passing reasons stays queued.
	if errno != 0 && errno != unix.EINTR && errno != unix.EAGAIN && errno != unix.EBUSY && errno != unix.ENOMEM {
		panic(fmt.Sprintf("io_uring_enter: %v", errno))
	}
	if len(r.messages) > 0 && r.sqHead.Load() == r.queued { // the kernel copies them as they are submitted
		clear(r.messages)
		r.messages = r.messages[:0]
	}
}

// Completions yields what had completed when it was called.
func (r *Ring) Completions() iter.Seq[Completion] {
	return func(yield func(Completion) bool) {
		head := r.cqHead.Load()
		for tail, more := r.cqTail.Load(), true; more && head != tail; head++ {
			more = yield(r.completions[head&uint32(len(r.completions)-1)])
		}
		r.cqHead.Store(head)
	}
}
