package replica

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/sleep"
)

const tendEvery = 100 * time.Millisecond

// tend starts the work that depends on the passing of time, which goes on while there is a stream. It needs mu.
func (n *Node) tend() {
	if n.tending {
		return
	}
	n.tending, n.pinged = true, time.Now()
	n.spawn(func() {
		for sleep.For(n.ctx, tendEvery) && n.tendOnce() {
			if n.backlogUnused() {
				n.Engine.Alone(func(tx *engine.Tx) {
					if n.backlogUnused() {
						n.Diverge(tx)
					}
				})
			}
		}
	})
}

// tendOnce reports whether there will be more to do.
func (n *Node) tendOnce() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	now, s := time.Now(), n.settings()
	for _, f := range slices.Clone(n.feeds) {
		if n.lastFed = now; f.state == online && f.resumable && f.silence() > s.Timeout {
			n.Logger.Warn("Dropped a replica that was silent for repl-timeout", "replica", f.peer.String())
			f.drop()
		}
	}
	// A failover needs the offset to stand still.
	if len(n.feeds) > 0 && n.failover == nil && now.Sub(n.pinged) >= seconds(s.PingPeriod) {
		n.pinged = now
		n.say(ping)
	}
	n.flush()
	n.restrict()
	n.tending = n.link != nil || n.backlog.open || len(n.feeds) > 0
	return n.tending
}

// backlogUnused reports whether a primary has had no replica for repl-backlog-ttl.
func (n *Node) backlogUnused() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	ttl := seconds(n.settings().BacklogTTL)
	return n.tapped.Load() && len(n.feeds) == 0 && n.failover == nil && ttl > 0 && time.Since(n.lastFed) > ttl
}
