package command

import (
	"bytes"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/pubsub"
)

// forwarding takes messages to and from the other nodes of a group or a cluster.
type forwarding struct {
	send                    func(Publication) // nil on a single server
	sent, received, dropped atomic.Int64
}

// Publication is a message on its way between nodes.
type Publication struct {
	// Shard means that it is for the node's own group alone.
	Shard            bool
	Channel, Message []byte
	// After is the journal position that must be settled before it leaves this node.
	After int64
}

// SetForwarder has every message that a client publishes passed to forward, which may be called under locks. It must
// not wait, and must copy what it keeps. Call it before serving.
func (in *Instance) SetForwarder(forward func(Publication)) { in.forwarding.send = forward }

func (c *Call) forward(shard bool) {
	forward := c.Instance().forwarding.send
	c.Instance().forwarding.sent.Add(1)
	switch {
	case c.Nested() && c.Tx.Replaying():
	case c.Nested():
		p := Publication{shard, bytes.Clone(c.Args[1]), bytes.Clone(c.Args[2]), c.Client.Awaits}
		c.Tx.AfterCommit(func(position int64) {
			p.After = max(p.After, position)
			forward(p)
		})
	default:
		forward(Publication{shard, c.Args[1], c.Args[2], c.Client.Awaits})
	}
}

// DeliverForwarded gives another node's message to the subscribers here. It is not for a loop, and keeps nothing of p.
func (in *Instance) DeliverForwarded(p Publication) {
	kind := pubsub.Channel
	if in.forwarding.received.Add(1); p.Shard {
		kind = pubsub.Shard
	}
	if d := in.broker.Prepare(kind, p.Channel, p.Message); d != nil {
		d.Send(0)
	}
}

// CountDroppedMessages notes that some messages have not reached a node, which was too slow or down.
func (in *Instance) CountDroppedMessages(n int) { in.forwarding.dropped.Add(int64(n)) }
