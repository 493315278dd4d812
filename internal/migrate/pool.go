package migrate

import (
	"bufio"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
)

const (
	maxIdleLinks = 64
	maxIdleTime  = 10 * time.Second
)

// Target is a server, and who to be there. A link is never lent to a caller with other credentials.
type Target struct {
	Host, Port string
	// Login is how many of User and Password are given: 0, 1 for only the password, or 2.
	Login          int
	User, Password string
}

// Pool keeps idle links. The zero value is empty.
type Pool struct {
	mu   sync.Mutex
	idle map[Target]*Link
}

// Open returns a link that has logged in and selected a database, to be passed to Release. Its errors are those
// of Link.Reply.
func (p *Pool) Open(t Target, db int64, wait Wait) (*Link, error) {
	selection := strconv.FormatInt(db, 10)
	if l := p.take(t); l != nil {
		// Selecting also shows whether the target has closed the link, while it is still safe to start again.
		l.conn.Wait = wait
		err := l.call("SELECT", selection)
		if err == nil {
			return l, nil
		}
		if l.conn.Close(); l.conn.timedOut {
			return nil, err
		}
	}
	conn, err := wait.dial(net.JoinHostPort(t.Host, t.Port))
	if err != nil {
		return nil, ErrWriting
	}
	l := &Link{target: t, conn: patientConn{Conn: conn, Wait: wait}}
	l.in, l.out = client.NewReader(bufio.NewReader(&l.conn), client.Limits{Bytes: bufferBytes, Values: 1}), bufio.NewWriterSize(&l.conn, bufferBytes)
	if t.Login > 0 {
		err = l.call(append([]string{"AUTH"}, []string{t.User, t.Password}[2-t.Login:]...)...)
	}
	if err == nil {
		err = l.call("SELECT", selection)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return l, nil
}

func (p *Pool) take(t Target) *Link {
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.idle[t]
	if l != nil {
		l.idle.Stop()
		delete(p.idle, t)
	}
	return l
}

// Release keeps or closes a link. Unless it has failed, all its replies must have been read.
func (p *Pool) Release(l *Link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.broken || l.in.Buffered() > 0 || p.idle[l.target] != nil || len(p.idle) == maxIdleLinks {
		l.conn.Close()
		return
	}
	if p.idle == nil {
		p.idle = map[Target]*Link{}
	}
	p.idle[l.target], l.conn.Wait = l, Wait{}
	l.idle = time.AfterFunc(maxIdleTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.idle[l.target] == l {
			delete(p.idle, l.target)
			l.conn.Close()
		}
	})
}

// Len returns the number of idle links.
func (p *Pool) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle)
}

// Close closes the idle links.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.idle {
		l.idle.Stop()
		l.conn.Close()
	}
	clear(p.idle)
}
