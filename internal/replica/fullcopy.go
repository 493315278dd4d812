package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
)

const (
	// pieceBytes is how much of a copy is read or written at a time.
	pieceBytes = 256 << 10
	// keepAliveEvery is how often an empty line shows that a copy is still being made or loaded.
	keepAliveEvery = 500 * time.Millisecond
	// auxStreamDB names a snapshot's field that holds the database which the stream has selected.
	auxStreamDB = "repl-stream-db"
)

var errDataReplaced = errors.New("the data is being replaced")

// fullCopy is a snapshot for replicas. It goes to a spool first, and so takes the same short time however slow they are:
// writers wait for a snapshot that is congested, and so do other snapshots.
type fullCopy struct {
	ctx    context.Context // ends when no one wants it
	cancel context.CancelFunc
	peer   Peer // the first to ask
	users  int  // guarded by Node.mu, as is begun

	// These are of the snapshot's instant, once it has begun.
	begun            bool
	id               string
	offset, position int64

	// The rest is set when done is closed.
	done  chan struct{}
	spool *spool
	size  int64
	err   error
}

// copyTo has a feed sent a full copy. It needs mu.
func (n *Node) copyTo(f *Feed) {
	c := n.shared
	if c == nil || f.peer.CopyOnly {
		c = &fullCopy{peer: f.peer, done: make(chan struct{})}
		if c.ctx, c.cancel = context.WithCancel(n.ctx); !f.peer.CopyOnly {
			n.shared = c
		}
		n.spawn(func() { n.keep(c) })
	}
	c.users++
	f.copy, f.state, f.placed, f.offset = c, awaitingCopy, c.begun, c.offset
	n.Logger.Info("Making a full copy", "replica", f.peer.String())
	n.spawn(func() {
		err := f.send(c)
		n.mu.Lock()
		defer n.mu.Unlock()
		switch {
		case f.ctx.Err() != nil:
		case err != nil:
			n.Logger.Error("Cannot send a full copy", "replica", f.peer.String(), "error", err)
			f.drop()
		default:
			n.Logger.Info("Sent a full copy", "replica", f.peer.String(), "bytes", c.size)
			f.copy, f.state, f.heard = nil, online, time.Now()
			n.leave(c)
			n.restrict()
			f.wake()
		}
	})
}

// leave needs mu.
func (n *Node) leave(c *fullCopy) {
	if c.users--; c.users == 0 {
		c.cancel()
		n.unshare(c)
	}
}

func (n *Node) unshare(c *fullCopy) {
	if n.shared == c {
		n.shared = nil
	}
}

// keep makes a copy, and holds it for as long as it is wanted.
func (n *Node) keep(c *fullCopy) {
	if c.spool, c.err = newSpool(n.Config.Current().Dir); c.err == nil {
		defer c.spool.discard()
		c.size, c.err = n.write(c)
	}
	n.mu.Lock()
	n.unshare(c)
	n.mu.Unlock()
	close(c.done)
	<-c.ctx.Done()
}

func (n *Node) write(c *fullCopy) (size int64, err error) {
	n.snapshotting.Lock()
	defer n.snapshotting.Unlock()
	if n.Store.Status().Loading {
		return 0, errDataReplaced
	}
	w := image.NewWriter(c.spool, image.WriterOptions{Lanes: n.Engine.Lanes(), Compress: n.Config.Current().RDBCompression})
	var facts image.Facts
	atStart := func(tx *engine.Tx) { facts = n.begin(tx, c) }
	if c.peer.NoKeys {
		n.Engine.Alone(atStart)
	} else if err := n.Engine.Snapshot(c.ctx, w, atStart); err != nil {
		w.Abort()
		return 0, err
	}
	info, err := w.Finish(facts)
	return info.Bytes, err
}

// begin is called at a copy's instant.
func (n *Node) begin(tx *engine.Tx, c *fullCopy) (facts image.Facts) {
	if !c.peer.NoFunctions {
		facts.Libraries = n.Host.Libraries()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	b := &n.backlog
	if !c.peer.CopyOnly && c.ctx.Err() == nil {
		if n.link == nil && !b.open {
			// The offset has not counted the writes so far, so an ID that has been shown stands for no one state.
			n.history = history{id: newID()}
			b.begin(b.end, 0)
		}
		if n.setTap(tx, n.link == nil); !b.open {
			n.dropFeeds() // it has become a replica since they asked
		}
		for _, f := range n.feeds {
			if f.copy == c {
				f.placed, f.offset = true, b.end
			}
		}
	}
	c.begun, c.id, c.offset, c.position = true, n.history.id, b.end, tx.LastPosition()
	facts.Aux = map[string]string{auxStreamDB: strconv.Itoa(b.db), "ctime": strconv.FormatInt(n.Engine.Now().Unix(), 10)}
	return facts
}

func (f *Feed) send(c *fullCopy) error {
	for made := false; !made; {
		select {
		case <-c.done:
			made = true
		case <-time.After(keepAliveEvery):
			if err := f.hand([]byte("\n"), 0, awaitingCopy); err != nil {
				return err
			}
		case <-f.ctx.Done():
			return f.ctx.Err()
		}
	}
	if c.err != nil {
		return c.err
	}
	piece := make([]byte, 0, pieceBytes)
	if f.resumable {
		piece = fmt.Appendf(piece, "+FULLRESYNC %s %d\r\n", c.id, c.offset)
	}
	piece = fmt.Appendf(piece, "$%d\r\n", c.size)
	for file := io.NewSectionReader(c.spool, 0, c.size); len(piece) > 0; {
		if err := f.hand(piece, c.position, sendingCopy); err != nil {
			return err
		}
		size, err := file.Read(piece[:cap(piece)])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		piece = piece[:size]
	}
	return nil
}

// hand returns once the connection has pulled some bytes.
func (f *Feed) hand(data []byte, position int64, state feedState) error {
	f.node.mu.Lock()
	f.preamble, f.preamblePosition, f.state = data, position, state
	f.wake()
	f.node.mu.Unlock()
	select {
	case <-f.taken:
		return nil
	case <-f.ctx.Done():
		return f.ctx.Err()
	case <-time.After(f.node.timeout()):
		return errors.New("it has read nothing for repl-timeout")
	}
}
