package replica

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/sleep"
)

// session is one connection to a primary.
type session struct {
	link   *link
	node   *Node
	ctx    context.Context
	cancel context.CancelFunc
	// Upstream is set once the primary has been dialled.
	*Upstream

	// For INFO: the progress of a full copy.
	copySize, copied atomic.Int64
}

func (s *session) run() error {
	s.link.enter(dialling, nil)
	if err := s.dial(); err != nil {
		return err
	}
	defer s.conn.Close()
	defer context.AfterFunc(s.ctx, func() { s.conn.Close() })()
	s.link.enter(shaking, nil)
	if err := s.introduce(); err != nil {
		return err
	}
	if err := s.synchronise(); err != nil {
		return err
	}
	if err := s.awaitJournal(); err != nil {
		return err
	}
	return s.stream()
}

// awaitJournal keeps the link down, and so the data unacknowledged, while the disk refuses the snapshot that a journal
// must follow.
func (s *session) awaitJournal() error {
	defer s.KeepAlive(s.ctx)()
	for n := s.node; n.Config.Current().AppendOnly && !n.Store.Durable(0) && sleep.For(s.ctx, syncedCheckEvery); {
	}
	return s.ctx.Err()
}

func (s *session) dial() (err error) {
	cfg := s.node.Config.Current()
	plain := &net.Dialer{Timeout: s.node.timeout()}
	if source := cfg.Replication.SourceAddress; source != "" {
		if plain.LocalAddr, err = net.ResolveTCPAddr("tcp", net.JoinHostPort(source, "0")); err != nil {
			return fmt.Errorf("using bind-source-addr: %w", err)
		}
	}
	dial := plain.DialContext
	if cfg.Replication.TLS {
		secure := tls.Dialer{NetDialer: plain}
		if secure.Config, err = s.node.Host.PrimaryTLS(); err != nil {
			return err
		}
		dial = secure.DialContext
	}
	conn, err := dial(s.ctx, "tcp", s.link.primary.String())
	if err == nil {
		s.Upstream = NewUpstream(conn, s.node.timeout)
	}
	return err
}

func (s *session) introduce() error {
	cfg := s.node.Config.Current()
	r := &cfg.Replication
	if r.Password != "" {
		login := []string{"AUTH", r.User, r.Password}
		if r.User == "" {
			login = []string{"AUTH", r.Password}
		}
		// An error can quote the request, so only its first word is shown.
		if reply, err := s.ask(login...); err != nil {
			return err
		} else if code, _, _ := strings.Cut(reply[1:], " "); reply[0] != '+' {
			return fmt.Errorf("the primary answers masteruser and masterauth with %.20s", code)
		}
	}
	port := cfg.Port
	if r.TLS {
		port = cmp.Or(cfg.TLSPort, port)
	}
	return s.Introduce(r.AnnounceIP, cmp.Or(r.AnnouncePort, port))
}

// synchronise brings the data to the offset from which the primary will send its stream.
func (s *session) synchronise() error {
	n, id := s.node, ""
	n.mu.Lock()
	offset := n.backlog.end
	if n.backlog.open {
		id = n.history.id
	}
	var options []string
	if n.mu.Unlock(); s.link.failover != nil {
		options = []string{"FAILOVER"}
	}
	answer, err := s.Sync(id, offset, options...)
	if err != nil {
		return err
	}
	n.finish(s.link.failover)
	if s.link.failover = nil; answer.Full {
		return s.takeCopy(answer)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if s.ctx.Err() == nil && answer.ID != "" && answer.ID != n.history.id {
		n.fork(answer.ID)
	}
	n.Logger.Info("Resumed the primary's stream", "primary", s.link.primary.String(), "offset", n.backlog.end)
	return s.ctx.Err()
}
