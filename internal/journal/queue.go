package journal

import "encoding/binary"

const (
	chunkBytes = 256 << 10
	// maxIdleChunks bounds the chunks that are kept for reuse.
	maxIdleChunks = 8
)

// queue holds the stream's bytes until the writer takes them. It is a list, so it never copies in order to grow.
type queue struct {
	pieces []piece
	tail   []byte // a chunk, which follows the pieces
	idle   [][]byte
}

type piece struct {
	data    []byte
	adopted bool // otherwise it is a chunk
}

// Append copies a frame to the journal, and returns the position after it. It never waits.
func (j *Journal) Append(frame []byte) int64 {
	j.mu.Lock()
	q := &j.queue
	if cap(q.tail)-len(q.tail) < binary.MaxVarintLen64+len(frame) {
		q.extend(len(frame))
	}
	before := len(q.tail)
	q.tail = append(binary.AppendUvarint(q.tail, uint64(len(frame))), frame...)
	end := j.grow(len(q.tail) - before)
	j.mu.Unlock()
	return end
}

// Adopt is Append for a large frame, which is not copied and must never change again.
func (j *Journal) Adopt(frame []byte) int64 {
	length := binary.AppendUvarint(nil, uint64(len(frame)))
	j.mu.Lock()
	defer j.mu.Unlock()
	j.queue.endTail()
	j.queue.pieces = append(j.queue.pieces, piece{length, true}, piece{frame, true})
	return j.grow(len(length) + len(frame))
}

// Kick has the writer take what has been appended.
func (j *Journal) Kick() { j.wakeWriter.ring() }

// HandOver is Kick for a loop. It reports whether the loop should yield before it sleeps, so that the writer starts sooner.
func (j *Journal) HandOver() (yield bool) {
	j.wakeWriter.byLoop.Store(true)
	// Yielding to a writer that will only wait for the disk costs more than it saves.
	return j.wakeWriter.ring() && Policy(j.policy.Load()) != Always
}

func (j *Journal) grow(bytes int) int64 {
	if j.end += int64(bytes); j.end > j.limit {
		j.review()
		j.wakeWriter.ring()
	}
	return j.end
}

func (q *queue) endTail() {
	if len(q.tail) > 0 {
		q.pieces, q.tail = append(q.pieces, piece{data: q.tail}), nil
	}
}

// extend starts a chunk with room for a frame.
func (q *queue) extend(frameBytes int) {
	q.endTail()
	need := binary.MaxVarintLen64 + frameBytes
	if last := len(q.idle) - 1; last >= 0 && need <= chunkBytes {
		q.tail, q.idle = q.idle[last], q.idle[:last]
	} else {
		q.tail = make([]byte, 0, max(need, chunkBytes))
	}
}

// take returns all that is queued, in exchange for what it returned before.
func (q *queue) take(done []piece) []piece {
	q.endTail()
	taken := q.pieces
	q.pieces = done[:0]
	return taken
}

func (q *queue) recycle(done []piece) {
	for _, p := range done {
		if !p.adopted && cap(p.data) == chunkBytes && len(q.idle) < maxIdleChunks {
			q.idle = append(q.idle, p.data[:0])
		}
	}
	clear(done)
}
