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
	t, b := &l.turn, l.reads
	room := t.roomForRest(c)
	shared := room == nil
	if shared {
		if b.used > readBufferBytes-minReadBytes {
			t.runBatch()
		}
		if len(t.batch) == 0 {
			b.used = 0
		}
		room = b.bytes[b.used:]
	}
	switch n, errno := nowait.Receive(c.socket.fd, room); {
	case errno == unix.EAGAIN:
	case errno != 0:
		t.failed(c)
	case n == 0:
		t.endOfInput(c)
	default:
		if shared {
			b.used += n
		}
		t.received(c, room[:n])
		return n
	}
	return 0
}
