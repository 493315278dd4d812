package replica

import (
	"context"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
)

const (
	errNoPrimaryLink  Refusal = "NOMASTERLINK Can't SYNC while not connected with my master"
	errSyncInFailover Refusal = "NOMASTERLINK Can't SYNC while failing over"
)

// Peer is what a replica has said of itself, and its connection.
type Peer struct {
	Address
	// KnowsForks means that it can be told a new ID when it resumes.
	KnowsForks bool
	// CopyOnly is for a backup, which wants no stream. It may leave out the keys, or the functions.
	CopyOnly, NoKeys, NoFunctions bool
	// Wake has the connection call Pull, and Kill closes it. Neither waits.
	Wake, Kill func()
}

// Request is where a replica wants to go on from.
type Request struct {
	// Resumable is unset for SYNC, which has no ID or offset, and sends no acknowledgements.
	Resumable bool
	ID        string
	// Next is one more than the offset that it has reached.
	Next int64
}

type feedState string

const (
	awaitingCopy feedState = "wait_bgsave"
	sendingCopy  feedState = "send_bulk"
	online       feedState = "online"
)

// Feed is the output of one replica's connection. Node.mu guards it.
type Feed struct {
	node      *Node
	peer      Peer
	resumable bool
	ctx       context.Context // ends when it is dropped
	cancel    context.CancelFunc
	state     feedState

	// preamble goes before the stream, once the journal has settled preamblePosition. taken says that it has gone.
	preamble         []byte
	preamblePosition int64
	taken            bell.Bell
	copy             *fullCopy
	// placed means that the cursor is set.
	placed bool
	cursor
	woken bool

	// acked and synced are the offsets that the replica has applied and has on its disk, or -1.
	acked, synced int64
	heard         time.Time
	received      int64
}

// Attach starts to feed a replica: from where it asks if that can be done, or else from a full copy.
func (n *Node) Attach(peer Peer, r Request) (*Feed, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.failover != nil:
		return nil, errSyncInFailover
	case n.link != nil && n.link.state != connected:
		return nil, errNoPrimaryLink
	}
	f := &Feed{node: n, peer: peer, resumable: r.Resumable, taken: bell.New(), acked: -1, synced: -1, heard: time.Now()}
	f.ctx, f.cancel = context.WithCancel(n.ctx)
	n.feeds = append(n.feeds, f)
	if n.tend(); !peer.CopyOnly && n.canResume(r) {
		f.state, f.placed, f.offset, f.acked, f.preamble = online, true, r.Next-1, 0, []byte("+CONTINUE\r\n")
		if peer.KnowsForks {
			f.preamble = []byte("+CONTINUE " + n.history.id + "\r\n")
		}
		n.stats.Resumed++
		n.restrict()
		n.Logger.Info("A replica has resumed", "replica", peer.String(), "behind", n.backlog.end-f.offset)
		return f, nil
	}
	if r.Resumable && r.ID != "?" {
		n.stats.NotResumed++
	}
	n.stats.FullCopies++
	n.copyTo(f)
	return f, nil
}

func (n *Node) canResume(r Request) bool {
	h := &n.history
	known := r.ID == h.id || h.previous != "" && r.ID == h.previous && r.Next <= h.forkedAt
	return r.Resumable && known && n.backlog.holds(r.Next-1)
}

// Pull appends up to limit bytes of output to dst. They may leave once the journal has settled position.
func (f *Feed) Pull(dst []byte, limit int) (_ []byte, position int64) {
	n, before := f.node, len(dst)
	n.mu.Lock()
	defer n.mu.Unlock()
	switch f.woken = false; {
	case f.ctx.Err() != nil:
	case len(f.preamble) > 0:
		size := min(limit, len(f.preamble))
		dst, position = append(dst, f.preamble[:size]...), f.preamblePosition
		if f.preamble = f.preamble[size:]; len(f.preamble) == 0 {
			f.taken.Ring()
		}
	case f.state == online && f.placed:
		dst, position = n.backlog.read(dst, &f.cursor, limit)
	}
	n.stats.BytesOut += int64(len(dst) - before)
	return dst, position
}

// Lag returns the bytes of the stream that have yet to be pulled. received is how many the connection has read so far:
// a replica that is loading sends empty lines as a sign of life.
func (f *Feed) Lag(received int64) int64 {
	f.node.mu.Lock()
	defer f.node.mu.Unlock()
	if f.woken = false; received != f.received {
		f.received, f.heard = received, time.Now()
	}
	return f.lag()
}

func (f *Feed) lag() int64 {
	if !f.placed {
		return 0
	}
	return f.node.backlog.end - f.offset
}

func (f *Feed) wake() {
	if !f.woken {
		f.woken = true
		f.peer.Wake()
	}
}

// Close says that the connection has gone. It may be called more than once.
func (f *Feed) Close() {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	if f.ctx.Err() == nil && !f.peer.CopyOnly {
		n.Logger.Warn("Lost a replica", "replica", f.peer.String())
	}
	f.detach()
}

// detach needs mu.
func (f *Feed) detach() {
	n := f.node
	f.cancel()
	f.placed, f.chunk = false, nil
	n.feeds = slices.DeleteFunc(n.feeds, func(other *Feed) bool { return other == f })
	if c := f.copy; c != nil {
		f.copy = nil
		n.leave(c)
	}
	n.noteProgress()
}

// drop needs mu.
func (f *Feed) drop() {
	f.detach()
	f.peer.Kill()
}

// dropFeeds needs mu.
func (n *Node) dropFeeds() {
	for len(n.feeds) > 0 {
		n.feeds[0].drop()
	}
}
