package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	// A quarter of the smallest segment is the room that the journal keeps in hand, and that must take an entry.
	minSegmentBytes = 8 << 20
	maxSegmentBytes = 16 << 20

	// stopTimeouts is how many election timeouts a leader that is told to stop gives to handing over.
	stopTimeouts = 10

	rejoinAdvice = "If the other nodes are sound, move it away: the node then joins as a new one, and copies their data"
)

// Start opens the node's ports and reads its log. The data is loaded in the background.
func (n *Node) Start() (err error) {
	if n.transport, err = newTransport(n); err != nil {
		return err
	}
	if err := n.openLog(); err != nil {
		return n.dir.advise(err)
	}
	if err := n.adoptUsers(n.log.view().roster, true); err != nil {
		return err
	}
	if err := n.openSentinel(); err != nil {
		return err
	}
	n.change(func(v *view) { v.roster = n.log.view().roster })
	n.transport.serve()
	n.running.Go(n.logChanges)
	n.running.Go(func() {
		if err := n.takePart(); err != nil {
			n.fail(err)
		}
	})
	return nil
}

func (d *directory) advise(err error) error {
	if _, damaged := errors.AsType[*journal.Damage](err); damaged {
		return fmt.Errorf("%w. The node cannot use %s. %s", err, d.path, rejoinAdvice)
	}
	return err
}

func (n *Node) openLog() error {
	segmentBytes := n.options.Disk.SegmentBytes
	tornBytes, err := n.log.open(journal.Options{
		MinSegmentBytes: cmp.Or(segmentBytes, minSegmentBytes), MaxSegmentBytes: cmp.Or(segmentBytes, maxSegmentBytes),
		Progress: func(int64) { n.wake.Ring() }, Starved: n.noteRoom,
		Committed: func(took time.Duration) { n.instance.NoteLatency("aof-fsync-always", took) },
		Failed:    func(err error) { n.fail(fmt.Errorf("writing the group's log: %w", err)) },
	})
	if err != nil {
		return err
	}
	if n.id = n.dir.current().Node; tornBytes > 0 {
		n.logger.Warn("Dropped the torn end of the log, which a crash left unsynced", "bytes", tornBytes)
	}
	return nil
}

func (n *Node) noteRoom(cause error) {
	if n.starved.Store(cause != nil); cause != nil {
		n.logger.Error("The log cannot get room on the disk, so this node stores no writes until it can", "error", cause)
	} else {
		n.logger.Warn("The log has room again")
	}
}

// takePart finds the group if the node has none yet, and then runs until the node stops.
func (n *Node) takePart() error {
	if n.dir.current().Group == 0 {
		if err := n.enrol(); err != nil {
			return err
		}
	} else if n.hasServerData() {
		n.logger.Warn("A single server's data is left alone: the group's is in use", "ignored", n.serverDataPath())
	}
	l, err := newLoop(n)
	if err != nil {
		return err
	}
	l.noteRoster()
	n.running.Go(l.run)
	n.running.Go(n.keepListed)
	n.running.Go(func() { n.extension.Run(n.ctx) })
	return n.dir.advise(newApplier(n).run())
}

func (n *Node) serverDataPath() string {
	return filepath.Join(filepath.Dir(n.dir.path), persist.DirName)
}

func (n *Node) hasServerData() bool {
	found, _ := vfs.Exists(n.dir.files, n.serverDataPath())
	return found
}

// logChanges tells the operator who leads, and who belongs.
func (n *Node) logChanges() {
	old := &view{roster: new(roster)}
	_ = n.await(n.ctx, func(v *view) bool { // until the node stops
		leader, known := v.roster.member(v.leader)
		if before, _ := old.roster.member(old.leader); known && leader.ID != before.ID {
			n.logger.Info("The group has a leader", "leader", leader.Address, "term", v.term, "this-node", v.leader == n.id)
		} else if v.leader == 0 && old.leader != 0 {
			n.logger.Warn("This node has no leader", "term", v.term)
		}
		if now, before := v.roster.confState(), old.roster.confState(); now.Equivalent(before) != nil {
			n.logger.Info("The group's members", "voters", len(now.Voters), "catching-up", len(now.Learners))
		}
		old = v
		return false
	})
}

// AwaitLoaded waits until clients no longer get -LOADING, and returns the reason if they always would.
func (n *Node) AwaitLoaded(ctx context.Context) error {
	return n.await(ctx, func(v *view) bool { return v.loaded })
}

// Failure returns the reason that the node has asked the server to stop, if it has.
func (n *Node) Failure() error {
	if err := n.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// PrepareStop hands over the lead. Only a snapshot that was asked for and has failed keeps the node running.
func (n *Node) PrepareStop(o persist.StopOptions) error {
	if o.Save {
		if err := n.Save(); err != nil && !o.Force {
			return err
		}
	}
	if n.stopping.Store(true); len(n.view().roster.confState().Voters) < 2 || n.view().reign == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(n.ctx, stopTimeouts*n.electionTimeout)
	defer cancel()
	if err := n.handOver(ctx, 0); err != nil {
		n.logger.Warn("Stopping without a handover", "error", err)
	}
	return nil
}

// Close finishes the files. No command may be running.
func (n *Node) Close() (err error) {
	store := n.instance.Store()
	n.cancel()
	_ = store.PrepareStop(persist.StopOptions{}) // it has nothing to save, but may be importing
	if n.transport != nil {
		n.transport.close()
	}
	n.running.Wait()
	if n.log.journal != nil {
		// After a failure the run stays open, and the next start reads all that did reach the disk.
		if layout, failure := n.log.journal.Close(); failure == nil {
			err = n.dir.recordLayout(layout)
		}
	}
	return errors.Join(err, n.dir.close(), store.Close())
}
