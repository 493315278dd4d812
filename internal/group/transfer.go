package group

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/sleep"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const transferPieceBytes = 256 << 10

// sendSnapshot sends Raft's message, then the file that it describes, and tells Raft how that went.
func (t *transport) sendSnapshot(k *link, m raftpb.Message) {
	n, outcome := t.node, raft.SnapshotFinish
	if err := t.transfer(k, m); err != nil {
		if outcome = raft.SnapshotFailure; k.ctx.Err() == nil {
			n.logger.Warn("Cannot send a snapshot", "to", k.address, "error", err)
		}
		sleep.For(n.ctx, n.electionTimeout) // Raft tries again at once
	}
	n.inLoop(func(l *loop) { l.raft.ReportSnapshot(m.To, outcome) })
}

func (t *transport) transfer(k *link, m raftpb.Message) error {
	s, f, err := t.node.log.openSnapshot()
	if err != nil {
		return err
	}
	defer f.Close()
	if m.Snapshot.Metadata.Index != s.Index {
		return errOvertaken
	}
	m.Snapshot = &raftpb.Snapshot{Metadata: m.Snapshot.Metadata, Data: toJSON(s)} // the file may be a later one of that index
	w, err := t.dial(k, forSnapshot)
	if err != nil {
		return err
	}
	defer w.conn.Close()
	defer context.AfterFunc(k.ctx, func() { _ = w.conn.Close() })()
	queueMessage(w, m)
	piece := make([]byte, transferPieceBytes)
	for file := io.NewSectionReader(f, 0, s.Bytes); ; {
		size, err := file.Read(piece)
		if err != nil && err != io.EOF {
			return err
		}
		if err := w.send(piece[:size]); err != nil {
			return err
		}
		if size == 0 {
			break
		}
	}
	// The other node sends empty packets while it works, and then one that is not.
	for {
		if packet, err := w.receive(); err != nil || len(packet) > 0 {
			return err
		}
	}
}

// receiveSnapshot offers Raft a snapshot only once it is on the disk and verified, since it replaces all that the node has.
func (t *transport) receiveSnapshot(w *wire) {
	n := t.node
	var m raftpb.Message
	var s snapshotMeta
	if packet, err := w.receive(); err != nil || m.Unmarshal(packet) != nil || m.Type != raftpb.MsgSnap || m.Snapshot == nil ||
		json.Unmarshal(m.Snapshot.Data, &s) != nil {
		return
	}
	stopPinging := func() {}
	number, err := n.dir.writeSnapshot(func(f vfs.File) error {
		if err := download(w, f, s.Bytes); err != nil {
			return err
		}
		stopPinging = keepPinging(w)
		info, err := image.Check(n.ctx, f, s.Bytes, n.loadOptions())
		return judgeSnapshot("the leader's snapshot", &s, info, err)
	})
	if err == nil {
		n.inLoop(func(l *loop) {
			l.received = number
			l.step(m)
			if l.advance(); l.received != 0 { // Raft had no use for it
				l.received = 0
				n.dir.removeSnapshot(number)
			}
		})
	} else if n.ctx.Err() == nil {
		n.logger.Error("Cannot take the leader's snapshot", "error", err)
	}
	if stopPinging(); err == nil {
		_ = w.send([]byte{1}) // if it is lost, the leader learns from Raft
	}
}

func download(w *wire, f vfs.File, size int64) error {
	file := io.NewOffsetWriter(&vfs.Paced{File: f}, 0)
	for total := int64(0); ; {
		piece, err := w.receive()
		switch total += int64(len(piece)); {
		case err != nil:
			return err
		case total > size || len(piece) == 0 && total < size:
			return errors.New("it is not of the size that was announced")
		case len(piece) == 0:
			return nil
		}
		if _, err := file.Write(piece); err != nil {
			return err
		}
	}
}

func keepPinging(w *wire) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stopping:
				return
			case <-time.After(wirePatience / 4):
				_ = w.send(nil) // the snapshot is of use even if the sender has gone
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
