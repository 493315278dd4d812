package group

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/bell"
)

const (
	// outboxMessages bounds what waits for one node. Raft makes up for any that are dropped.
	outboxMessages = 1024
	// maxLinks leaves room for nodes that have been heard from, but are not in the roster.
	maxLinks = 32
	// pingsPerTimeout is how often in an election timeout a link is probed, and silentTimeouts how long it may fail to
	// answer. Without that, TCP would take ever longer to notice that a partition has healed.
	pingsPerTimeout = 2
	silentTimeouts  = 4
)

// link sends Raft's messages to one node, over a connection that it keeps dialling.
type link struct {
	id      uint64
	address string
	outbox  chan raftpb.Message
	up      atomic.Bool
	// poke cuts short the pause before the next attempt.
	poke   bell.Bell
	ctx    context.Context
	cancel context.CancelFunc
}

// learn says where a node is.
func (t *transport) learn(id uint64, address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.links[id] != nil || len(t.links) < maxLinks {
		t.connect(id, address)
	}
}

// learnMembers follows the roster's changes. A node's own word on its address is newer than an unchanged roster's.
func (t *transport) learnMembers(r *roster) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listed := map[uint64]string{}
	for _, m := range r.Members {
		if listed[m.ID] = m.Address; t.listed[m.ID] != m.Address {
			t.connect(m.ID, m.Address)
		}
	}
	for _, id := range r.Former {
		if old := t.links[id]; old != nil {
			old.cancel()
			delete(t.links, id)
		}
	}
	t.listed = listed
}

func (t *transport) connect(id uint64, address string) {
	switch old := t.links[id]; {
	case id == t.node.id:
		return
	case old != nil && old.address == address:
		old.poke.Ring()
		return
	case old != nil:
		old.cancel()
	}
	k := &link{id: id, address: address, outbox: make(chan raftpb.Message, outboxMessages), poke: bell.New()}
	k.ctx, k.cancel = context.WithCancel(t.node.ctx)
	t.links[id] = k
	t.node.running.Go(func() { t.keepUp(k) })
}

func (t *transport) link(id uint64) *link {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.links[id]
}

// reaches reports whether a node has answered lately.
func (t *transport) reaches(id uint64) bool {
	k := t.link(id)
	return k != nil && k.up.Load()
}

// send reports whether a message is on its way. It does not wait.
func (t *transport) send(m raftpb.Message) bool {
	k := t.link(m.To)
	if k == nil || !k.up.Load() {
		return false
	}
	if m.Type == raftpb.MsgSnap {
		t.node.running.Go(func() { t.sendSnapshot(k, m) })
		return true
	}
	select {
	case k.outbox <- m:
		return true
	default:
		return false
	}
}

func (t *transport) keepUp(k *link) {
	n := t.node
	for {
		if w, err := t.dial(k, forMessages); err == nil {
			k.up.Store(true)
			err = t.pump(k, w)
			if k.up.Store(false); k.ctx.Err() == nil {
				n.logger.Warn("Lost the connection to a node", "node", k.address, "error", err)
			}
			for range len(k.outbox) {
				<-k.outbox
			}
		}
		select {
		case <-k.ctx.Done():
			return
		case <-k.poke:
		case <-time.After(askInterval):
		}
	}
}

func (t *transport) dial(k *link, purpose string) (*wire, error) {
	ctx, cancel := context.WithTimeout(k.ctx, 2*t.node.electionTimeout)
	defer cancel()
	ours := t.hello(purpose)
	w, theirs, err := t.client.dial(ctx, k.address, ours)
	if err == nil && (theirs.Node != k.id || theirs.Group != ours.Group) {
		return nil, errors.Join(errors.New("another node answers at that address"), w.conn.Close())
	}
	return w, err
}

// pump sends the outbox until the connection fails.
func (t *transport) pump(k *link, w *wire) error {
	ctx, fail := context.WithCancelCause(k.ctx)
	context.AfterFunc(ctx, func() { _ = w.conn.Close() })
	var listening sync.WaitGroup
	defer listening.Wait()
	w.patience = silentTimeouts * t.node.electionTimeout
	listening.Go(func() {
		for ctx.Err() == nil {
			if _, err := w.receive(); err != nil {
				fail(err)
			}
		}
	})
	pings := time.NewTicker(t.node.electionTimeout / pingsPerTimeout)
	defer pings.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-pings.C:
			w.queue(0, func([]byte) {})
		case m := <-k.outbox:
			for queueMessage(w, m); len(k.outbox) > 0 && len(w.out) < wireBufferBytes; {
				queueMessage(w, <-k.outbox)
			}
			if len(w.out) >= wireBufferBytes {
				w.queue(0, func([]byte) {}) // on a slow link, a ping must not wait behind all the entries
			}
		}
		if err := w.flush(); err != nil {
			fail(err)
		}
	}
}

func queueMessage(w *wire, m raftpb.Message) {
	w.queue(m.Size(), func(body []byte) { _, _ = m.MarshalToSizedBuffer(body) }) // it fails only for want of room
}
