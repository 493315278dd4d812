package server

import (
	"errors"
	"io"
	"net"
	"runtime"
	"sync"
)

// idleReadBytes is the size of the only buffer that an idle connection holds. Package net needs one to wait.
const idleReadBytes = 512

// stream is a socket as the reading goroutine uses it.
type stream interface {
	io.Reader
	// writeWhatFits sends some of a connection's output. It does not wait, and leaves an error for the next Write to find.
	writeWhatFits(c *conn) int
}

// waitingStream is a socket whose every write may wait.
type waitingStream struct{ io.Reader }

func (waitingStream) writeWhatFits(*conn) int { return 0 }

// netConn drives one connection with package net: a goroutine reads, and another writes while the socket is behind.
type netConn struct {
	socket net.Conn
	stream stream

	mu       sync.Mutex
	changed  sync.Cond // the reader waits on it until the connection wants input
	conn     *conn
	turn     turn
	writing  bool
	released bool
}

func serveOnNet(c *conn, socket net.Conn) {
	n := &netConn{socket: socket, stream: streamOf(socket), conn: c, turn: turn{server: c.server}}
	n.changed.L, c.home = &n.mu, n
	go n.read()
}

func (n *netConn) post(_ *conn, f func(*turn)) { go n.takeTurn(f) }

func (n *netConn) wake(c *conn) { n.post(c, func(*turn) {}) }

// takeTurn reports an event, and runs what it makes possible.
func (n *netConn) takeTurn(event func(*turn)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.released {
		return
	}
	c, t := n.conn, &n.turn
	for first := true; first || c.runnable() || len(t.scripts) > 0; first = false {
		t.executor = c.server.instance.Borrow()
		t.begin()
		if t.touch(c); first {
			event(t)
		} else if c.client.Expelled() {
			t.failed(c) // the post that says so is waiting for mu
		}
		t.runBatch()
		t.runScripts(func() {}) // other connections have their own goroutines
		t.finish(t.touched)
		n.sendAtOnce()
		c.server.instance.Return(t.executor)
	}
	if output := c.output(); output != nil && !n.writing {
		n.writing = true
		go n.write(output)
	}
	if c.aborted || c.done() {
		_ = n.socket.Close() // ends a read or write under way; a second call changes nothing
	}
	if n.released = c.done() && !n.writing; n.released {
		c.release()
		c.server.conns.Done()
	}
	n.changed.Signal()
}

// sendAtOnce sends what the socket takes without a wait, which is usually all. That saves starting the writer.
func (n *netConn) sendAtOnce() {
	c, t := n.conn, &n.turn
	if n.writing {
		return
	}
	if count := n.stream.writeWhatFits(c); count > 0 {
		t.sent(c, count)
		t.publishTraffic()
		c.client.Show(c.activity())
	}
}

func (n *netConn) write(output []byte) {
	for output != nil {
		count, err := n.socket.Write(output)
		n.takeTurn(func(t *turn) {
			if t.sent(n.conn, count); err != nil {
				t.failed(n.conn)
			}
			output = n.conn.output()
			n.writing = output != nil
		})
	}
}

func (n *netConn) read() {
	pool := &n.conn.server.buffers
	var idle [idleReadBytes]byte
	for busy := false; n.awaitWantsInput(); {
		space, b := idle[:], (*buffer)(nil)
		if busy {
			b = pool.get()
			space = b.bytes[:newBufferBytes]
		}
		count, err := n.stream.Read(space)
		n.takeTurn(func(t *turn) {
			if count > 0 {
				t.received(n.conn, space[:count])
			}
			if errors.Is(err, io.EOF) {
				t.endOfInput(n.conn)
			} else if err != nil {
				t.failed(n.conn)
			}
		})
		if busy {
			pool.put(b)
		}
		busy = count >= idleReadBytes
		// On a busy server the next request comes while the others are served, which saves a read that finds nothing.
		runtime.Gosched()
	}
}

// awaitWantsInput returns false if the connection never will.
func (n *netConn) awaitWantsInput() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	for c := n.conn; !c.wantsInput(); n.changed.Wait() {
		if c.closing() || c.inputEnded {
			return false
		}
	}
	return true
}
