package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/client"
)

var errServerClosed = errors.New("the server closed the connection")

// session is a connection that is made when it is needed. No command is ever sent twice, for it may have run.
type session struct {
	// target follows the user's commands, so that a new connection is like the last.
	target client.Options
	onPush func(client.Reply)
	conn   atomic.Pointer[client.Conn]

	inTransaction bool
	// queuedSelect is the database of the transaction's last SELECT, and where its reply will be in EXEC's.
	queuedSelect *struct{ db, at int }
	queued       int
}

func (s *session) connect(ctx context.Context) (*client.Conn, error) {
	if conn := s.conn.Load(); conn != nil {
		return conn, nil
	}
	s.endTransaction()
	conn, err := client.Dial(ctx, s.target)
	if err != nil {
		if failure, ok := errors.AsType[*net.OpError](err); ok {
			err = failure.Err // without the address again
		}
		return nil, fmt.Errorf("could not connect to %s: %w", s.target.Addr, err)
	}
	conn.OnPush = s.onPush
	if s.conn.Store(conn); ctx.Err() != nil {
		return nil, s.lost(ctx.Err())
	}
	return conn, nil
}

// close may be called by any goroutine, to end a wait.
func (s *session) close() {
	if conn := s.conn.Swap(nil); conn != nil {
		_ = conn.Close()
	}
}

// lost gives up the connection after an error in using it.
func (s *session) lost(err error) error {
	if s.close(); errors.Is(err, io.EOF) {
		return errServerClosed
	}
	return err
}

// send sends some commands, whose replies the caller must read.
func (s *session) send(ctx context.Context, commands ...[]string) (*client.Conn, error) {
	conn, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, args := range commands {
		conn.Send(args...)
	}
	if err := conn.Flush(); err != nil {
		return nil, s.lost(err)
	}
	return conn, nil
}

// pipeline returns a reply for each command.
func (s *session) pipeline(ctx context.Context, commands ...[]string) ([]client.Reply, error) {
	conn, err := s.send(ctx, commands...)
	if err != nil {
		return nil, err
	}
	replies := make([]client.Reply, len(commands))
	for i := range replies {
		if replies[i], err = conn.Reply(); err != nil {
			return nil, s.lost(err)
		}
	}
	return replies, nil
}

// call is for a tool's own commands, to which an error reply is an error.
func (s *session) call(ctx context.Context, args ...string) (client.Reply, error) {
	replies, err := s.pipeline(ctx, args)
	if err != nil {
		return client.Reply{}, err
	}
	if replies[0].IsError() {
		err = fmt.Errorf("%s failed: %w", args[0], client.Error(replies[0].Text))
	}
	return replies[0], err
}

// follow notes what a command of the user's has changed about the connection.
func (s *session) follow(args []string, reply client.Reply) {
	switch name := strings.ToLower(args[0]); {
	case reply.IsError():
		if name == "exec" && strings.HasPrefix(reply.Text, "EXECABORT") {
			s.endTransaction()
		}
	case name == "exec" || name == "discard":
		if q := s.queuedSelect; q != nil && q.at < len(reply.Items) && !reply.Items[q.at].IsError() {
			s.target.DB = q.db
		}
		s.endTransaction()
	case name == "reset":
		s.target.DB, s.target.RESP3, s.target.User, s.target.Password, s.target.Name = 0, false, "", "", ""
		s.endTransaction()
	case name == "multi":
		s.inTransaction = true
	case name == "select" && len(args) == 2:
		if db, _ := strconv.Atoi(args[1]); s.inTransaction {
			s.queuedSelect = &struct{ db, at int }{db, s.queued}
			s.queued++
		} else {
			s.target.DB = db
		}
	case s.inTransaction:
		s.queued++
	case name == "auth" && len(args) > 1:
		if s.target.User, s.target.Password = "", args[len(args)-1]; len(args) == 3 {
			s.target.User = args[1]
		}
	case name == "hello" && len(args) > 1:
		s.target.RESP3 = args[1] == "3"
		for i := 2; i+2 < len(args); i++ {
			if strings.EqualFold(args[i], "auth") {
				s.target.User, s.target.Password = args[i+1], args[i+2]
				break
			}
		}
	}
}

func (s *session) endTransaction() { s.inTransaction, s.queuedSelect, s.queued = false, nil, 0 }

// redirection is a cluster's MOVED or ASK.
type redirection struct {
	asking     bool
	slot, addr string
}

func (s *session) redirectionIn(reply client.Reply) (r redirection, ok bool) {
	// On another node, the rest of a transaction would run at once.
	if !reply.IsError() || s.inTransaction {
		return r, false
	}
	words := strings.Fields(reply.Text)
	if len(words) != 3 || words[0] != "MOVED" && words[0] != "ASK" {
		return r, false
	}
	colon := strings.LastIndexByte(words[2], ':')
	if colon < 0 {
		return r, false
	}
	host := strings.Trim(words[2][:colon], "[]")
	if host == "" { // the node does not know its own name
		host, _, _ = net.SplitHostPort(s.target.Addr)
	}
	return redirection{words[0] == "ASK", words[1], net.JoinHostPort(host, words[2][colon+1:])}, true
}

func (s *session) move(ctx context.Context, r redirection) (err error) {
	s.close()
	if s.target.Addr, s.target.Unix = r.addr, false; r.asking {
		_, err = s.call(ctx, "ASKING")
	}
	return err
}
