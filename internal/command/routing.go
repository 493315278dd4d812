package command

import (
	"errors"
	"fmt"

	"github.com/sorreldb/sorrel/internal/command/clusterview"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

// routingError is the reply to a request that this node of a cluster is not the place for.
type routingError string

func (r routingError) Error() string { return string(r) }

func isRoutingError(err error) bool {
	_, is := errors.AsType[routingError](err)
	return is || errors.Is(err, engine.ErrHeld)
}

const (
	errCrossSlot    routingError = "CROSSSLOT Keys in request don't hash to the same slot"
	errUnassigned   routingError = "CLUSTERDOWN Hash slot not served"
	errClusterDown  routingError = "CLUSTERDOWN The cluster is down"
	errOnlyReads    routingError = "CLUSTERDOWN The cluster is down and only accepts read commands"
	errNotYetServed routingError = "TRYAGAIN The slot is not served yet"
	errImporting    routingError = "CLUSTERDOWN The cluster serves once its import has cut over"
)

// reach is the slots of the keys and shard channels of some commands, as far as routing cares.
type reach struct {
	slot           slot.Slot // the first
	some, several  bool
	beyondChannels bool
}

func (r *reach) add(n slot.Slot) {
	if !r.some {
		r.slot, r.some = n, true
	}
	r.several = r.several || n != r.slot
}

func (r *reach) include(command *row, args [][]byte, keys []engine.Key) {
	for i := range keys {
		r.add(keys[i].Slot())
		r.beyondChannels = true
	}
	if command.onShardChannels {
		if command.Arity > 0 {
			args = args[:2] // the rest is a message
		}
		for _, channel := range args[1:] {
			r.add(slot.Of(channel))
		}
	}
}

// Routed reports whether a cluster's rules apply to the call. A replay is taken at its word.
func (c *Call) Routed() bool {
	return c.executor.routes && (c.Tx == nil || !c.Nested() || !c.Tx.Replaying())
}

// isOpenHere is all the routing of an ordinary call on a leader. Its transaction must have begun.
func (c *Call) isOpenHere() bool {
	keys := c.Keys
	if len(keys) == 0 {
		return true
	}
	n := keys[0].Slot()
	for i := 1; i < len(keys); i++ {
		if keys[i].Slot() != n {
			return false
		}
	}
	return c.executor.instance.engine.Slots().Open.Has(n)
}

func (c *Call) reach() (r reach) {
	if t := c.executing(); t != nil {
		return t.reach
	}
	r.include(c.command, c.Args, c.Keys)
	return r
}

// routingRefusal returns the redirection for a call, or nil. It is advice: only fence is in time to be relied on.
func (c *Call) routingRefusal() error {
	return c.redirect(c.reach(), c.flags(), c.Instance().engine.Slots())
}

// fence returns the redirection for a call whose transaction has begun, or the Retry that waits for its slot, or nil.
func (c *Call) fence() error {
	slots := c.Instance().engine.Slots()
	c.executor.slots = slots
	r := c.reach()
	err := c.redirect(r, c.flags(), slots)
	if err == nil && r.some {
		err = slots.Await(r.slot)
	}
	// EXEC must not find halfway that it has to wait.
	if t := c.executing(); err == nil && t != nil {
		if t.flushes {
			err = slots.AwaitAll()
		}
		if err == nil {
			err = c.Client.watch.Fence(slots)
		}
	}
	return err
}

// redirect makes its checks in Redis's order.
func (c *Call) redirect(r reach, flags spec.Flags, slots *engine.Slots) error {
	if !r.some {
		return nil
	}
	in, writes := c.Instance(), flags&spec.Write != 0
	state := in.state()
	if r.several {
		return errCrossSlot
	}
	if state&clusterDown != 0 {
		if err := c.downRefusal(r, writes); err != nil {
			return err
		}
	}
	if slots.Served.Has(r.slot) && (state&following == 0 || !writes && (c.Client.readsCopies || !r.beyondChannels)) {
		return nil
	}
	if slots.Held.Has(r.slot) {
		return nil // it is to wait: the slot's next owner would send it back
	}
	return in.movedError(c.Client, r.slot)
}

func (c *Call) downRefusal(r reach, writes bool) error {
	switch settings := &c.Config().Cluster; {
	case c.Instance().cluster.view.Load().Owner(r.slot) == nil:
		return errUnassigned
	case !r.beyondChannels && settings.AllowShardChannelsWhenDown:
	case !r.beyondChannels || !settings.AllowReadsWhenDown:
		return errClusterDown
	case writes:
		return errOnlyReads
	}
	return nil
}

// movedError tells a client where to go for a slot that it may not use here.
func (in *Instance) movedError(client *Client, n slot.Slot) error {
	v := in.cluster.view.Load()
	group := v.Owner(n)
	if group == nil {
		return errUnassigned
	}
	node := clusterview.BestNode(group)
	switch {
	case group != v.Own:
	case in.Importing():
		return errImporting
	case !in.Following():
		return errNotYetServed
	case !node.Leads || node.ID == v.Self:
		return errClusterDown // until the election is over
	}
	by := client.viewer()
	return routingError(fmt.Sprintf("MOVED %d %s:%d", n, by.Endpoint(node), by.Port(node)))
}
