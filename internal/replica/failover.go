package replica

import (
	"context"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
)

const (
	errNoFailover        Refusal = "ERR No failover in progress."
	errFailoverRunning   Refusal = "ERR FAILOVER already in progress."
	errFailoverOnReplica Refusal = "ERR FAILOVER is not valid when server is a replica."
	errFailoverAlone     Refusal = "ERR FAILOVER requires connected replicas."
	errFailoverForce     Refusal = "ERR FAILOVER with force option requires both a timeout and target HOST and IP."
	errFailoverStranger  Refusal = "ERR FAILOVER target HOST and PORT is not a replica."
	errFailoverOffline   Refusal = "ERR FAILOVER target replica is not online."
)

// FailoverOptions are those of FAILOVER.
type FailoverOptions struct {
	// To is the replica that is to take over, or nil for the first to have every write.
	To *Address
	// Timeout is 0 for none. With Force, the failover then goes ahead instead of being given up.
	Timeout time.Duration
	Force   bool
}

// failover is a primary's exchange of roles with a replica. Writes are held back throughout.
type failover struct {
	FailoverOptions
	cancel context.CancelFunc
}

// Failover starts one. The caller's transaction must run alone.
func (n *Node) Failover(o FailoverOptions) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	isTarget := func(f *Feed) bool { return f.isReplica() && (o.To == nil || o.To.is(f.peer.Address)) }
	switch target := slices.IndexFunc(n.feeds, isTarget); {
	case n.failover != nil:
		return errFailoverRunning
	case n.link != nil:
		return errFailoverOnReplica
	case !slices.ContainsFunc(n.feeds, (*Feed).isReplica):
		return errFailoverAlone
	case o.Force && (o.To == nil || o.Timeout == 0):
		return errFailoverForce
	case target < 0:
		return errFailoverStranger
	case o.To != nil && n.feeds[target].state != online:
		return errFailoverOffline
	}
	ctx, cancel := context.WithCancel(n.ctx)
	f := &failover{o, cancel}
	n.failover = f
	n.Host.HoldWrites(true)
	n.spawn(func() { n.handOver(ctx, f, isTarget) })
	return nil
}

func (n *Node) handOver(ctx context.Context, f *failover, isTarget func(*Feed) bool) {
	if f.Timeout > 0 {
		defer time.AfterFunc(f.Timeout, f.cancel).Stop()
	}
	heir := f.To
	caughtUp := func() bool {
		at := slices.IndexFunc(n.feeds, func(feed *Feed) bool { return isTarget(feed) && feed.acked >= n.backlog.end })
		if at >= 0 {
			heir = &n.feeds[at].peer.Address
		}
		return at >= 0
	}
	for over := false; !over; {
		late := !n.await(ctx, n.finalEnd(), caughtUp)
		if late && !f.Force || n.ctx.Err() != nil {
			n.giveUp(f, "no replica caught up in time")
			return
		}
		// A write that was let in just before the hold may have landed since.
		n.Engine.Alone(func(tx *engine.Tx) {
			n.mu.Lock()
			aborted, ready := n.failover != f, late || caughtUp()
			n.mu.Unlock()
			if over = aborted || ready; !aborted && ready {
				n.follow(tx, *heir) // the link asks it to take over
			}
		})
	}
}

func (n *Node) currentFailover() *failover {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.failover
}

// AbortFailover leaves the server a primary. The transaction must run alone.
func (n *Node) AbortFailover(tx *engine.Tx) error {
	f := n.currentFailover()
	if f == nil {
		return errNoFailover
	}
	n.Logger.Warn("The failover has been aborted")
	n.lead(tx)
	n.finish(f)
	return nil
}

// giveUp is AbortFailover for one that may be over already. It waits for the gate.
func (n *Node) giveUp(f *failover, reason string) {
	n.Engine.Alone(func(tx *engine.Tx) {
		if n.currentFailover() == f {
			n.Logger.Warn("The failover has failed", "reason", reason)
			n.lead(tx)
			n.finish(f)
		}
	})
}

func (n *Node) finish(f *failover) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if f != nil && n.failover == f {
		n.failover = nil
		f.cancel()
		n.Host.HoldWrites(false)
	}
}

// failoverState needs mu.
func (n *Node) failoverState() string {
	switch {
	case n.failover == nil:
		return "no-failover"
	case n.link == nil:
		return "waiting-for-sync"
	}
	return "failover-in-progress"
}
