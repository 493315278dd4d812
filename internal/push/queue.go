package push

import (
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/mem"
)

// SharedBytes is the size from which a queue keeps a frame instead of copying it. Such a frame must never
// change once it has been pushed.
const SharedBytes = 16 << 10

// Work returns the cost of pushing a frame to some queues. Its unit is the time that copying a byte takes.
func Work(frameBytes, queues int) int {
	const perQueue = 64
	if frameBytes >= SharedBytes {
		frameBytes = perQueue
	}
	return queues * (perQueue + frameBytes)
}

type chunk struct {
	bytes  []byte
	shared bool
	next   *chunk
}

// Pool keeps chunks for all the queues of a server, so that an idle one holds none.
type Pool struct{ chunks sync.Pool }

func (p *Pool) get() *chunk {
	if c, ok := p.chunks.Get().(*chunk); ok {
		return c
	}
	return new(chunk)
}

// Queue is the pushes that wait for one client.
type Queue struct {
	mu         sync.Mutex
	head, tail *chunk
	bytes      int
	after      int64
	holds      int
	resp3      bool
	closed     bool
	pending    atomic.Bool

	pool *Pool
	wake func()
}

// Open readies a queue. wake asks the owner to call Take soon. It may run on any goroutine, and must not wait.
func (q *Queue) Open(pool *Pool, wake func()) { q.pool, q.wake = pool, wake }

// Push adds a whole frame, which may leave the server once the journal is durable up to after. A frame that
// starts as a RESP3 push reaches a RESP2 client as an array, so one encoding serves both.
func (q *Queue) Push(frame []byte, after int64) { q.PushIf(frame, nil, after, nil) }

// PushIf is Push for a frame in two parts, unless wanted says no. That runs under the queue's lock, so whoever
// changes its answer and then calls Flush knows that nothing is still on its way.
// It reports whether the frame was added.
func (q *Queue) PushIf(head, rest []byte, after int64, wanted func(resp3 bool) bool) bool {
	q.mu.Lock()
	if q.closed || wanted != nil && !wanted(q.resp3) {
		q.mu.Unlock()
		return false
	}
	if first := q.add(head); *first == '>' && !q.resp3 {
		*first = '*'
	}
	if len(rest) > 0 {
		q.add(rest)
	}
	q.after = max(q.after, after)
	first := !q.pending.Load()
	if first {
		q.pending.Store(true)
	}
	if q.mu.Unlock(); first {
		q.wake()
	}
	return true
}

// add returns the queue's own copy of the first byte.
func (q *Queue) add(frame []byte) *byte {
	q.bytes += len(frame)
	if q.tail == nil || len(q.tail.bytes) >= SharedBytes || q.tail.shared {
		q.link(q.pool.get())
	}
	tail, start := q.tail, len(q.tail.bytes)
	if len(frame) < SharedBytes {
		tail.bytes = append(tail.bytes, frame...)
		// Unlocking waits for these stores, and with many queues their lines are seldom in the cache.
		const cacheLine = 64
		end := mem.Ref(len(tail.bytes))
		next := [...]mem.Ref{end + cacheLine, end + 2*cacheLine}
		mem.PrefetchToWrite(tail.bytes, next[:])
	} else {
		tail.bytes = append(tail.bytes, frame[0])
		q.link(&chunk{bytes: frame[1:len(frame):len(frame)], shared: true})
	}
	return &tail.bytes[start]
}

func (q *Queue) link(c *chunk) {
	if q.tail == nil {
		q.head = c
	} else {
		q.tail.next = c
	}
	q.tail = c
}

// Pending reports whether the owner should call Take.
func (q *Queue) Pending() bool { return q.pending.Load() }

// Receiver is given pushed bytes, in order. It may keep them only if they are shared, and may never change them.
type Receiver func(bytes []byte, shared bool)

// Take empties the queue, and returns the journal position that its bytes wait for. If the queue is held it
// returns their number instead, and the next push wakes the owner again, which can so watch it grow.
func (q *Queue) Take(to Receiver) (after int64, held int) {
	q.mu.Lock()
	if q.holds > 0 {
		defer q.mu.Unlock()
		q.pending.Store(false)
		return 0, q.bytes
	}
	return q.unlockEmptied(to), 0
}

// Flush is Take for the command that holds the queue, if any does. Later pushes are for the protocol given.
func (q *Queue) Flush(resp3 bool, to Receiver) (after int64) {
	q.mu.Lock()
	q.resp3 = resp3
	return q.unlockEmptied(to)
}

func (q *Queue) unlockEmptied(to Receiver) int64 {
	c, after := q.head, q.after
	q.head, q.tail, q.bytes, q.after = nil, nil, 0, 0
	q.pending.Store(false)
	q.mu.Unlock()
	for c != nil {
		next := c.next
		if to(c.bytes, c.shared); !c.shared {
			c.bytes, c.next = c.bytes[:0], nil
			q.pool.chunks.Put(c)
		}
		c = next
	}
	return after
}

// SetRESP3 sets the protocol of later pushes, where it is too late to Flush the earlier ones.
func (q *Queue) SetRESP3(resp3 bool) {
	q.mu.Lock()
	q.resp3 = resp3
	q.mu.Unlock()
}

// Hold makes Take give nothing until the matching Release. Any goroutine may call it.
func (q *Queue) Hold() {
	q.mu.Lock()
	q.holds++
	q.mu.Unlock()
}

// Release undoes one Hold. It wakes no one, so it is for the owner, which looks at Pending afterwards.
func (q *Queue) Release() {
	q.mu.Lock()
	q.holds--
	q.pending.Store(q.bytes > 0)
	q.mu.Unlock()
}

// Closed reports whether the client has gone.
func (q *Queue) Closed() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.closed
}

// Close drops what is queued, and all later pushes. Any goroutine may call it, more than once.
func (q *Queue) Close() {
	q.mu.Lock()
	q.closed = true
	q.head, q.tail, q.bytes = nil, nil, 0
	q.mu.Unlock()
}
