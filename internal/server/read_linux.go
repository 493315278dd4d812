package server

import (
	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/nowait"
)

const (
	// A read has at least this much room, so that most requests are run where they land.
	minReadBytes = 128 << 10
	// Reads share a buffer, so that one batch can hold the commands of many connections.
	readBufferBytes = minReadBytes + 64<<10
)

// readBuffer is where a loop reads sockets itself.
type readBuffer struct {
	bytes [readBufferBytes]byte
	used  int
}

// read passes what has arrived on a socket to the turn, and returns its size.
func (l *loop) read(c *conn) int {
	t := &l.turn
	if room := t.roomForRest(c); room != nil {
		return l.readInto(c, room)
	}
	b := l.reads
	if b.used > readBufferBytes-minReadBytes {
		t.runBatch()
	}
	if len(t.batch) == 0 {
		b.used = 0
	}
	room := b.bytes[b.used:]
	if c.socket.long {
		room = room[:newBufferBytes] // enough to learn the length, and little to copy
	}
	n := l.readInto(c, room)
	b.used += n
	if c.socket.long = c.framer.Expects() > readBufferBytes; n == len(room) {
		if room = t.roomForRest(c); room != nil {
			n += l.readInto(c, room)
		}
	}
	return n
}

// roomForRest returns where to read the rest of a long argument so that received need not copy it, or nil. What is only
// declared gets room once a buffer's worth of it has come, and then a step at a time.
func (t *turn) roomForRest(c *conn) []byte {
	have := len(c.held.bytes)
	missing := min(c.framer.Expects()-have, maxBufferedInputBytes)
	if have < newBufferBytes || missing < newBufferBytes || c.tls != nil || c.paused() || c.hasInput() {
		return nil
	}
	return c.held.room(&t.server.buffers, missing)
}

func (l *loop) readInto(c *conn, room []byte) int {
	switch n, errno := nowait.Receive(c.socket.fd, room); {
	case errno == unix.EAGAIN:
	case errno != 0:
		l.turn.failed(c)
	case n == 0:
		l.turn.endOfInput(c)
	default:
		l.turn.received(c, room[:n])
		return n
	}
	return 0
}
