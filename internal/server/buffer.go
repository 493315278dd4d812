package server

import (
	"errors"
	"math/bits"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	newBufferBytes = 16 << 10
	// Input beyond this gets a mapping of its own.
	maxBufferedInputBytes = 1 << 20
)

// buffer is pooled bytes, and a link in a queue.
type buffer struct {
	bytes []byte
	next  *buffer
	// shared bytes belong to others too, and have no spare capacity.
	shared bool
	// giveBack is set if they are on loan from the keyspace.
	giveBack func()
}

// bufferPool lets an idle connection hold no buffer.
type bufferPool struct {
	pool      sync.Pool
	scratches mem.ScratchPool
	// long has the memory that is too large for pool.
	long resp.Spares
	// account is told of input that is in a scratch.
	account *engine.Engine
}

var errInputTooLarge = errors.New("holding it could get the process killed")

func (p *bufferPool) get() *buffer {
	if b, ok := p.pool.Get().(*buffer); ok {
		return b
	}
	return &buffer{bytes: make([]byte, 0, newBufferBytes)}
}

func (p *bufferPool) put(b *buffer) {
	switch size := cap(b.bytes); {
	case b.giveBack != nil:
		b.giveBack()
	case b.shared:
	case size >= resp.MinSpareBytes:
		p.long.Put(b.bytes)
	case size >= newBufferBytes:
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

// clear drops everything.
func (q *queue) clear(pool *bufferPool) {
	for q.len > 0 {
		q.drop(pool, len(q.front()))
	}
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
	if err := h.makeRoom(pool, len(h.bytes)+len(data)); err != nil {
		return err
	}
	if end := len(h.space) - cap(h.bytes) + len(h.bytes) + len(data); h.scratch != nil && end > h.counted {
		more := end - h.counted + maxBufferedInputBytes
		if h.counted += more; !pool.account.HoldInput(more) {
			return errInputTooLarge
		}
	}
	end := len(h.bytes)
	if h.bytes = h.bytes[:end+len(data)]; len(data) > 0 && &h.bytes[end] != &data[0] {
		copy(h.bytes[end:], data)
	}
	return nil
}

// room returns the next n bytes, which can be filled and then added at no cost. If there is no memory it returns nil, and
// add will say so.
func (h *heldInput) room(pool *bufferPool, n int) []byte {
	if h.makeRoom(pool, len(h.bytes)+n) != nil {
		return nil
	}
	return h.bytes[len(h.bytes):][:n]
}

func (h *heldInput) makeRoom(pool *bufferPool, need int) error {
	if need <= cap(h.bytes) {
		return nil
	}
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
	case need <= maxBufferedInputBytes:
		old := h.buffer
		h.buffer = &buffer{bytes: pool.long.Get(1 << bits.Len(uint(need-1)))}
		h.space = h.buffer.bytes[:cap(h.buffer.bytes)]
		copy(h.space, h.bytes)
		pool.put(old)
	case h.scratch == nil:
		scratch := pool.scratches.Get()
		space, err := scratch.Grow(need)
		if err != nil {
			pool.scratches.Put(scratch, 0)
			return err
		}
		h.scratch, h.space = scratch, space
		copy(h.space, h.bytes)
	default:
		space, err := h.scratch.Grow(need)
		if err != nil {
			return err
		}
		h.space = space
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
		pool.account.HoldInput(-h.counted)
		pool.scratches.Put(h.scratch, pool.account.Headroom())
	}
	*h = heldInput{}
}
