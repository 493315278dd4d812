package server

import (
	"io"
	"net"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/nowait"
)

// rawOf returns the descriptor of a socket that nothing wraps, or nil.
func rawOf(socket net.Conn) syscall.RawConn {
	var raw syscall.RawConn
	switch socket := socket.(type) { // these fail only for a socket that was never opened
	case *net.TCPConn:
		raw, _ = socket.SyscallConn()
	case *net.UnixConn:
		raw, _ = socket.SyscallConn()
	}
	return raw
}

// plainSocket leaves only the waiting to package net, whose own reads and writes cost a tenth of a short request.
// One goroutine may read while another writes.
type plainSocket struct {
	raw     syscall.RawConn
	in, out result
	room    []byte
	pieces  [][]byte
	message nowait.Message
	// These are made once, since a closure for each call would be allocated.
	receive func(fd uintptr) (done bool)
	send    func(fd uintptr)
}

// result is that of a system call.
type result struct {
	count int
	errno unix.Errno
}

// streamOf returns the fastest way to use a socket.
func streamOf(socket net.Conn) stream {
	s := &plainSocket{raw: rawOf(socket), pieces: make([][]byte, 0, nowait.MaxPieces)}
	if s.raw == nil {
		return waitingStream{socket}
	}
	s.receive = func(fd uintptr) bool {
		s.in.count, s.in.errno = nowait.Receive(int(fd), s.room)
		return s.in.errno != unix.EAGAIN
	}
	s.send = func(fd uintptr) { s.out.count, s.out.errno = nowait.Send(int(fd), s.pieces, &s.message) }
	return s
}

func (s *plainSocket) Read(b []byte) (int, error) {
	s.room = b
	switch err := s.raw.Read(s.receive); {
	case err != nil:
		return 0, err
	case s.in.errno != 0:
		return 0, s.in.errno
	case s.in.count == 0:
		return 0, io.EOF
	}
	return s.in.count, nil
}

func (s *plainSocket) writeWhatFits(c *conn) int {
	pieces := c.outputPieces(s.pieces)
	if pieces == nil {
		return 0
	}
	s.pieces = pieces
	err := s.raw.Control(s.send)
	if clear(pieces); err != nil || s.out.errno != 0 {
		return 0
	}
	return s.out.count
}
