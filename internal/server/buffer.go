package server

import (
	"errors"
	"sync"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	newBufferBytes = 16 << 10
	// A buffer that has grown beyond this is not reused, and input beyond it gets a mapping of its own.
	maxPooledBytes = 1 << 20
)

// buffer is pooled bytes, and a link in a queue.
type buffer struct {
	bytes []byte
	next  *buffer
	// shared bytes are queued for other connections too. They have no spare capacity.
	shared bool
}

// bufferPool lets an idle connection hold no buffer.
type bufferPool struct {
	pool sync.Pool
	// account is engine.Engine.HoldInput, for what is too large to pool.
	account func(bytes int) bool
}

var errInputTooLarge = errors.New("holding it could get the process killed")

func (p *bufferPool) get() *buffer {
	if b, ok := p.pool.Get().(*buffer); ok {
		return b
	}
	return &buffer{bytes: make([]byte, 0, newBufferBytes)}
}

func (p *bufferPool) put(b *buffer) {
	if size := cap(b.bytes); newBufferBytes <= size && size <= maxPooledBytes && !b.shared {
		b.bytes, b.next = b.bytes[:0], nil
		p.pool.Put(b)
	}
}

// queue is bytes in a list of buffers, so it grows without copying.
type queue struct {
	head, tail *buffer
	taken      int // from head
	len, cap   int
}

// push adds a buffer that is not empty.
func (q *queue) push(b *buffer) {
	if q.tail == nil {
		q.head = b
	} else {
		q.tail.next = b
	}
	q.tail = b
	q.len += len(b.bytes)
	q.cap += cap(b.bytes)
}

// write adds a copy of data. It never moves bytes that are queued.
func (q *queue) write(pool *bufferPool, data []byte) {
	for len(data) > 0 {
		if q.tail == nil || len(q.tail.bytes) == cap(q.tail.bytes) {
			q.push(pool.get())
		}
		n := min(len(data), cap(q.tail.bytes)-len(q.tail.bytes))
		q.tail.bytes, data = append(q.tail.bytes, data[:n]...), data[n:]
		q.len += n
	}
}

// front returns the first bytes of a queue that is not empty.
func (q *queue) front() []byte { return q.head.bytes[q.taken:] }

// drop removes the first n bytes of front.
func (q *queue) drop(pool *bufferPool, n int) {
	q.len -= n
	if q.taken += n; q.taken < len(q.head.bytes) {
		return
	}
	b := q.head
	if q.head, q.taken = b.next, 0; q.head == nil {
		q.tail = nil
	}
	q.cap -= cap(b.bytes)
	pool.put(b)
}

// heldInput is input that must outlive the read that brought it, in one piece.
type heldInput struct {
	bytes   []byte // what is still to be run
	buffer  *buffer
	scratch *mem.Scratch
	space   []byte // all of buffer or scratch
	counted int    // how much of scratch is in the memory account
}

// add appends data. Slices of the earlier bytes become invalid.
func (h *heldInput) add(pool *bufferPool, data []byte) error {
	if need := len(h.bytes) + len(data); need > cap(h.bytes) {
		if err := h.makeRoom(pool, need); err != nil {
			return err
		}
	}
	if end := len(h.space) - cap(h.bytes) + len(h.bytes) + len(data); h.scratch != nil && end > h.counted {
		more := end - h.counted + maxPooledBytes
		if h.counted += more; !pool.account(more) {
			return errInputTooLarge
		}
	}
	h.bytes = append(h.bytes, data...)
	return nil
}

func (h *heldInput) makeRoom(pool *bufferPool, need int) (err error) {
	if h.space == nil {
		h.buffer = pool.get()
		h.space = h.buffer.bytes[:cap(h.buffer.bytes)]
	}
	if cap(h.bytes) != len(h.space) {
		h.bytes = h.space[:copy(h.space, h.bytes)]
	}
	switch {
	case need <= len(h.space):
		return nil
	case need <= maxPooledBytes:
		h.space = make([]byte, min(max(need, 2*len(h.space)), maxPooledBytes))
		h.buffer.bytes = h.space
		copy(h.space, h.bytes)
	case h.scratch == nil:
		h.scratch = new(mem.Scratch)
		if h.space, err = h.scratch.Grow(need); err != nil {
			return err
		}
		copy(h.space, h.bytes)
	default:
		if h.space, err = h.scratch.Grow(need); err != nil {
			return err
		}
	}
	h.bytes = h.space[:len(h.bytes)]
	return nil
}

// keep drops all but the last n bytes.
func (h *heldInput) keep(pool *bufferPool, n int) {
	if h.bytes = h.bytes[len(h.bytes)-n:]; n > 0 {
		return
	}
	if h.buffer != nil {
		pool.put(h.buffer)
	}
	if h.scratch != nil {
		pool.account(-h.counted)
		go h.scratch.Close() // unmapping is slow, and fails only for what is not mapped
	}
	*h = heldInput{}
}
