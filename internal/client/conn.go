package client

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
)

// Error is a server's error reply.
type Error string

func (e Error) Error() string { return string(e) }

// Conn is a connection. One goroutine may send while another receives, and any may close it.
type Conn struct {
	net.Conn
	// In holds what has arrived and has not been received, for a caller that goes on to read something else.
	In *bufio.Reader
	// OnPush, if set, is given the pushes that Reply passes over.
	OnPush func(Reply)

	replies *Reader
	queued  []byte
}

// Over returns a Conn for a connection that is already made.
func Over(conn net.Conn) *Conn {
	in := bufio.NewReaderSize(conn, keptFrameBytes)
	return &Conn{Conn: conn, In: in, replies: NewReader(in, DefaultLimits())}
}

// Dial connects and starts a session. Once it has returned, ctx no longer matters.
func Dial(ctx context.Context, o Options) (*Conn, error) {
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	network, dial := "tcp", new(net.Dialer).DialContext
	if o.Unix {
		network = "unix"
	}
	if o.TLS != nil {
		dial = (&tls.Dialer{Config: o.TLS}).DialContext
	}
	conn, err := dial(ctx, network, o.Addr)
	if err != nil {
		return nil, err
	}
	c := Over(conn)
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	if err = c.greet(&o); !stop() {
		err = fmt.Errorf("starting a session: %w", ctx.Err())
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) greet(o *Options) error {
	for _, command := range o.greeting() {
		if _, err := c.Call(command...); err != nil {
			return fmt.Errorf("%s failed: %w", command[0], err)
		}
	}
	return nil
}

// AppendCommand appends a command's wire form.
func AppendCommand(dst []byte, args ...string) []byte {
	header := func(kind byte, n int) { dst = append(strconv.AppendInt(append(dst, kind), int64(n), 10), "\r\n"...) }
	header('*', len(args))
	for _, arg := range args {
		header('$', len(arg))
		dst = append(append(dst, arg...), "\r\n"...)
	}
	return dst
}

// Send queues a command until the next Flush.
func (c *Conn) Send(args ...string) { c.queued = AppendCommand(c.queued, args...) }

// Flush sends the queued commands.
func (c *Conn) Flush() error {
	_, err := c.Write(c.queued)
	if c.queued = c.queued[:0]; cap(c.queued) > keptFrameBytes {
		c.queued = nil
	}
	return err
}

// Read reads what follows the last reply.
func (c *Conn) Read(p []byte) (int, error) { return c.In.Read(p) }

// Receive returns the next reply or push.
func (c *Conn) Receive() (Reply, error) { return c.replies.Read() }

// Reply returns the next reply that is not a push.
func (c *Conn) Reply() (Reply, error) {
	for {
		reply, err := c.Receive()
		if err != nil || reply.Type != '>' {
			return reply, err
		}
		if c.OnPush != nil {
			c.OnPush(reply)
		}
	}
}

// Do sends a command and returns its reply, which may be an error reply.
func (c *Conn) Do(args ...string) (Reply, error) {
	c.Send(args...)
	if err := c.Flush(); err != nil {
		return Reply{}, err
	}
	return c.Reply()
}

// Call is Do that returns an error reply as an Error.
func (c *Conn) Call(args ...string) (Reply, error) {
	reply, err := c.Do(args...)
	if reply.IsError() {
		err = Error(reply.Text)
	}
	return reply, err
}
