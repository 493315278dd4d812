package group

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// PortOffset is what is added to the client port, unless group-port is given.
	PortOffset     = 10000
	minSecretBytes = 16
	// maxStrangers bounds the connections that have yet to show the secret. A new one closes the oldest.
	maxStrangers = 64
	// wirePatience bounds one read or write, of a megabyte or so.
	wirePatience = 10 * time.Second
)

// hello is the first packet each way. The dialler's says what the connection is for.
type hello struct {
	For     string `json:"for,omitempty"`
	Node    uint64 `json:"node,omitempty"`
	Group   uint64 `json:"group,omitempty"`
	Address string `json:"address,omitempty"`
}

const forMessages, forSnapshot, forRequest, forExtension = "messages", "snapshot", "request", "extension"

// transport is a node's port, and its links to the others.
type transport struct {
	node      *Node
	client    *Client
	listeners []net.Listener
	// complainAt is when a refused connection is next worth a line in the log, in Unix seconds.
	complainAt atomic.Int64
	// claimant is the address of a node that has taken this one for a member, while it had no group.
	claimant atomic.Pointer[string]

	mu        sync.Mutex
	links     map[uint64]*link
	listed    map[uint64]string // the addresses in the last roster
	strangers []net.Conn
}

// Port returns the port on which a node with these settings hears the others.
func Port(cfg *config.Values) int {
	return cmp.Or(cfg.Group.Port, cmp.Or(cfg.Port, cfg.TLSPort)+PortOffset)
}

func newTransport(n *Node) (t *transport, err error) {
	cfg := n.options.Config.Current()
	t = &transport{node: n, links: map[uint64]*link{}}
	switch secret := cfg.Group.Secret; {
	case cfg.Port == 0 && cfg.TLSPort == 0:
		return nil, errors.New("a group's node needs port or tls-port")
	case Port(cfg) > 65535:
		return nil, fmt.Errorf("the client port plus %d is no port: set group-port", PortOffset)
	case secret == "" && (cfg.RequirePass != "" || cfg.ACLFile != "" || len(n.options.Config.Lines("user")) > 0):
		return nil, errors.New("the group's port would be a way around the passwords: give every node the same group-secret")
	case secret != "" && len(secret) < minSecretBytes:
		return nil, fmt.Errorf("group-secret must have at least %d characters. To make one: openssl rand -hex 32", minSecretBytes)
	}
	if t.client, err = NewClient(cfg); err != nil {
		return nil, err
	}
	t.client.Route = n.options.Route
	if t.listeners, err = server.ListenBeside(cfg, Port(cfg)); err != nil {
		return nil, err
	}
	for _, l := range t.listeners {
		if cfg.Group.Secret == "" && !l.Addr().(*net.TCPAddr).IP.IsLoopback() {
			t.close()
			return nil, fmt.Errorf("the group's port would be open to anyone at %s: give every node the same group-secret", l.Addr())
		}
	}
	return t, nil
}

// close stops listening. Connections end with the node's context.
func (t *transport) close() {
	for _, l := range t.listeners {
		_ = l.Close() // nothing is lost with it
	}
}

func (t *transport) serve() {
	for _, l := range t.listeners {
		t.node.running.Go(func() {
			for {
				if conn, err := l.Accept(); err == nil {
					t.noteStranger(conn)
					t.node.running.Go(func() { t.answer(conn) })
				} else if !sleep.For(t.node.ctx, askInterval) {
					return
				}
			}
		})
	}
}

func (t *transport) noteStranger(conn net.Conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.strangers = append(t.strangers, conn); len(t.strangers) > maxStrangers {
		_ = t.strangers[0].Close() // it has sent nothing of use
		t.strangers = t.strangers[1:]
	}
}

func (t *transport) forgetStranger(conn net.Conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.strangers = slices.DeleteFunc(t.strangers, func(other net.Conn) bool { return other == conn })
}

func (t *transport) hello(purpose string) hello {
	m := t.node.dir.current()
	return hello{purpose, m.Node, m.Group, m.Address}
}

func (t *transport) answer(conn net.Conn) {
	n := t.node
	defer conn.Close()
	defer context.AfterFunc(n.ctx, func() { _ = conn.Close() })()
	w, theirs, err := t.greet(conn)
	if t.forgetStranger(conn); err != nil {
		if now := time.Now().Unix(); (errors.Is(err, errWrongSecret) || errors.Is(err, errNotANode)) && t.complainAt.Load() <= now {
			t.complainAt.Store(now + 10)
			n.logger.Warn("Refused a connection to the group's port", "addr", conn.RemoteAddr(), "error", err)
		}
		return
	}
	ours := t.hello("")
	switch {
	case w.send(toJSON(ours)) != nil:
	case theirs.For == forRequest:
		n.serveRequest(w)
	case theirs.For == forExtension:
		if ours.Group != 0 {
			n.extension.Serve(n.ctx, &Stream{wire: w})
		}
	case ours.Group == 0:
		t.claimant.Store(&theirs.Address)
	case theirs.Group != ours.Group:
	case theirs.For == forSnapshot:
		t.receiveSnapshot(w)
	case theirs.For == forMessages:
		t.learn(theirs.Node, theirs.Address)
		t.receiveMessages(w, theirs.Node)
	}
}

func (t *transport) greet(conn net.Conn) (w *wire, theirs hello, err error) {
	if t.client.tls != nil {
		conn = tls.Server(conn, t.client.tls)
	}
	if w, err = shakeHands(conn, t.client.secret, false, wirePatience); err == nil {
		err = w.receiveJSON(&theirs)
	}
	return w, theirs, err
}

// receiveMessages answers each empty packet with another, which is how the sender knows that it is heard.
func (t *transport) receiveMessages(w *wire, from uint64) {
	n := t.node
	for {
		packet, err := w.receive()
		if err == nil && len(packet) == 0 {
			if err = w.send(nil); err == nil {
				continue
			}
		}
		var m raftpb.Message
		if err != nil || m.Unmarshal(packet) != nil || m.From != from || m.To != n.id || m.Type == raftpb.MsgSnap {
			// A timeout comes long after the sender has dialled again.
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				n.inLoop(func(l *loop) { l.noteHangUp(from) })
			}
			return
		}
		select {
		case n.inbox <- m:
		case <-n.ctx.Done():
			return
		}
	}
}
