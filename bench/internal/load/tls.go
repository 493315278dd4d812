package load

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

const greetingTimeoutMillis = 10_000

// A session is TLS on a socket for the handshake, and afterwards on bytes that the generator moves.
type session struct {
	net.Conn // for the methods that package tls does not call
	fd       int
	tls      *tls.Conn

	established   bool
	input, output []byte
	plain         [16 << 10]byte
}

// Secure shakes hands on each connection.
func (g *Generator) Secure(config *tls.Config) error {
	for _, c := range g.conns {
		s := &session{fd: c.fd}
		s.tls = tls.Client(s, config)
		if err := s.tls.Handshake(); err != nil {
			return fmt.Errorf("shaking hands: %w", err)
		}
		s.established, c.tls = true, s
	}
	return nil
}

func (s *session) Read(p []byte) (int, error) {
	if !s.established {
		if err := awaitInput(s.fd); err != nil {
			return 0, err
		}
		n, err := receive(s.fd, p)
		if n == 0 && err == nil {
			err = io.EOF
		}
		return n, err
	}
	n := copy(p, s.input)
	if s.input = s.input[n:]; n == 0 {
		return 0, os.ErrDeadlineExceeded
	}
	return n, nil
}

func (s *session) Write(p []byte) (int, error) {
	if !s.established {
		return unix.Write(s.fd, p)
	}
	s.output = append(s.output, p...)
	return len(p), nil
}

// seal returns the records for a batch. They are valid until the next call.
func (s *session) seal(batch []byte) ([]byte, error) {
	s.output = s.output[:0]
	_, err := s.tls.Write(batch)
	return s.output, err
}

// open passes on the text of the records that have arrived whole.
func (s *session) open(records []byte, take func([]byte) error) error {
	for s.input = records; ; {
		n, err := s.tls.Read(s.plain[:])
		if err := take(s.plain[:n]); err != nil {
			return err
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func awaitInput(fd int) error {
	for {
		switch n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, greetingTimeoutMillis); {
		case errors.Is(err, unix.EINTR):
		case err == nil && n == 0:
			return errors.New("the server does not answer")
		default:
			return err
		}
	}
}
