package server

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/uring"
)

const (
	uringEntries = 1024
	// A connection that brings this much at a time is read directly, which keeps the shared buffers for the others.
	bulkBytes = 32000
	// sendRest is the wait before a send that the ring gave up on is tried again.
	sendRest = 5 * time.Millisecond
)

// An operation's tag is its descriptor and one of these.
const (
	opReceive = iota
	opReadable
	opEnd
	opSend
	opCancel
	opWake
	opKinds
)

// uringPoller drives a loop by completion. Each socket has one standing receive, which draws on buffers that
// all share, and at most one send. One that sends in bulk is only watched instead, and the loop reads it.
type uringPoller struct {
	loop *loop
	ring *uring.Ring
}

func openUring(l *loop) (poller, error) {
	ring, err := uring.Open(uringEntries)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDriverUnavailable, err)
	}
	ring.ReadCounter(l.inbox.eventFD, opWake)
	return &uringPoller{loop: l, ring: ring}, nil
}

func (p *uringPoller) close() { p.ring.Close() }

func tag(c *conn, op uint64) uint64 { return uint64(c.socket.fd)*opKinds + op }

func (p *uringPoller) poll(sleep bool) {
	t := &p.loop.turn
	p.ring.ReturnBuffers()
	p.ring.Enter(sleep)
	t.begin()
	for done := range p.ring.Completions() {
		switch done.Tag % opKinds {
		case opWake:
			p.ring.ReadCounter(p.loop.inbox.eventFD, opWake)
		case opReceive:
			p.received(p.loop.conns[done.Tag/opKinds], done)
		case opReadable:
			c := p.loop.conns[done.Tag/opKinds]
			c.socket.reading, c.socket.cancelled = false, false
			p.read(c)
		case opEnd:
			c := p.loop.conns[done.Tag/opKinds]
			c.socket.awaitingEnd, c.socket.ending = false, true
			t.touch(c)
		case opSend:
			p.sent(p.loop.conns[done.Tag/opKinds], done.Result)
		}
	}
}

func (p *uringPoller) sent(c *conn, result int32) {
	t := &p.loop.turn
	t.touch(c)
	switch c.socket.writing = false; {
	case result == -int32(unix.EAGAIN):
		// The ring cannot wait for room in a socket whose peer has closed its side, since that always counts as ready.
		c.socket.resting = true
		time.AfterFunc(sendRest, func() { p.loop.post(c, func(*turn) { c.socket.resting = false }) })
	case result < 0:
		t.failed(c)
	default:
		t.sent(c, int(result))
	}
}

func (p *uringPoller) received(c *conn, done uring.Completion) {
	t := &p.loop.turn
	if t.touch(c); !done.More() {
		c.socket.reading, c.socket.cancelled = false, false
	}
	data := p.ring.Received(done)
	switch {
	case done.Result > 0:
		c.socket.bulky = c.socket.bulky || len(data) >= bulkBytes
		t.received(c, data)
	case done.Result == 0:
		t.endOfInput(c)
	case done.Result == -int32(unix.ENOBUFS):
		p.read(c)
	case done.Result != -int32(unix.ECANCELED):
		t.failed(c)
	}
}

// read is for a socket that has no receive under way.
func (p *uringPoller) read(c *conn) {
	if p.loop.turn.touch(c); c.wantsInput() {
		c.socket.bulky = p.loop.read(c) >= bulkBytes || len(c.held.bytes) >= bulkBytes || c.socket.long
	}
}

func (p *uringPoller) flush(c *conn) (quiet bool) {
	s := &c.socket
	if output := c.outputPieces(p.loop.pieces[:]); output != nil && !s.writing && !s.resting {
		s.writing = true
		p.ring.SendPieces(s.fd, output, tag(c, opSend))
	} else if c.aborted && s.writing {
		p.ring.Cancel(tag(c, opSend), opCancel)
	}
	p.askForInput(c)
	return !s.reading && !s.writing && !s.awaitingEnd
}

func (p *uringPoller) askForInput(c *conn) {
	s := &c.socket
	wanted, direct := c.wantsInput(), s.bulky || s.ending
	switch {
	case wanted && !s.reading && direct:
		s.reading, s.watched = true, true
		p.ring.AwaitReadable(s.fd, tag(c, opReadable))
	case wanted && !s.reading:
		s.reading, s.watched = true, false
		if p.ring.Receive(s.fd, tag(c, opReceive)); c.client.Unix && !s.awaitingEnd {
			s.awaitingEnd = true
			p.ring.AwaitEnd(s.fd, tag(c, opEnd))
		}
	case !s.reading || s.cancelled:
	case !s.watched && (!wanted || direct):
		s.cancelled = true
		p.ring.Cancel(tag(c, opReceive), opCancel)
	case !wanted:
		s.cancelled = true
		p.ring.Cancel(tag(c, opReadable), opCancel)
	}
	if s.awaitingEnd && c.done() {
		p.ring.Cancel(tag(c, opEnd), opCancel)
	}
}
