package server

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/uring"
)

const (
	uringEntries = 1024
	// Receives that ran out of buffers are started again this many a turn, or most would only run out again.
	starvedPerTurn = 128
)

// An operation's tag is its descriptor and one of these.
const (
	opReceive = iota
	opSend
	opCancel
	opWake
	opKinds
)

// uringPoller drives a loop by completion. Each socket has one standing receive, which draws on buffers that
// all share, and at most one send.
type uringPoller struct {
	loop *loop
	ring *uring.Ring
	// starved is the connections whose receive ended for want of a buffer, first come first.
	starved []*conn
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
	fed := min(len(p.starved), starvedPerTurn)
	for _, c := range p.starved[:fed] {
		c.socket.starved = false
		t.touch(c)
	}
	p.starved = p.starved[fed:]

	p.ring.Enter(sleep && fed == 0)
	t.begin()
	for done := range p.ring.Completions() {
		switch done.Tag % opKinds {
		case opWake:
			p.ring.ReadCounter(p.loop.inbox.eventFD, opWake)
		case opReceive:
			p.received(p.loop.conns[done.Tag/opKinds], done)
		case opSend:
			c := p.loop.conns[done.Tag/opKinds]
			t.touch(c)
			if c.socket.writing = false; done.Result < 0 {
				t.failed(c)
			} else {
				t.sent(c, int(done.Result))
			}
		}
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
		t.received(c, data)
	case done.Result == 0:
		t.endOfInput(c)
	case done.Result == -int32(unix.ENOBUFS):
		c.socket.starved = true
		p.starved = append(p.starved, c)
	case done.Result != -int32(unix.ECANCELED):
		t.failed(c)
	}
}

func (p *uringPoller) flush(c *conn) (quiet bool) {
	s := &c.socket
	if output := c.output(); output != nil && !s.writing {
		s.writing = true
		p.ring.Send(s.fd, output[:min(len(output), highWaterBytes)], tag(c, opSend))
	} else if c.aborted && s.writing {
		p.ring.Cancel(tag(c, opSend), opCancel)
	}
	switch wanted := c.wantsInput(); {
	case wanted && !s.reading && !s.starved:
		s.reading = true
		p.ring.Receive(s.fd, !c.client.Unix, tag(c, opReceive))
	case !wanted && s.reading && !s.cancelled:
		s.cancelled = true
		p.ring.Cancel(tag(c, opReceive), opCancel)
	}
	return !s.reading && !s.writing
}
