package group

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/sorreldb/sorrel/internal/engine"
)

// tendInterval is how often the applier looks for a snapshot that is due.
const tendInterval = 100 * time.Millisecond

// applier owns the keyspace's role. It alone loads, replays, and gives the engine a reign or takes it away.
type applier struct {
	*Node
	replay
	ticker *time.Ticker
	// stale means that memory is not as of any committed index.
	stale bool
	// usersVersion is that of the record which the server's users are from.
	usersVersion uint64
	// nextPosition is above every one that a reign has given out.
	nextPosition int64
}

// handover asks the applier to give the lead to a node, or to the best one if to is 0.
type handover struct {
	to      uint64
	outcome chan error
}

func newApplier(n *Node) *applier {
	a, replayer := &applier{Node: n, nextPosition: 1, stale: true}, n.instance.NewReplayer()
	a.replayer, a.adopt, replayer.Live = replayer, n.extension.Adopt, true
	return a
}

func (a *applier) run() error {
	a.ticker = time.NewTicker(tendInterval)
	defer a.ticker.Stop()
	defer a.snapshots.interrupt()
	for {
		if err := a.catchUp(); err != nil {
			return err
		}
		if r := a.offerToReign(); r != nil {
			if err := a.rule(r); err != nil {
				return err
			}
			continue
		}
		if a.partial == nil && !a.stale {
			a.snapshots.startIfDue(a.applied, nil)
		}
		select {
		case <-a.ctx.Done():
			return nil
		case <-a.wakeApplier:
		case <-a.ticker.C:
		case h := <-a.handovers:
			h.outcome <- errNotYet
		}
	}
}

// catchUp brings memory up to what was committed when it began.
func (a *applier) catchUp() error {
	now := a.log.view()
	for now.snapshot.Index != 0 && (a.stale || a.applied < now.committed) {
		if a.ctx.Err() != nil {
			return errStopped
		}
		if a.stale {
			if err := a.load(); err != nil {
				return err
			}
			continue
		}
		entries, err := a.log.committed(a.applied+1, now.committed)
		if a.stale = errors.Is(err, raft.ErrCompacted); err != nil && !a.stale {
			return err
		}
		if err := a.apply(entries); err != nil {
			return fmt.Errorf("replaying entry %d of the group's log: %w", a.applied+1, err)
		}
	}
	if roster := a.log.view().roster; roster.Records[usersRecord].Version != a.usersVersion {
		if err := a.restoreUsers(); err != nil {
			return err
		}
	}
	if a.loading.Load() {
		a.finishLoading()
		a.engine.Alone((*engine.Tx).WakeAll)
	}
	return nil
}

func (a *applier) restoreUsers() error {
	roster := a.log.view().roster
	first := a.usersVersion == 0 // a node that has just joined has not been warned
	a.usersVersion = roster.Records[usersRecord].Version
	return a.adoptUsers(roster, first)
}

func (a *applier) offerToReign() (r *reign) {
	if a.view().leader == a.id && !a.stale {
		a.inLoop(func(l *loop) { r = l.beginReign(a.applied, a.nextPosition) })
	}
	return r
}

// rule serves clients as the leader, until the reign is over.
func (a *applier) rule(r *reign) error {
	a.partial = nil // its leader never finished it
	a.engine.Alone(func(tx *engine.Tx) {
		tx.SetJournal(r)
		a.engine.RaiseFloor(r.openPosition())
		a.instance.SetFollowing(tx, false)
	})
	a.change(func(*view) {}) // its state is now "leader"
	a.logger.Info("This node leads the group, and takes writes", "term", r.term)
	awaitExtension := a.startLeading(r)
	for !r.isOver() {
		a.snapshots.startIfDue(0, r)
		select {
		case <-r.over:
		case <-a.wakeApplier:
		case <-a.ticker.C:
		case h := <-a.handovers:
			h.outcome <- a.yield(r, h.to)
		}
	}
	a.instance.ExpelClients()
	awaitExtension()
	return a.stepDown(r)
}

// stepDown follows a reign. No reply that waits for it may leave, and no one may see what it has not committed.
func (a *applier) stepDown(r *reign) error {
	var slots Record
	a.engine.Alone(func(tx *engine.Tx) {
		tx.SetJournal(nil)
		a.instance.SetFollowing(tx, true)
		a.applied, a.stale = r.outcome()
		slots = a.log.rosterAt(a.applied).Records[SlotsRecord]
		// The record is a later one only if the next leader's snapshot has come already.
		if a.stale = a.stale || slots.Version > a.applied; a.stale {
			a.setLoading(true)
		}
	})
	if err := a.restoreUsers(); err != nil {
		return err
	}
	if a.stale && a.ctx.Err() == nil {
		a.logger.Warn("This node no longer leads. It has writes that may not be committed, so it loads the data again")
		a.empty()
	}
	last := r.openPosition()
	a.options.Server.DropWaiting()
	a.noteLoss(last)
	a.settle(last)
	a.nextPosition = last + 1
	if a.stale {
		return nil
	}
	return a.adopt(slots.Value)
}

// yield gives the lead away with nothing uncommitted, so that this node need not load its data again.
func (a *applier) yield(r *reign, to uint64) error {
	r.change(func() { r.holds++ })
	defer r.change(func() { r.holds-- })
	// The writes that have been admitted end before this, and afterwards not even an expiry is added.
	a.engine.Alone(func(tx *engine.Tx) { tx.SetFollower(true) })
	defer a.engine.Alone(func(tx *engine.Tx) { tx.SetFollower(false) })

	ctx, cancel := context.WithTimeout(a.ctx, 2*a.electionTimeout)
	defer cancel()
	if _, err := r.await(ctx, r.mark()); err != nil {
		return fmt.Errorf("waiting for the last writes: %w", err)
	}
	a.inLoop(func(l *loop) {
		if to == 0 {
			to = l.successor(0)
		}
		if to != 0 && l.leads() {
			l.raft.TransferLeader(to)
		}
	})
	if to == 0 {
		return errors.New("no other voter can be reached")
	}
	select {
	case <-r.over:
		return nil
	case <-ctx.Done():
		return errors.New("the other node did not take over")
	}
}

// handOver has the applier yield, and waits until there is another leader.
func (n *Node) handOver(ctx context.Context, to uint64) error {
	h := handover{to, make(chan error, 1)}
	select {
	case n.handovers <- h:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-h.outcome:
		if err != nil {
			return err
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	return n.await(ctx, func(v *view) bool { return v.leader != 0 })
}
