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
	in, out transfer
	// These are made once, since a closure for each call would be allocated.
	receive func(fd uintptr) (done bool)
	send    func(fd uintptr)
}

type transfer struct {
	bytes []byte
	count int
	errno unix.Errno
}

// streamOf returns the fastest way to use a socket.
func streamOf(socket net.Conn) stream {
	s := &plainSocket{raw: rawOf(socket)}
	if s.raw == nil {
		return waitingStream{socket}
	}
	s.receive = func(fd uintptr) bool {
		s.in.count, s.in.errno = nowait.Receive(int(fd), s.in.bytes)
		return s.in.errno != unix.EAGAIN
	}
	s.send = func(fd uintptr) { s.out.count, s.out.errno = nowait.Send(int(fd), s.out.bytes) }
	return s
}

func (s *plainSocket) Read(b []byte) (int, error) {
	s.in.bytes = b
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

func (s *plainSocket) writeWhatFits(b []byte) int {
	s.out.bytes = b
	err := s.raw.Control(s.send)
	if s.out.bytes = nil; err != nil || s.out.errno != 0 {
		return 0
	}
	return s.out.count
}
