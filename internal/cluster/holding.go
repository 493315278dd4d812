package cluster

import "github.com/sorreldb/sorrel/internal/slot"

// holding is a group's own record of its slots, which alone decides what it serves.
type holding struct {
	Cluster string   `json:"cluster"`
	Served  slot.Set `json:"served"`
	// Changed is as in Group. The two agree once that piece has ended, unless some log has lost entries.
	Changed uint64 `json:"changed"`
	// Out is the last piece that the group has decided as a source, and In the last that it has begun to take.
	Out outcome `json:"out,omitzero"`
	In  intake  `json:"in,omitzero"`
	// Fenced means that the map has contradicted the group. It then neither moves nor deletes anything.
	Fenced bool `json:"fenced,omitempty"`
}

// outcome is what a source's log has decided about a piece.
type outcome struct {
	Piece
	Released bool `json:"released,omitempty"`
}

type intake struct {
	Piece
	Owned bool `json:"owned,omitempty"`
}

// fence gives up what a map shows not to be the group's. It changes nothing unless the group, or the other end of a
// piece, has come back from an old backup or been given up for lost.
func (h *holding) fence(m *Map, self uint64) {
	if m == nil || m.Cluster != h.Cluster || !m.hasEnded(h.Changed) {
		return
	}
	g, listed := m.Group(self)
	if h.Fenced || listed && !g.Joining && g.Changed != h.Changed || !listed && !h.Served.Empty() {
		h.Fenced, h.Served = true, h.Served.Intersect(g.Slots)
	}
}

// garbage returns the slots whose keys the group will never need.
func (h holding) garbage(m *Map, self uint64) (slots slot.Set) {
	if h.fence(m, self); m == nil || m.Cluster != h.Cluster || h.Fenced {
		return slots
	}
	g, _ := m.Group(self)
	slots = slot.Every().Minus(h.Served).Minus(g.Slots)
	for _, p := range []Piece{h.Out.Piece, h.In.Piece} {
		if !m.hasEnded(p.Number) {
			slots = slots.Minus(p.Slots)
		}
	}
	return slots
}

// slotsOf returns where a node with this holding sends clients: by the map, unless its own group's log knows better.
func (h holding) slotsOf(m *Map, id, self uint64) slot.Set {
	g, _ := m.Group(id)
	if m == nil || m.Cluster != h.Cluster {
		if id == self {
			return h.Served
		}
		return g.Slots
	}
	if id == self && h.Fenced {
		return h.Served
	}
	if out := h.Out; out.Released && !m.hasEnded(out.Number) {
		if g.Slots = g.Slots.Minus(out.Slots); id == out.To {
			g.Slots = g.Slots.Union(out.Slots)
		}
	}
	if id == self {
		return g.Slots.Union(h.Served)
	}
	return g.Slots.Minus(h.Served)
}
