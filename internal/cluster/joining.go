package cluster

import (
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
)

// vet refuses a group that could not join a cluster, unless it is in that one already.
func (l *leader) vet(cluster string) error {
	for _, member := range l.group.GroupStatus().Members {
		if member.Announced == "" || !l.enabled {
			return refuse("its node %s has not been started with --cluster-enabled yes", member.Address)
		}
	}
	switch m, _, _ := l.state(); {
	case m.group(l.self) == nil:
		return l.mustBeEmpty()
	case m.Cluster != cluster:
		keeper, _ := m.Group(m.Keeper)
		return refuse("it is in a cluster already, with %v", keeper)
	}
	return nil
}

func (l *leader) mustBeEmpty() error {
	keys := 0
	for _, count := range l.engine.SlotCounts() {
		keys += count
	}
	l.engine.Alone(func(tx *engine.Tx) {
		for _, census := range tx.Census() {
			if census.DB != 0 {
				keys += census.Keys
			}
		}
	})
	if keys > 0 {
		return refuse(`it has %d keys, and only an empty group can join a cluster. `+
			`To bring a dump.rdb in, make the cluster of empty groups, and use "sorrel cluster restore"`, keys)
	}
	return nil
}

// join has the group take the place that a map gives it. To create is only to keep the first map, and join like the others.
func (l *leader) join(do verb, given *Map) error {
	if given.group(l.self) == nil {
		return refusal("the map does not list it")
	}
	l.deciding.Lock()
	defer l.deciding.Unlock()
	l.learn(given)
	if m, _, _ := l.state(); m == nil || m.Cluster != given.Cluster {
		if err := l.vet(given.Cluster); err != nil {
			return l.confirm(err)
		}
		l.mapping.Lock()
		err := l.putMap(given)
		if l.mapping.Unlock(); err != nil {
			return err
		}
	} else if err := l.keepMap(); err != nil {
		return err
	}
	if do == doCreate {
		return nil
	}
	return l.confirm(l.decideLocked(func(h *holding, m *Map) error {
		g, listed := m.Group(l.self)
		_, busy := m.pieceOf(l.self)
		same := h.Cluster == m.Cluster
		switch {
		case !listed:
			return refusal("it has been removed from the cluster")
		case same && h.Changed >= g.Changed && !h.Fenced, do == doJoin && !g.Joining:
			return nil
		case busy:
			return refusal("the map has it giving or taking slots: cancel the moves first")
		}
		l.stopReceiving()
		var err error
		switch {
		case same && !g.Joining:
			// What it has released is whole, though perhaps old. What it was still taking is not.
			whole := h.Served
			if h.Out.Released {
				whole = whole.Union(h.Out.Slots)
			}
			err = l.drop(g.Slots.Minus(whole))
		case same && h.Served.Empty() && !h.Fenced:
			err = l.drop(slot.Every())
		default:
			err = l.mustBeEmpty()
		}
		if err == nil {
			*h = holding{Cluster: m.Cluster, Served: g.Slots, Changed: g.Changed}
			l.logger.Info("This group takes its place in the cluster", "slots", g.Slots.Len())
		}
		return err
	}))
}

// confirm passes on a refusal only if this node still leads, and so had the facts.
func (l *leader) confirm(err error) error {
	if isRefusal(err) {
		if failure := l.reign.Commit(l.ctx); failure != nil {
			return failure
		}
	}
	return err
}

// enrol is the keeper's part: it asks each group that is joining, and records the answer.
func (l *leader) enrol() {
	m := l.sightedMap()
	if m == nil || m.Keeper != l.self {
		return
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	for _, g := range slices.DeleteFunc(slices.Clone(m.Groups), func(g Group) bool { return !g.Joining }) {
		asking.Go(func() {
			_, err := l.ask(l.ctx, g.ID, request{Do: doJoin, Map: m})
			if err != nil && (!isRefusal(err) || g.ID == l.self) {
				return
			}
			if err != nil {
				l.logger.Warn("A group has refused to join the cluster", "group", g.String(), "reason", err)
			}
			_, _ = l.changeMap(func(m *Map) (*Map, error) { return m.joined(g, err == nil), nil }) // or else it is asked again
		})
	}
}
