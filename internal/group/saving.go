package group

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/sorreldb/sorrel/internal/persist"
)

const replyNoData reply = "ERR This node has no data yet, or is stopping."

// Save takes a snapshot. Its error is a reply.
func (n *Node) Save() error {
	if n.log.view().snapshot.Index == 0 {
		return replyNoData
	}
	job := n.snapshots.ask()
	if err := n.awaitClosed(job.done); err != nil || job.err == nil {
		return err
	}
	cause := job.err
	if inFile, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inFile.Err // the log has the path
	}
	return reply("ERR Cannot take the snapshot: " + cause.Error())
}

func (n *Node) awaitClosed(c <-chan struct{}) error {
	select {
	case <-c:
		return nil
	case <-n.ctx.Done():
		return replyNoData
	}
}

// AskSave has a snapshot taken in the background, and reports whether it must wait for another.
func (n *Node) AskSave(bool) (waits bool, err error) {
	if n.log.view().snapshot.Index == 0 {
		return false, replyNoData
	}
	waits = n.Status().Saves.RunningFor > 0
	n.snapshots.ask()
	return waits, nil
}

// AskRewrite is AskSave: every snapshot compacts the log.
func (n *Node) AskRewrite() (waits bool, err error) { return n.AskSave(true) }

// AwaitInstant waits until a snapshot that was asked for has fixed what it holds.
func (n *Node) AwaitInstant() error {
	s := &n.snapshots
	s.mu.Lock()
	job := s.next
	if job == nil {
		job = s.running
	}
	if s.mu.Unlock(); job == nil {
		return nil
	}
	return n.awaitClosed(job.fixed)
}

// Reload is refused.
func (n *Node) Reload(bool) error { return errors.New("a group's node loads its data only by itself") }

// Durable reports whether a majority has everything up to a position.
func (n *Node) Durable(position int64) bool { return position <= n.settled.Load() }

// AwaitDurable returns nil once a majority has everything up to a position.
func (n *Node) AwaitDurable(ctx context.Context, _ int64) error {
	r := n.view().reign
	if r == nil {
		return errDeposed
	}
	_, err := r.await(ctx, r.mark())
	return err
}

// LastSave returns when the last snapshot was finished, or else when the server started.
func (n *Node) LastSave() time.Time { return n.Status().LastSave }

// Status returns what INFO persistence shows. Every snapshot counts as a save.
func (n *Node) Status() persist.Status {
	s := &n.snapshots
	s.mu.Lock()
	defer s.mu.Unlock()
	status := persist.Status{
		Loading: n.loading.Load(), LoadingSince: time.UnixMilli(n.loadingSince.Load()),
		Changes: max(0, n.engine.Counters().Changes-s.savedChanges), LastSave: s.lastSave,
		Saves:       persist.SnapshotStatus{Count: s.count, FailuresInARow: s.failures, RunningFor: -1, LastTook: s.lastTook},
		Rewrites:    persist.SnapshotStatus{RunningFor: -1, LastTook: -1},
		Journalling: true, WritesFail: n.diskFull(),
		SnapshotBytes: n.dir.current().Snapshot.Bytes, JournalBytes: n.log.bytesSinceSnapshot(),
	}
	status.Syncs, status.SyncTime = n.log.syncs.Read()
	synced := n.log.journal.Synced()
	status.UnsyncedBytes = n.log.journal.End() - synced
	if s.running != nil {
		status.Saves.RunningFor = time.Since(s.running.began)
	} else if s.next != nil {
		status.Saves.RunningFor = 0
	}
	return status
}
