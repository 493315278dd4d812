package testkit

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
)

// Timeout bounds every wait. It is long because it only turns a hang into a
// failure; no test may depend on it for speed.
const Timeout = 30 * time.Second

// Client is one connection that speaks RESP2 and RESP3 and interprets nothing.
//
// An I/O error fails the test, except in the Try methods, which return it and
// so suit other goroutines and connections that are expected to close. One
// goroutine may send while another receives.
type Client struct {
	t      testing.TB
	conn   net.Conn
	in     *client.Reader
	queued []byte
}

// Dial connects to host:port, or to a Unix socket if addr contains a slash.
// The connection is closed when the test ends.
func Dial(t testing.TB, addr string) *Client {
	t.Helper()
	network := "tcp"
	if strings.ContainsAny(addr, `/\`) {
		network = "unix"
	}
	conn, err := net.DialTimeout(network, addr, Timeout)
	if err != nil {
		t.Fatalf("connecting to %s: %v", addr, err)
	}
	return Over(t, conn)
}

// Over is Dial for a connection that is already made, such as one with TLS.
func Over(t testing.TB, conn net.Conn) *Client {
	c := &Client{t: t, conn: conn}
	c.in = client.NewReader(bufio.NewReader(deadlineReader{conn}), client.DefaultLimits())
	t.Cleanup(c.Close)
	return c
}

// Close closes the connection. It may be called more than once.
func (c *Client) Close() { _ = c.conn.Close() }

// Conn returns the underlying connection, for its addresses or a half-close.
func (c *Client) Conn() net.Conn { return c.conn }

// Do sends one command and returns the next reply.
func (c *Client) Do(args ...string) Reply {
	c.t.Helper()
	reply, err := c.TryDo(args...)
	if err != nil {
		c.t.Fatalf("%.60q: %v", args, err)
	}
	return reply
}

// TryDo is Do, returning an I/O error.
func (c *Client) TryDo(args ...string) (Reply, error) {
	c.Send(args...)
	if err := c.TryFlush(); err != nil {
		return Reply{}, err
	}
	return c.TryReceive()
}

// Send queues a command until the next Flush.
func (c *Client) Send(args ...string) { c.queued = client.AppendCommand(c.queued, args...) }

// Write sends anything queued and then raw, byte for byte.
func (c *Client) Write(raw string) {
	c.t.Helper()
	c.queued = append(c.queued, raw...)
	c.Flush()
}

// Flush sends the queued commands.
func (c *Client) Flush() {
	c.t.Helper()
	if err := c.TryFlush(); err != nil {
		c.t.Fatal(err)
	}
}

// TryFlush is Flush, returning an I/O error.
func (c *Client) TryFlush() error {
	queued := c.queued
	c.queued = queued[:0]
	err := c.conn.SetWriteDeadline(time.Now().Add(Timeout))
	if err == nil {
		_, err = c.conn.Write(queued)
	}
	if err != nil {
		return fmt.Errorf("sending: %w", err)
	}
	return nil
}

// Receive returns the next reply or push.
func (c *Client) Receive() Reply {
	c.t.Helper()
	reply, err := c.TryReceive()
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

// TryReceive is Receive, returning an error. It wraps io.EOF if the server
// closed the connection between replies.
func (c *Client) TryReceive() (Reply, error) {
	reply, err := c.in.Read()
	if err != nil {
		err = fmt.Errorf("receiving: %w", err)
	}
	return reply, err
}

type deadlineReader struct{ conn net.Conn }

func (r deadlineReader) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(Timeout)); err != nil {
		return 0, err
	}
	return r.conn.Read(p)
}
