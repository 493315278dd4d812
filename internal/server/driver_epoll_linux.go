package server

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/nowait"
)

const epollEvents = 256

// epollPoller drives a loop by readiness.
type epollPoller struct {
	loop    *loop
	fd      int
	message nowait.Message
	events  [epollEvents]unix.EpollEvent
}

func openEpoll(l *loop) (poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("epoll_create1: %w", err)
	}
	wake := unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(l.inbox.eventFD)}
	if err := unix.EpollCtl(fd, unix.EPOLL_CTL_ADD, l.inbox.eventFD, &wake); err != nil {
		closeFD(fd)
		return nil, fmt.Errorf("epoll_ctl: %w", err)
	}
	return &epollPoller{loop: l, fd: fd}, nil
}

func (p *epollPoller) close() { closeFD(p.fd) }

func (p *epollPoller) poll(sleep bool) {
	timeout := 0
	if sleep {
		timeout = -1
	}
	n, err := unix.EpollWait(p.fd, p.events[:], timeout)
	if err != nil && !errors.Is(err, unix.EINTR) {
		panic(fmt.Sprintf("epoll_wait: %v", err))
	}
	t := &p.loop.turn
	t.begin()
	for _, event := range p.events[:max(n, 0)] {
		if int(event.Fd) == p.loop.inbox.eventFD {
			var count [8]byte
			_, _ = unix.Read(p.loop.inbox.eventFD, count[:]) // it is readable, and this is its only reader
			continue
		}
		c := p.loop.conns[event.Fd]
		if t.touch(c); event.Events != unix.EPOLLOUT && c.socket.reading {
			p.loop.read(c)
		}
	}
}

func (p *epollPoller) flush(c *conn) (quiet bool) {
	t := &p.loop.turn
	for budget := highWaterBytes; budget > 0; {
		output := c.outputPieces(p.loop.pieces[:])
		if output == nil {
			break
		}
		n, errno := nowait.Send(c.socket.fd, output, &p.message)
		if errno != 0 {
			if errno != unix.EAGAIN {
				t.failed(c)
			}
			break
		}
		t.sent(c, n)
		budget -= n
	}
	c.client.Show(c.activity())
	p.watch(c, c.wantsInput(), c.output() != nil)
	return true
}

// watch sets what a socket is watched for. One that needs nothing is removed, or a hang-up would be reported
// for ever.
func (p *epollPoller) watch(c *conn, reading, writing bool) {
	s := &c.socket
	if s.reading == reading && s.writing == writing {
		return
	}
	op, event := unix.EPOLL_CTL_MOD, unix.EpollEvent{Fd: int32(s.fd)}
	if reading {
		event.Events |= unix.EPOLLIN
	}
	if writing {
		event.Events |= unix.EPOLLOUT
	}
	if !s.reading && !s.writing {
		op = unix.EPOLL_CTL_ADD
	} else if event.Events == 0 {
		op = unix.EPOLL_CTL_DEL
	}
	if err := unix.EpollCtl(p.fd, op, s.fd, &event); err != nil {
		c.server.logger.Warn("Closed a client that epoll could not watch", "addr", c.client.Addr, "error", err)
		p.loop.turn.failed(c)
		return
	}
	s.reading, s.writing = reading, writing
}
