package replica

import "github.com/sorreldb/sorrel/internal/mem"

const (
	chunkBytes = 64 << 10
	// maxSpareChunks is how many chunks are kept for reuse, so that a steady stream makes no garbage.
	maxSpareChunks = 32
)

// backlog is the end of the stream: the last size bytes, and all that a replica has yet to be sent.
type backlog struct {
	// open means that the data is the stream up to end.
	open bool
	size int64
	// The chunks hold the bytes from offset start up to end.
	start, end int64
	head, tail *chunk
	spare      []*chunk
	// position is the highest journal position that the stream reveals.
	position int64
	// db is the database that the stream has selected. reselect has the next command name its own all the same.
	db       int
	reselect bool
}

type chunk struct {
	data  []byte
	start int64
	// position is the backlog's as of the chunk's last byte.
	position int64
	next     *chunk
}

func (c *chunk) end() int64 { return c.start + int64(len(c.data)) }

// cursor is a reader's place.
type cursor struct {
	offset int64
	chunk  *chunk // one that starts at or before offset, or nil
}

// begin empties the backlog, and has it go on from an offset.
func (b *backlog) begin(offset int64, db int) {
	*b = backlog{open: true, size: b.size, start: offset, end: offset, db: db, position: b.position}
	b.link(b.newChunk())
}

func (b *backlog) close() { *b = backlog{size: b.size, start: b.end, end: b.end} }

func (b *backlog) holds(offset int64) bool { return b.open && b.start <= offset && offset <= b.end }

func (b *backlog) newChunk() *chunk {
	if last := len(b.spare) - 1; last >= 0 {
		c := b.spare[last]
		b.spare = b.spare[:last]
		return c
	}
	return &chunk{data: make([]byte, 0, chunkBytes)}
}

func (b *backlog) link(c *chunk) {
	if c.start, c.position = b.end, b.position; b.tail == nil {
		b.head = c
	} else {
		b.tail.next = c
	}
	b.tail, b.end = c, c.end()
}

// reveal says that what is added from now on must wait for a journal position.
func (b *backlog) reveal(position int64) { b.position = max(b.position, position) }

// room returns an empty slice whose capacity is the rest of the last chunk. Say with grow how much of it was filled.
func (b *backlog) room() []byte { return b.tail.data[len(b.tail.data):] }

func (b *backlog) grow(n int) {
	c := b.tail
	c.data, c.position, b.end = c.data[:len(c.data)+n], b.position, b.end+int64(n)
	// Unlocking waits for the stores, and a chunk that is reused has long left the cache.
	const cacheLine = 64
	ahead := [...]mem.Ref{mem.Ref(len(c.data) + 4*cacheLine), mem.Ref(len(c.data) + 5*cacheLine)}
	mem.PrefetchToWrite(c.data, ahead[:])
}

func (b *backlog) write(data []byte) {
	for len(data) > 0 {
		if cap(b.room()) == 0 {
			b.link(b.newChunk())
		}
		room := b.room()
		n := copy(room[:cap(room)], data)
		b.grow(n)
		data = data[n:]
	}
}

// adopt is write that keeps the bytes.
func (b *backlog) adopt(data []byte) { b.link(&chunk{data: data[:len(data):len(data)]}) }

// trim lets go of the chunks that end before an offset, as far as size allows.
func (b *backlog) trim(needed int64) {
	for c := b.head; c != b.tail && c.end() < needed && b.end-c.end() >= b.size; c = b.head {
		b.head, b.start = c.next, c.end()
		if cap(c.data) == chunkBytes && len(b.spare) < maxSpareChunks {
			c.data, c.next = c.data[:0], nil
			b.spare = append(b.spare, c)
		}
	}
}

// read appends up to limit bytes from a cursor to dst, and returns the journal position that they wait for.
func (b *backlog) read(dst []byte, from *cursor, limit int) (_ []byte, position int64) {
	if from.chunk == nil {
		from.chunk = b.head
	}
	for limit > 0 && from.offset < b.end {
		for from.chunk.end() <= from.offset {
			from.chunk = from.chunk.next
		}
		data := from.chunk.data[from.offset-from.chunk.start:]
		data = data[:min(len(data), limit)]
		dst, position = append(dst, data...), from.chunk.position
		from.offset, limit = from.offset+int64(len(data)), limit-len(data)
	}
	// The chunks before the offset may be reused.
	for from.chunk.end() < from.offset {
		from.chunk = from.chunk.next
	}
	return dst, position
}
