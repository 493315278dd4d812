package load

import (
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/template"
)

const readBufferBytes = 256 << 10

// A Generator is a pool of connections to one server, and its place in a stream.
type Generator struct {
	epoll  int
	conns  []*conn
	events []unix.EpollEvent
	buf    []byte

	audience audience

	stream []template.Batch
	next   int // carries over between runs, so that short ones cover the stream too
}

// Connect opens a pool of conns connections that will send stream in a cycle.
func Connect(addr Address, conns int, stream []template.Batch) (*Generator, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating an epoll instance: %w", err)
	}
	g := &Generator{
		epoll:  epoll,
		events: make([]unix.EpollEvent, conns),
		buf:    make([]byte, readBufferBytes),
		stream: stream,
	}
	for range conns {
		if err := g.add(addr); err != nil {
			g.Close()
			return nil, err
		}
	}
	return g, nil
}

func (g *Generator) add(addr Address) error {
	fd, err := dial(addr)
	if err != nil {
		return err
	}
	c := &conn{fd: fd, epoll: g.epoll, id: int32(len(g.conns))}
	g.conns = append(g.conns, c)
	return c.watch(unix.EPOLL_CTL_ADD, unix.EPOLLIN)
}

// Greet sends each connection a command, such as AUTH, and waits for its reply, which must not be an error.
func (g *Generator) Greet(command []byte) error {
	for _, c := range g.conns {
		err := c.start(template.Batch{Bytes: command, Commands: 1}, 0)
		for done := false; err == nil && !done; {
			if err = awaitInput(c.fd); err == nil {
				done, err = c.serve(0, g.buf)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Load replaces the stream.
func (g *Generator) Load(stream []template.Batch) { g.stream, g.next = stream, 0 }

// Close closes the connections.
func (g *Generator) Close() {
	for _, c := range g.conns {
		_ = unix.Close(c.fd)
	}
	for _, fd := range g.audience.fds {
		_ = unix.Close(fd)
	}
	_ = unix.Close(g.epoll)
}

func (g *Generator) nextBatch() template.Batch {
	b := g.stream[g.next]
	if g.next++; g.next == len(g.stream) {
		g.next = 0
	}
	return b
}
