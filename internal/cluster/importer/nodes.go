package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/replica"
)

const (
	dialTimeout = 5 * time.Second
	// silenceLimit is how long a node may take to answer, or a primary's stream be silent. It is Redis's repl-timeout.
	silenceLimit = time.Minute
	// surveyLimit is the same for a question that any other node could answer.
	surveyLimit = 5 * time.Second
	// maxIdleConnections is how many are kept to each node.
	maxIdleConnections = 8
)

// hopeless is an error that trying again would not mend.
type hopeless struct{ error }

func (h hopeless) Unwrap() error { return h.error }

func hopelessf(format string, args ...any) error { return hopeless{fmt.Errorf(format, args...)} }

// codeOf returns the first word of the error reply behind an error, or "".
func codeOf(err error) string {
	reply, _ := errors.AsType[client.Error](err)
	if declined, ok := errors.AsType[replica.Declined](err); ok {
		reply = client.Error(strings.TrimPrefix(string(declined), "-"))
	}
	code, _, _ := strings.Cut(string(reply), " ")
	return code
}

func isHopeless(err error) bool {
	_, marked := errors.AsType[hopeless](err)
	return marked || slices.Contains([]string{"ERR", "NOAUTH", "WRONGPASS", "NOPERM", "DENIED", "OOM"}, codeOf(err))
}

// nodes reaches the nodes of one cluster, from any goroutine.
type nodes struct {
	login client.Options

	mu sync.Mutex
	// known starts with the node that is asked about the others.
	known []string
	idle  map[string][]*client.Conn
}

func newNodes(login client.Options) *nodes {
	login.Timeout = dialTimeout
	return &nodes{login: login, known: []string{login.Addr}, idle: map[string][]*client.Conn{}}
}

func (n *nodes) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conns := range n.idle {
		for _, conn := range conns {
			conn.Close()
		}
	}
	clear(n.idle)
}

func (n *nodes) dial(ctx context.Context, addr string) (*client.Conn, error) {
	login := n.login
	login.Addr = addr
	return client.Dial(ctx, login)
}

func (n *nodes) borrow(addr string) (conn *client.Conn) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if idle := n.idle[addr]; len(idle) > 0 {
		conn, n.idle[addr] = idle[len(idle)-1], idle[:len(idle)-1]
	}
	return conn
}

func (n *nodes) keep(addr string, conn *client.Conn) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.idle[addr]) == maxIdleConnections {
		conn.Close()
	} else {
		n.idle[addr] = append(n.idle[addr], conn)
	}
}

// ask runs commands that may be repeated, and returns the last reply or the first error.
func (n *nodes) ask(ctx context.Context, addr string, commands ...[]string) (reply client.Reply, err error) {
	for again := true; again; {
		conn := n.borrow(addr)
		if again = conn != nil; !again { // the node may have closed one that was idle
			if conn, err = n.dial(ctx, addr); err != nil {
				break
			}
		}
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		reply, err = exchange(conn, commands)
		if answered := err == nil || len(commands) == 1 && reply.IsError(); stop() && answered {
			n.keep(addr, conn)
			break
		}
		conn.Close()
		if ctx.Err() != nil {
			err, again = ctx.Err(), false
		}
		again = again && !reply.IsError()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", addr, err)
	}
	return reply, err
}

func exchange(conn *client.Conn, commands [][]string) (reply client.Reply, err error) {
	_ = conn.SetDeadline(time.Now().Add(silenceLimit)) // the write fails too
	for _, command := range commands {
		conn.Send(command...)
	}
	err = conn.Flush()
	for i := 0; i < len(commands) && err == nil; i++ {
		if reply, err = conn.Reply(); reply.IsError() {
			err = client.Error(reply.Text)
		}
	}
	return reply, err
}

// infoField returns one value of INFO or CLUSTER INFO, or "".
func infoField(info, name string) string {
	_, rest, _ := strings.Cut("\n"+info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}
