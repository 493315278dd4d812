// Package floor is the least that a server can do: it answers every so many bytes with a fixed reply, and never looks
// at them. It uses Sorrel's own io_uring package in the way that Sorrel's loop does, so what it costs is the kernel's.
package floor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/internal/uring"
)

// Command, as the benchmark's first argument, makes it the floor.
const Command = "serve-floor"

const (
	listenerFD  = 3
	ringEntries = 1024

	// These are as in Sorrel's loop. Yielding keeps Go's monitor thread asleep, a lone client is awaited without
	// sleeping, and large batches are read directly and not through the ring's buffers.
	yieldInterval   = 8 * time.Millisecond
	loneClientWait  = 100 * time.Microsecond
	maxSendBytes    = 512 << 10
	bulkBytes       = 32_000
	bulkBufferBytes = 256 << 10
)

// A Traffic is what the floor is to expect.
type Traffic struct {
	Conns, Pipeline int
	RequestBytes    int
	// ValueBytes is the length of the string in a reply, or 0 for OK.
	ValueBytes int
}

// Start starts this program as the floor, where spec would start a server.
func Start(spec server.Spec, t Traffic) (*server.Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	spec.Name, spec.Path, spec.Args = "floor", self, []string{Command, fmt.Sprint(t.Conns, t.Pipeline, t.RequestBytes, t.ValueBytes)}
	return spec.StartOnListener()
}

// Main serves the traffic that Start has put in the argument after Command, until a client hangs up.
func Main(arg string) error {
	var t Traffic
	if _, err := fmt.Sscan(arg, &t.Conns, &t.Pipeline, &t.RequestBytes, &t.ValueBytes); err != nil {
		return fmt.Errorf("reading the traffic %q: %w", arg, err)
	}
	runtime.LockOSThread()
	ring, err := uring.Open(ringEntries)
	if err != nil {
		return err
	}
	reply := []byte("+OK\r\n")
	if t.ValueBytes > 0 {
		reply = resp.AppendBulk(nil, make([]byte, t.ValueBytes))
	}
	l := loop{ring: ring, requestBytes: t.RequestBytes, replyBytes: len(reply), replies: bytes.Repeat(reply, maxSendBytes/len(reply)+2)}
	if t.Pipeline*t.RequestBytes >= bulkBytes {
		l.bulk = make([]byte, bulkBufferBytes)
	}
	if err := l.accept(t.Conns); err != nil {
		return err
	}
	for sleep, worked, yielded := true, time.Now(), time.Now(); l.turn(sleep); {
		now := time.Now()
		if len(l.touched) > 0 {
			worked = now
		}
		if sleep = t.Conns > 1 || now.Sub(worked) > loneClientWait; now.Sub(yielded) > yieldInterval {
			yielded = now
			runtime.Gosched()
		}
	}
	return nil
}

type loop struct {
	ring                     *uring.Ring
	requestBytes, replyBytes int
	replies, bulk            []byte
	conns                    []conn
	touched                  []int
}

type conn struct {
	fd               int
	received, sent   int // bytes in all
	reading, writing bool
}

// An operation's tag is twice its connection's index, plus one of these.
const opReceive, opSend = 0, 1

func (l *loop) accept(conns int) error {
	if err := unix.SetNonblock(listenerFD, false); err != nil {
		return err
	}
	for len(l.conns) < conns {
		fd, _, err := unix.Accept4(listenerFD, unix.SOCK_NONBLOCK)
		if err == nil {
			l.touched, l.conns = append(l.touched, len(l.conns)), append(l.conns, conn{fd: fd})
			err = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return fmt.Errorf("accepting: %w", err)
		}
	}
	return nil
}

// turn starts what the touched connections need, and takes what has completed. It reports whether all are still open.
func (l *loop) turn(sleep bool) bool {
	l.ring.ReturnBuffers()
	for _, i := range l.touched {
		c := &l.conns[i]
		if owed := c.received/l.requestBytes*l.replyBytes - c.sent; owed > 0 && !c.writing {
			c.writing = true
			l.ring.Send(c.fd, l.replies[c.sent%l.replyBytes:][:min(owed, maxSendBytes)], uint64(2*i+opSend))
		}
		if !c.reading && l.bulk != nil {
			l.ring.AwaitReadable(c.fd, uint64(2*i+opReceive))
		} else if !c.reading {
			l.ring.Receive(c.fd, uint64(2*i+opReceive))
		}
		c.reading = true
	}
	l.touched = l.touched[:0]
	l.ring.Enter(sleep)
	for done := range l.ring.Completions() {
		c := &l.conns[done.Tag/2]
		switch {
		case done.Tag%2 == opSend:
			c.writing, c.sent = false, c.sent+int(done.Result)
		case l.bulk != nil:
			n, _ := unix.Read(c.fd, l.bulk) // an error ends the floor, as the end of the input does
			c.reading, c.received, done.Result = false, c.received+n, int32(n)
		default:
			c.reading, c.received = done.More(), c.received+len(l.ring.Received(done))
		}
		if done.Result <= 0 && done.Result != -int32(unix.ENOBUFS) {
			return false
		}
		l.touched = append(l.touched, int(done.Tag/2))
	}
	return true
}
