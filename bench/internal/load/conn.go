package load

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// A conn has at most one batch outstanding.
type conn struct {
	fd, epoll int
	id        int32
	events    uint32 // what epoll watches for

	unsent   []byte
	commands int           // in the outstanding batch; 0 when idle
	due      time.Duration // when that batch was meant to leave
	scanner  resp.Scanner
	tls      *session // nil for plain text
}

func (c *conn) watch(op int, events uint32) error {
	c.events = events
	return unix.EpollCtl(c.epoll, op, c.fd, &unix.EpollEvent{Events: events, Fd: c.id})
}

func (c *conn) start(b template.Batch, due time.Duration) error {
	c.unsent, c.commands, c.due = b.Bytes, b.Commands, due
	c.scanner.Counts = resp.Counts{}
	if c.tls != nil {
		var err error
		if c.unsent, err = c.tls.seal(b.Bytes); err != nil {
			return err
		}
	}
	return c.flush()
}

// flush sends what the socket will take, and asks to hear when it takes more.
func (c *conn) flush() error {
	n, err := send(c.fd, c.unsent)
	if err != nil && !errors.Is(err, unix.EAGAIN) {
		return fmt.Errorf("sending: %w", err)
	}
	events := uint32(unix.EPOLLIN)
	if c.unsent = c.unsent[n:]; len(c.unsent) > 0 {
		events |= unix.EPOLLOUT
	}
	if events == c.events {
		return nil
	}
	return c.watch(unix.EPOLL_CTL_MOD, events)
}

// serve handles an epoll event and reports whether the batch is now answered.
func (c *conn) serve(events uint32, buf []byte) (done bool, err error) {
	if events&unix.EPOLLOUT != 0 {
		if err := c.flush(); err != nil {
			return false, err
		}
	}
	n, err := receive(c.fd, buf)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("receiving: %w", err)
	case n == 0:
		return false, errors.New("the server closed a connection")
	}
	if c.tls != nil {
		err = c.tls.open(buf[:n], c.scanner.Scan)
	} else {
		err = c.scanner.Scan(buf[:n])
	}
	if err != nil {
		return false, err
	}
	if c.commands == 0 && c.tls == nil || c.commands > 0 && c.scanner.Replies > c.commands {
		return false, errors.New("the server sent more replies than it got commands")
	}
	if c.commands == 0 || c.scanner.Replies < c.commands { // TLS has messages of its own
		return false, nil
	}
	c.commands = 0
	return true, nil
}
