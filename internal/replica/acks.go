package replica

import (
	"context"
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
)

// Acknowledge takes the offsets that the replica has applied, and has on its disk.
func (f *Feed) Acknowledge(applied, synced int64) {
	n := f.node
	n.mu.Lock()
	defer n.mu.Unlock()
	f.acked, f.synced, f.heard = max(f.acked, applied), max(f.synced, synced), time.Now()
	n.noteProgress()
}

// noteProgress follows a change in what the replicas have. It needs mu.
func (n *Node) noteProgress() {
	if n.restrict(); n.progressed != nil {
		close(n.progressed)
		n.progressed = nil
	}
}

// Assured returns 0: a primary does not wait for its replicas.
func (*Node) Assured() int64 { return 0 }

// Clamp returns an offset, or the stream's end if that is lower.
func (n *Node) Clamp(offset int64) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return min(offset, n.backlog.end)
}

// Reached counts the replicas that have applied the stream up to an offset or, with onDisk, have synced it.
func (n *Node) Reached(offset int64, onDisk bool) int64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.reached(offset, onDisk)
}

func (n *Node) reached(offset int64, onDisk bool) (count int64) {
	for _, f := range n.feeds {
		if f.state == online && f.acked >= offset && (!onDisk || f.synced >= offset) {
			count++
		}
	}
	return count
}

// AwaitReached waits until Reached gives a count, and reports whether that came before the context's end.
func (n *Node) AwaitReached(ctx context.Context, count, offset int64, onDisk bool) bool {
	return n.await(ctx, offset, func() bool { return n.reached(offset, onDisk) >= count })
}

// await has the replicas acknowledge an offset, and waits for a condition, which it tests under mu.
func (n *Node) await(ctx context.Context, offset int64, holds func() bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	for !holds() {
		if ctx.Err() != nil {
			return false
		}
		if n.asked <= offset && len(n.feeds) > 0 {
			n.say(getAck)
			n.asked = n.backlog.end
		}
		if n.progressed == nil {
			n.progressed = make(chan struct{})
		}
		progressed := n.progressed
		n.mu.Unlock()
		select {
		case <-progressed:
		case <-ctx.Done():
		}
		n.mu.Lock()
		offset = min(offset, n.asked-1) // once is enough
	}
	return true
}

// goodReplicas counts those for min-replicas-to-write. It needs mu.
func (n *Node) goodReplicas() (count int) {
	for _, f := range n.feeds {
		if f.isReplica() && f.state == online && f.silence() <= n.settings().MaxLag {
			count++
		}
	}
	return count
}

// isReplica is false for a backup, or a tool that only reads the stream.
func (f *Feed) isReplica() bool { return f.resumable && !f.peer.CopyOnly }

// silence is in whole seconds.
func (f *Feed) silence() int { return int(time.Since(f.heard) / time.Second) }

// Drain holds back writes, and gives the replicas up to shutdown-timeout to get those so far. It reports false if
// AbortDrain has ended that. Call resume unless the server then stops.
func (n *Node) Drain() (resume func(), finished bool) {
	ctx, cancel := context.WithCancel(n.ctx)
	defer cancel()
	patience := seconds(n.settings().ShutdownTimeout)
	n.mu.Lock()
	needless := !n.tapped.Load() || len(n.feeds) == 0 || patience == 0 || n.stopWaiting != nil
	if !needless {
		n.stopWaiting = cancel
	}
	if n.mu.Unlock(); needless {
		return func() {}, true
	}
	n.Host.HoldWrites(true)
	end := n.finalEnd()
	limited, stop := context.WithTimeout(ctx, patience)
	defer stop()
	if !n.await(limited, end, func() bool { return !n.anyBehind(end) }) && ctx.Err() == nil {
		n.Logger.Warn("Stopping though a replica lacks the last writes", "waited", patience)
	}
	n.mu.Lock()
	n.stopWaiting = nil
	n.mu.Unlock()
	return func() { n.Host.HoldWrites(false) }, ctx.Err() == nil
}

// finalEnd returns the stream's end, once the commands that have begun are over.
func (n *Node) finalEnd() (end int64) {
	n.Engine.Alone(func(*engine.Tx) { end = n.Clamp(math.MaxInt64) })
	return end
}

func (n *Node) anyBehind(offset int64) bool {
	for _, f := range n.feeds {
		if f.isReplica() && f.acked < offset {
			return true
		}
	}
	return false
}

// AbortDrain reports whether there was a Drain to end.
func (n *Node) AbortDrain() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stopWaiting != nil {
		n.stopWaiting()
	}
	return n.stopWaiting != nil
}
