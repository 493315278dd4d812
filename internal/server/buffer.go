package server

import (
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/resp"
)

const newBufferBytes = 16 << 10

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

// gather appends the first bytes to pieces, while that has room.
func (q *queue) gather(pieces [][]byte, bytes int) [][]byte {
	for b, from := q.head, q.taken; bytes > 0 && len(pieces) < cap(pieces); b, from = b.next, 0 {
		n := min(len(b.bytes)-from, bytes)
		pieces, bytes = append(pieces, b.bytes[from:from+n]), bytes-n
	}
	return pieces
}

// drop removes the first n bytes.
func (q *queue) drop(pool *bufferPool, n int) {
	q.len -= n
	for q.taken += n; q.head != nil && q.taken >= len(q.head.bytes); {
		b := q.head
		if q.head, q.taken = b.next, q.taken-len(b.bytes); q.head == nil {
			q.tail = nil
		}
		q.cap -= cap(b.bytes)
		pool.put(b)
	}
}
