package migrate

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// bufferBytes is also the longest reply.
	bufferBytes = 64 << 10
	// patience is how often a link that is waiting asks whether anyone still wants its result.
	patience = 2 * time.Second
)

// The errors of a link that can no longer be used.
var (
	ErrWriting = errors.New("error or timeout writing to target instance")
	ErrReading = errors.New("error or timeout reading to target instance")
)

// Refusal is the target's error reply.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Link is a connection to a target, for one goroutine.
type Link struct {
	target Target
	conn   patientConn
	in     *client.Reader
	out    *bufio.Writer
	broken bool
	idle   *time.Timer
}

// patientConn fails once the other end has been silent for a time.
type patientConn struct {
	net.Conn
	Wait
	timedOut bool
}

// Wait says for how long a link waits.
type Wait struct {
	Timeout time.Duration
	// Abandoned is asked now and then during a silence, and ends it with an error by returning true.
	Abandoned func() bool
}

func (w Wait) dial(address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), w.Timeout)
	defer cancel()
	go func() {
		for sleep.For(ctx, patience) && !w.Abandoned() {
		}
		cancel()
	}()
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// attempt repeats a transfer until it moves some bytes.
func (c *patientConn) attempt(transfer func([]byte) (int, error), b []byte) (int, error) {
	for left := c.Timeout; ; left -= patience {
		if err := c.SetDeadline(time.Now().Add(min(left, patience))); err != nil {
			return 0, err
		}
		switch n, err := transfer(b); {
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return n, err
		case n > 0:
			return n, nil
		case left <= patience || c.Abandoned():
			c.timedOut = true
			return 0, err
		}
	}
}

func (c *patientConn) Read(b []byte) (int, error) { return c.attempt(c.Conn.Read, b) }

func (c *patientConn) Write(b []byte) (sent int, err error) {
	for sent < len(b) {
		n, err := c.attempt(c.Conn.Write, b[sent:])
		if sent += n; err != nil {
			return sent, err
		}
	}
	return sent, nil
}

// Start begins a command of a number of arguments, counting its name. An error in sending comes from Reply.
func (l *Link) Start(args int) { l.header('*', args) }

func (l *Link) header(marker byte, n int) {
	l.send(append(strconv.AppendInt(append(l.out.AvailableBuffer(), marker), int64(n), 10), "\r\n"...))
}

func (l *Link) send(b []byte) { _, _ = l.out.Write(b) } // the writer keeps its error for Flush

// Arg adds an argument.
func (l *Link) Arg(arg []byte) { l.LongArg(len(arg), func(add func([]byte)) { add(arg) }) }

// LongArg adds an argument of a length, which fill gives a piece at a time.
func (l *Link) LongArg(length int, fill func(add func(piece []byte))) {
	l.header('$', length)
	fill(l.send)
	l.send([]byte("\r\n"))
}

// Reply sends what is waiting, and reads the next reply. It returns nil for a status, or else a Refusal, ErrWriting
// or ErrReading.
func (l *Link) Reply() error {
	if l.out.Flush() != nil {
		l.broken = true
		return ErrWriting
	}
	reply, err := l.in.Read()
	if err != nil || reply.Type != '+' && reply.Type != '-' {
		l.broken = true
		return ErrReading
	}
	if reply.IsError() {
		return Refusal(reply.Text)
	}
	return nil
}

// call sends one command and reads its reply.
func (l *Link) call(args ...string) error {
	l.Start(len(args))
	for _, arg := range args {
		l.Arg([]byte(arg))
	}
	return l.Reply()
}
