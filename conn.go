package sorrel

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
)

// Conn is one client, which keeps its state from call to call: the effect of SELECT, AUTH, WATCH, MULTI, SUBSCRIBE,
// CLIENT TRACKING and the like. Its commands run one at a time.
type Conn struct {
	Commands
	running chan struct{}           // holds one while a call has the session
	session atomic.Pointer[session] // nil once it is closed
}

// Conn opens a connection, which must be closed.
func (db *DB) Conn() (*Conn, error) {
	s, err := db.pool.open()
	if err != nil {
		return nil, publicError(err)
	}
	return newConn(s), nil
}

func newConn(s *session) *Conn {
	c := &Conn{running: make(chan struct{}, 1)}
	c.conn = c
	c.session.Store(s)
	return c
}

func (c *Conn) lend(ctx context.Context, work func(*session) error) error {
	select {
	case c.running <- struct{}{}:
		defer func() { <-c.running }()
	case <-ctx.Done():
		return ctx.Err()
	}
	s := c.session.Load()
	if s == nil {
		return ErrClosed
	}
	return work(s)
}

// detach takes the session back, once no command is running on it.
func (c *Conn) detach() {
	c.running <- struct{}{}
	c.session.Store(nil)
	<-c.running
}

// Receive waits for the next push: a message, an invalidation, or a line of MONITOR. Commands may run meanwhile.
func (c *Conn) Receive(ctx context.Context) (Reply, error) {
	s := c.session.Load()
	if s == nil {
		return Reply{}, ErrClosed
	}
	push, err := s.Receive(ctx)
	return Reply{push}, publicError(err)
}

// Close ends the connection, and any call that waits on it. It may be called more than once, and never fails.
func (c *Conn) Close() error {
	if s := c.session.Swap(nil); s != nil {
		s.Close()
	}
	return nil
}

// Watch changes keys according to what they hold. update reads them through c, and writes with c.Transaction. If one of
// the keys has changed in between, that returns [ErrConflict], and when update returns it too, Watch starts over.
// It does so until ctx ends. c is valid only until update returns.
func (db *DB) Watch(ctx context.Context, keys []string, update func(c *Conn) error) error {
	for {
		var outcome error
		_, err := db.with(ctx, func(s *session) error {
			if reply, err := s.do(ctx, "WATCH", keys); err != nil || reply.Err() != nil {
				return cmp.Or(err, reply.Err())
			}
			c := newConn(s)
			defer c.detach()
			outcome = update(c)
			_, _ = c.Do(ctx, "UNWATCH") // if this fails, the session is not used again
			return nil
		})
		if err != nil || !errors.Is(outcome, ErrConflict) {
			return cmp.Or(err, outcome)
		}
	}
}
