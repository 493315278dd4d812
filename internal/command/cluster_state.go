package command

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command/clusterview"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// clusterState is what a cluster's node knows beyond what its engine serves.
type clusterState struct {
	view atomic.Pointer[clusterview.View]
	// lone means that it is in no group, and serves every slot.
	lone bool
	// mu orders the changes that decide whether the cluster is down.
	mu sync.Mutex

	// owned is what ServeSlots was last given, all of which is hidden during an import. serving guards it.
	owned   slot.Set
	serving sync.Mutex
}

func (in *Instance) startCluster() {
	settings := in.config.Current()
	if !settings.Cluster.Enabled {
		return
	}
	in.cluster = &clusterState{lone: len(settings.Group.Nodes) == 0}
	for _, command := range in.table.all {
		command.unusual = command.unusual || command.onShardChannels
	}
	if in.cluster.lone {
		in.SetLayout(clusterview.Lone(newRunID()))
		in.ServeSlots(slot.Every())
		return
	}
	in.SetLayout(&slot.Layout{})
	in.config.OnChange(func(_, next *config.Values) error {
		in.cluster.mu.Lock()
		defer in.cluster.mu.Unlock()
		in.judgeCoverage(next)
		return nil
	})
}

// SetLayout changes where clients are sent, and what CLUSTER tells them. Call it before ServeSlots.
func (in *Instance) SetLayout(layout *slot.Layout) {
	in.cluster.mu.Lock()
	defer in.cluster.mu.Unlock()
	in.cluster.view.Store(clusterview.New(layout))
	in.judgeCoverage(in.config.Current())
}

// Layout returns what SetLayout was last given, or nil on a single server.
func (in *Instance) Layout() *slot.Layout {
	if in.cluster == nil {
		return nil
	}
	return in.cluster.view.Load().Layout
}

func (in *Instance) judgeCoverage(settings *config.Values) {
	in.setSpecial(clusterDown, settings.Cluster.RequireFullCoverage && in.cluster.view.Load().Led.Len() < slot.Count)
}

// Announced returns the addresses that the settings give this node. Host is empty if they name none.
func (in *Instance) Announced() slot.Node {
	v := in.config.Current()
	node := slot.Node{
		Host: cmp.Or(v.Cluster.AnnounceIP, v.Group.AnnounceHost), Hostname: v.Cluster.AnnounceHostname,
		Port: cmp.Or(v.Cluster.AnnouncePort, v.Port), TLSPort: cmp.Or(v.Cluster.AnnounceTLSPort, v.TLSPort),
	}
	if v.Port == 0 && v.TLSPort != 0 {
		node.TLSPort = cmp.Or(v.Cluster.AnnounceTLSPort, v.Group.AnnouncePort, v.TLSPort)
	} else {
		node.Port = cmp.Or(v.Cluster.AnnouncePort, v.Group.AnnouncePort, v.Port)
	}
	return node
}

// ServedSlots returns what ServeSlots was last given, or none during an import.
func (in *Instance) ServedSlots() slot.Set { return in.engine.Slots().Served }

// HoldSlots is Engine.HoldSlots. Commands on the slots wait until release, or get TRYAGAIN if that takes too long.
func (in *Instance) HoldSlots(ctx context.Context, slots slot.Set) (release func(), err error) {
	releaseEngine, err := in.engine.HoldSlots(ctx, slots)
	if err != nil {
		in.sendOn(slots)
		return nil, err
	}
	return func() {
		releaseEngine()
		in.sendOn(slots)
	}, nil
}

// ServeSlots says which slots the node serves. Clients that wait on the others, or listen to them, are sent on once
// those are not held. Either every slot that is lost must be held, or the caller must run alone. It must hold no shard.
func (in *Instance) ServeSlots(slots slot.Set) {
	in.cluster.serving.Lock()
	defer in.cluster.serving.Unlock()
	in.cluster.owned = slots
	in.serveOwned()
}

// serveOwned needs serving.
func (in *Instance) serveOwned() {
	var slots slot.Set
	if !in.Importing() {
		slots = in.cluster.owned
	}
	lost := in.engine.ServeSlots(slots)
	// No news of those keys will come from here, even of those that do not exist yet.
	if !lost.Empty() && in.audience.tracked.Load() {
		in.tracking.InvalidateAll(&push.Trip{Budget: maxTripWork})
	}
	in.sendOn(lost)
}

// sendOn redirects the clients that wait in, or listen to, those of some slots that are neither served nor held.
func (in *Instance) sendOn(slots slot.Set) {
	now := in.engine.Slots()
	lost := slots.Minus(now.Served).Minus(now.Held)
	if lost.Empty() {
		return
	}
	for _, client := range in.clients.unordered() {
		if b := client.blocked.Load(); b != nil && len(b.waiter.Keys) > 0 && lost.Has(b.waiter.Keys[0].Slot()) {
			b.interrupt(in.movedError(client, b.waiter.Keys[0].Slot()))
		}
		if client.subscriber.Count(pubsub.Shard) > 0 {
			client.leaveUnservedChannels(client.subscriber.Names(pubsub.Shard))
		}
	}
}

// leaveUnservedChannels ends the subscriptions to those of some shard channels that have moved. Any goroutine may call it.
func (c *Client) leaveUnservedChannels(names []string) {
	slots := c.instance.engine.Slots()
	for _, name := range names {
		if n := slot.Of([]byte(name)); slots.Served.Has(n) || slots.Held.Has(n) || !c.subscriber.Unsubscribe(pubsub.Shard, name) {
			continue
		}
		notice := resp.Writer{RESP3: true}
		notice.Push(3)
		notice.BulkString("sunsubscribe")
		notice.BulkString(name)
		notice.Count(c.subscriber.Count(pubsub.Shard))
		c.Pushes.Push(notice.Buf, 0)
	}
}

func (in *Instance) mode() string {
	if in.cluster != nil {
		return "cluster"
	}
	return "standalone"
}
