package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/resp"
)

// inProcessAddr stands for the address of a client that has no socket. Tools expect a port in one.
const inProcessAddr = "in-process:0"

var (
	// ErrSessionClosed means that the session had been closed, so that nothing was run.
	ErrSessionClosed = errors.New("the session is closed")
	// ErrSessionLost means that the session was closed with commands under way, which may have taken effect.
	ErrSessionLost = errors.New("the session was closed before its commands were answered")
	// ErrNoSuchUser means that SessionOptions.User cannot log in.
	ErrNoSuchUser = errors.New("is not defined, or is off")
)

// SessionOptions configures a Session.
type SessionOptions struct {
	// Addr is what CLIENT LIST and the logs show.
	Addr string
	// Remote is for a session on behalf of another machine, which protected mode may refuse.
	Remote bool
	// User is logged in without a password. If it is empty the session starts as any connection does, and may need AUTH.
	User string
}

// Session is a client in the server's own process. It is admitted, listed, checked, blocked, killed and kept waiting for
// the disk as any other is, but its commands run on the caller's goroutine, and nothing is encoded. It starts in RESP3.
//
// One goroutine at a time may call Do, Run, Selected and Pristine. Others may call Receive and Close meanwhile.
type Session struct {
	user string

	// These belong to Run.
	typed     resp.Writer
	ends      []int // of each reply in typed
	allowance command.Allowance

	// The conn is suspended during Run, and its only output is pushes.
	mu       sync.Mutex
	changed  sync.Cond
	conn     conn
	turn     turn
	released bool
	pushed   []byte // taken from that output, and not yet received
}

// OpenSession admits a session, which must be closed.
func (s *Server) OpenSession(o SessionOptions) (*Session, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.listeners.accepting.Done()
	n := &Session{user: o.User, typed: resp.Writer{Typed: true}, turn: turn{server: s}}
	c := &n.conn
	c.server, c.home, c.lastActive, c.holds.losses = s, n, s.instance.Uptime(), len(s.room.knownLosses())
	n.changed.L = &n.mu

	n.mu.Lock() // others can see the client before it is ready
	client, err := s.instance.Connect(command.Peer{
		Addr: cmp.Or(o.Addr, inProcessAddr), LocalAddr: inProcessAddr, FD: -1, Local: !o.Remote, CertifiedUser: o.User,
		Kill: func() { go n.Close() }, Wake: func() { n.wake(c) },
	})
	if err == nil {
		c.client = client
		client.GoInProcess()
		s.conns.Add(1)
		n.settle()
	}
	if n.mu.Unlock(); err != nil {
		return nil, err
	}
	if o.User != "" && client.UserName() != o.User {
		n.Close()
		return nil, fmt.Errorf("the user %q %w", o.User, ErrNoSuchUser)
	}
	return n, nil
}

// Dial returns a connection to the server that speaks the protocol, but through memory.
func (s *Server) Dial() (net.Conn, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.listeners.accepting.Done()
	near, far := net.Pipe()
	s.admitPlain(pipe{far})
	return near, nil
}

// pipe is the server's end of a connection from Dial.
type pipe struct{ net.Conn }

// enter starts the server, and keeps it from closing until listeners.accepting is told that a client has been admitted.
func (s *Server) enter() error {
	if err := s.Start(); err != nil {
		return err
	}
	s.listeners.mu.Lock()
	defer s.listeners.mu.Unlock()
	if s.listeners.closed {
		return net.ErrClosed
	}
	s.listeners.accepting.Add(1)
	return nil
}

func (n *Session) post(_ *conn, f func(*turn)) { go n.takeTurn(f) }

func (n *Session) wake(c *conn) { n.post(c, func(*turn) {}) }

func (n *Session) takeTurn(event func(*turn)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.released {
		event(&n.turn)
		n.settle()
	}
}

// settle is a turn with no input. It needs mu.
func (n *Session) settle() { n.settleAt(n.conn.server.instance.Uptime()) }

func (n *Session) settleAt(now time.Duration) {
	c, t := &n.conn, &n.turn
	t.now = now
	t.touch(c)
	t.finish(t.touched)
	if n.released = c.closing() && !c.suspended; n.released {
		c.release()
		c.server.conns.Done()
	}
	n.changed.Broadcast()
}

// Close ends the session, and any wait in Run or Receive. It may be called more than once.
func (n *Session) Close() { n.takeTurn(func(*turn) { n.conn.abort() }) }

// Pristine reports whether a session that was opened for a user is as it was then, so that another caller could have it.
func (n *Session) Pristine() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.conn.client.Pristine() && n.conn.client.UserName() == n.user
}

// Selected returns the session's database and its user, which is "" until it has logged in.
func (n *Session) Selected() (db int, user string) { return n.conn.client.DB, n.conn.client.UserName() }

// Closed reports whether the session has been closed or killed. Any goroutine may call it.
func (n *Session) Closed() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.released || n.conn.aborted || n.conn.client.Expelled()
}

// Receive returns the next message, invalidation or line for a monitor, once what it reveals is durable. A session
// that falls behind is closed by client-output-buffer-limit.
func (n *Session) Receive(ctx context.Context) (resp.Reply, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for c := &n.conn; ; {
		if push, size := resp.ReadPush(n.pushed); size > 0 && !n.released {
			if n.pushed = n.pushed[size:]; len(n.pushed) == 0 {
				n.pushed = nil
			}
			return push, nil
		}
		switch output := c.output(); {
		case n.released:
			return resp.Reply{}, ErrSessionClosed
		case output != nil:
			n.pushed = append(n.pushed, output...)
			c.sending.drop(&c.server.buffers, len(output))
			c.holds.sorted -= len(output)
			n.settle()
		case ctx.Err() != nil:
			return resp.Reply{}, ctx.Err()
		default:
			stop := context.AfterFunc(ctx, func() { n.wake(c) })
			n.changed.Wait()
			stop()
		}
	}
}
