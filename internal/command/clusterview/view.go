// Package clusterview is a cluster as its clients are told of it: who owns a slot, and the replies to CLUSTER SLOTS, SHARDS
// and NODES.
package clusterview

import (
	"crypto/sha1" //nolint:gosec // an identifier of Redis's length, not a secret
	"encoding/hex"
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// View is a Layout, with what is looked up in it often.
type View struct {
	*slot.Layout
	Own *slot.Group // nil until the node knows its group
	// Assigned is the slots that have a group, and Led those whose group has a leader.
	Assigned, Led slot.Set
}

// New returns the view of a layout, which must not change afterwards.
func New(layout *slot.Layout) *View {
	v := &View{Layout: layout}
	for i := range layout.Groups {
		g := &layout.Groups[i]
		if slices.ContainsFunc(g.Nodes, func(n slot.Node) bool { return n.ID == layout.Self }) {
			v.Own = g
		}
		if len(g.Nodes) == 0 {
			continue
		}
		if v.Assigned = v.Assigned.Union(g.Slots); g.Nodes[0].Leads && !g.Nodes[0].Failed {
			v.Led = v.Led.Union(g.Slots)
		}
	}
	return v
}

// Owner returns nil for a slot that is not assigned.
func (v *View) Owner(n slot.Slot) *slot.Group {
	for i := range v.Groups {
		if g := &v.Groups[i]; g.Slots.Has(n) && len(g.Nodes) > 0 {
			return g
		}
	}
	return nil
}

// BestNode returns the leader, or else a node that can tell when there is one again.
func BestNode(group *slot.Group) *slot.Node {
	for i := range group.Nodes {
		if !group.Nodes[i].Failed {
			return &group.Nodes[i]
		}
	}
	return &group.Nodes[0]
}

// Lone returns the layout of a node that is in no group, and serves every slot.
func Lone(id string) *slot.Layout {
	group := sha1.Sum([]byte(id)) //nolint:gosec // as above
	return &slot.Layout{Version: 1, Self: id, Groups: []slot.Group{
		{ID: hex.EncodeToString(group[:]), Slots: slot.Every(), Nodes: []slot.Node{{ID: id, Leads: true}}},
	}}
}
