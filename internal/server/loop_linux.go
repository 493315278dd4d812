package server

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/nowait"
)

// Go's monitor thread takes the P from a goroutine that has run for 10 ms and is in a system call. It then wakes
// every 20 µs for a while, at the cost of a busy loop on the same core. Yielding sooner keeps it asleep.
const yieldInterval = 8 * time.Millisecond

// poller is the part of a loop that differs between epoll and io_uring.
type poller interface {
	// poll reports to the turn what has happened to sockets. If sleep is set, it first waits until something
	// has, or the loop's eventfd is written.
	poll(sleep bool)
	// flush sends a connection's output, and asks for the events that it now needs. It reports whether the
	// kernel has finished with the socket, which matters once the connection is done.
	flush(c *conn) (quiet bool)
	close()
}

// loop serves many connections on one thread.
type loop struct {
	turn     turn
	poller   poller
	conns    []*conn // by descriptor
	load     atomic.Int32
	stopping bool
	reads    *readBuffer
	pieces   [nowait.MaxPieces][]byte // room for a connection's output
	linger   linger

	inbox   inbox
	events  []event
	flushed []*conn
}

// inbox takes work for a loop from other goroutines.
type inbox struct {
	mu       sync.Mutex
	events   []event
	eventFD  int
	closing  sync.RWMutex // keeps eventFD open
	filled   atomic.Bool
	sleeping atomic.Bool
}

type event struct {
	conn *conn
	run  func(*turn) // nil if the connection only needs a turn
}

func (l *loop) post(c *conn, f func(*turn)) {
	in := &l.inbox
	in.mu.Lock()
	in.events = append(in.events, event{c, f})
	in.filled.Store(true)
	in.mu.Unlock() // first, since the loop may take this thread's core as it wakes
	in.closing.RLock()
	defer in.closing.RUnlock()
	if in.sleeping.Swap(false) {
		_, _ = unix.Write(in.eventFD, []byte{1, 0, 0, 0, 0, 0, 0, 0}) // any value but 0 wakes the loop
	}
}

func (l *loop) wake(c *conn) { l.post(c, nil) }

func (l *loop) adopt(c *conn, fd int) {
	c.home, c.socket.fd = l, fd
	l.load.Add(1)
	l.post(nil, func(t *turn) {
		for fd >= len(l.conns) {
			l.conns = append(l.conns, nil)
		}
		l.conns[fd] = c
		if t.touch(c); c.tls != nil {
			t.decrypt(c, nil) // what came with the handshake
			t.runBatch()
		}
	})
}

func (l *loop) run(open func(*loop) (poller, error), opened chan<- error) {
	// A ring belongs to one thread. This one is never unlocked, so it ends with the loop.
	runtime.LockOSThread()
	var err error
	if l.inbox.eventFD, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		opened <- fmt.Errorf("eventfd: %w", err)
		return
	}
	defer func() {
		l.inbox.closing.Lock()
		defer l.inbox.closing.Unlock()
		closeFD(l.inbox.eventFD)
	}()
	l.poller, err = open(l)
	if opened <- err; err != nil {
		return
	}
	defer l.poller.close()
	for yielded := time.Duration(0); !l.stopping; {
		l.poll()
		l.takePosts()
		l.turn.runScripts(l.turnDuringScript)
		l.flush()
		if l.turn.now-yielded > yieldInterval {
			yielded = l.turn.now
			runtime.Gosched()
		}
	}
}

func (l *loop) turnDuringScript() {
	l.poller.poll(false)
	l.takePosts()
	l.flush()
	runtime.Gosched()
}

func (l *loop) poll() {
	woke := l.turn.woke
	switch l.turn.woke = false; {
	case !l.turn.idle():
		l.poller.poll(false)
	case woke:
		// Go leaves a goroutine with the P that woke it, for 50 µs or more, in the hope that the waker will yield.
		runtime.Gosched()
		l.sleep()
	case l.linger.awaitsClient():
		l.awaitLoneClient()
	default:
		l.sleep()
	}
}

func (l *loop) sleep() {
	l.inbox.sleeping.Store(true)
	l.poller.poll(!l.inbox.filled.Load())
	l.inbox.sleeping.Store(false)
}

func (l *loop) takePosts() {
	l.turn.runBatch()
	if !l.inbox.filled.Load() {
		return
	}
	l.inbox.mu.Lock()
	l.events, l.inbox.events = l.inbox.events, l.events[:0]
	l.inbox.filled.Store(false)
	l.inbox.mu.Unlock()
	for _, e := range l.events {
		if e.conn != nil {
			if e.conn.socket.fd < 0 {
				continue
			}
			l.turn.touch(e.conn)
		}
		if e.run != nil {
			e.run(&l.turn)
		}
	}
	clear(l.events)
}

// flush ends the turn. A connection that is touched from here on is part of the next, which will not sleep.
func (l *loop) flush() {
	l.flushed = l.turn.finish(l.flushed)
	l.linger.served(l.flushed)
	l.turn.woke = l.turn.executor.EndTurn() || l.turn.woke
	for _, c := range l.flushed {
		if c.socket.fd < 0 {
			continue
		}
		switch quiet := l.poller.flush(c); {
		case quiet && c.done():
			c.release()
			closeFD(c.socket.fd)
			l.conns[c.socket.fd], c.socket.fd = nil, -1
			l.load.Add(-1)
			c.server.conns.Done()
		case c.runnable():
			l.turn.touch(c)
		}
	}
	clear(l.flushed)
	clear(l.pieces[:])
	l.turn.publishTraffic()
}
