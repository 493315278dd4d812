package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// A loop decrypts into one buffer, so that a batch can hold the commands of many connections.
	plainBufferBytes = 128 << 10
	minPlainRoom     = 32 << 10
	// Output is encrypted this much at a time, when the socket has taken what came before.
	sealBytes = 128 << 10
	// A client can ask for key updates without reading the answers.
	maxControlBytes = 16 << 10
)

// tlsLayer is a connection's TLS. The handshake takes milliseconds of arithmetic, so a goroutine does it, on the socket.
// A loop then takes the socket over, and passes the records through memory, as bytes in and bytes out.
type tlsLayer struct {
	*tls.Conn
	wire wire
	// flying is the records that the driver is sending, sent how far it has come, and covered their plain bytes.
	flying        *buffer
	sent, covered int
}

// wire is what package tls takes for the network.
type wire struct {
	net.Conn
	pool   *bufferPool // nil until a loop has the socket
	input  []byte
	output *buffer
}

func (w *wire) Read(p []byte) (int, error) {
	switch {
	case w.pool == nil:
		return w.Conn.Read(p)
	case len(w.input) == 0:
		return 0, os.ErrDeadlineExceeded // after which package tls keeps its place in a record
	}
	n := copy(p, w.input)
	w.input = w.input[n:]
	return n, nil
}

func (w *wire) Write(p []byte) (int, error) {
	if w.pool == nil {
		return w.Conn.Write(p)
	}
	if w.output == nil {
		w.output = w.pool.get()
	}
	w.output.bytes = append(w.output.bytes, p...)
	return len(p), nil
}

// shakeHands admits a connection to tls-port once it has proved itself. It does not wait.
func (s *Server) shakeHands(socket net.Conn) {
	ls := &s.listeners
	release := s.instance.ReservePlace()
	if release == nil {
		_ = socket.Close()
		return
	}
	ls.accepting.Go(func() {
		secure := &tlsLayer{wire: wire{Conn: socket}}
		secure.Conn = tls.Server(&secure.wire, ls.tls.Load())
		ctx, cancel := context.WithTimeout(ls.serving, handshakeTimeout)
		defer cancel()
		err := secure.HandshakeContext(ctx)
		if release(); err != nil {
			s.logger.Debug("A TLS handshake failed", "addr", socket.RemoteAddr().String(), "error", err)
			_ = socket.Close()
			return
		}
		s.admit(socket, secure)
	})
}

// commonName returns the name in the client's certificate, if it has shown one that is trusted.
func (s *tlsLayer) commonName() string {
	if chains := s.ConnectionState().VerifiedChains; len(chains) > 0 {
		return chains[0][0].Subject.CommonName
	}
	return ""
}

// decrypt is received for records. Part of one stays in the layer.
func (t *turn) decrypt(c *conn, records []byte) {
	if t.plain == nil {
		t.plain = make([]byte, 0, plainBufferBytes)
	}
	t.touch(c)
	c.tls.wire.input = records
	var err error
	for err == nil {
		if cap(t.plain)-len(t.plain) < minPlainRoom || len(t.batch) == 0 {
			t.runBatch()
			t.plain = t.plain[:0]
		}
		start := len(t.plain)
		for err == nil && len(t.plain) < cap(t.plain) {
			var n int
			n, err = c.tls.Read(t.plain[len(t.plain):cap(t.plain)])
			t.plain = t.plain[:len(t.plain)+n]
		}
		if len(t.plain) > start {
			t.receivedPlain(c, t.plain[start:])
		}
	}
	switch w := &c.tls.wire; {
	case w.output != nil && len(w.output.bytes) > maxControlBytes:
		t.failed(c)
	case err == os.ErrDeadlineExceeded: //nolint:errorlint // the wire's own
	case errors.Is(err, io.EOF):
		t.endOfInput(c)
	default:
		t.failed(c)
	}
	c.tls.wire.input = nil
}

// encryptedOutput is output for a connection with TLS. The plain bytes stay queued until their records are sent.
func (c *conn) encryptedOutput(plain []byte) []byte {
	s := c.tls
	if s.flying == nil {
		if s.covered = min(len(plain), sealBytes); s.covered > 0 {
			if _, err := s.Write(plain[:s.covered]); err != nil {
				c.abort()
			}
		} else if c.done() {
			_ = s.CloseWrite() // a courtesy, which it sends only once
		}
		s.flying, s.sent, s.wire.output = s.wire.output, 0, nil
	}
	if s.flying == nil || c.aborted {
		return nil
	}
	return s.flying.bytes[s.sent:]
}

// advance takes a number of bytes of encryptedOutput that were sent, and returns that of the plain ones now done with.
func (s *tlsLayer) advance(n int) int {
	if s.sent += n; s.sent < len(s.flying.bytes) {
		return 0
	}
	s.wire.pool.put(s.flying)
	s.flying = nil
	return s.covered
}
