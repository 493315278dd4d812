package cluster

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// change returns the map that follows a request to the keeper, which is m itself if there is nothing to do.
func (m *Map) change(r request) (*Map, error) {
	if r.Order != "" && r.Order == m.Order {
		return m, nil
	}
	next := m.clone()
	if next.Version++; r.Order != "" {
		next.Order = r.Order
	}
	changed, err := true, error(nil)
	switch {
	case r.Do == doRead:
		changed = false
	case r.Do == doAdd && r.Group != nil:
		if changed = m.group(r.Group.ID) == nil; changed {
			err = next.enter(*r.Group, m.Unassigned())
		}
	case (r.Do == doRemove || r.Do == doForget) && r.Group != nil:
		if changed = m.group(r.Group.ID) != nil; changed {
			err = next.remove(*m.group(r.Group.ID), r.Do == doForget)
		}
	case r.Do == doWant && r.Version != m.Version:
		err = ErrChanged
	case r.Do == doWant:
		err = next.want(r.Moves)
	case r.Do == doCancel:
		changed, next.Moves = len(m.Moves) > 0, nil
	case r.Do == doBegin && r.Version > m.Version:
		err = refuse("the map's keeper is at version %d, and this group has seen %d", m.Version, r.Version)
	case r.Do == doBegin && r.Piece != nil:
		err = next.begin(r.Piece.Move)
	case r.Do == doEnd && r.Outcome != nil:
		changed = next.end(*r.Outcome)
	default:
		err = refuse("this node does not know how to %q", r.Do)
	}
	if err != nil || !changed {
		return m, err
	}
	return next, nil
}

func (m *Map) enter(g Group, slots slot.Set) error {
	if len(m.Groups) >= MaxGroups {
		return refuse("a cluster has at most %d groups", MaxGroups)
	}
	if taken := slots.Minus(m.Unassigned()); !taken.Empty() {
		return refuse("two groups are given the slots %v", taken)
	}
	m.Groups = append(m.Groups, Group{ID: g.ID, Nodes: g.Nodes, Slots: slots, Joining: true, Changed: m.Version})
	return nil
}

// joined returns the map after a group's answer, which is m itself if that was to an earlier invitation.
func (m *Map) joined(invited Group, agreed bool) *Map {
	if g, _ := m.Group(invited.ID); !g.Joining || g.Changed != invited.Changed {
		return m
	}
	next := m.clone()
	if next.Version++; agreed {
		next.group(invited.ID).Joining = false
	} else {
		next.drop(invited.ID)
	}
	return next
}

func (m *Map) remove(g Group, lost bool) error {
	p, busy := m.pieceOf(g.ID)
	switch {
	case g.ID == m.Keeper:
		return refuse("%v keeps the cluster's map, so it cannot be removed. It need have no slots", g)
	case busy && lost:
		// The other end keeps the slots, with what keys it has. Only its log knows how far it got, so it must accept that.
		m.end(outcome{p, p.From == g.ID})
		m.group(p.other(g.ID)).Changed = m.Version
	case busy:
		return refuse("%v is giving or taking slots just now", g)
	case !lost && !g.Slots.Empty():
		return refuse("%v still has %d slots", g, g.Slots.Len())
	case !lost && slices.ContainsFunc(m.Moves, func(move Move) bool { return move.To == g.ID }):
		return refuse("slots are to move to %v", g)
	}
	m.drop(g.ID)
	return nil
}

func (m *Map) drop(id uint64) {
	m.Groups = slices.DeleteFunc(m.Groups, func(g Group) bool { return g.ID == id })
	m.Moves = slices.DeleteFunc(m.Moves, func(move Move) bool { return move.From == id || move.To == id })
}

func (m *Map) want(moves []Move) error {
	var named slot.Set
	for _, move := range moves {
		from, to := m.group(move.From), m.group(move.To)
		switch {
		case from == nil || to == nil || from == to:
			return refuse("a move needs two of the cluster's groups")
		case from.Joining || to.Joining:
			return refuse("%v or %v has not joined yet", *from, *to)
		case !move.Slots.Minus(from.Slots).Empty():
			return refuse("%v does not have the slots %v", *from, move.Slots.Minus(from.Slots))
		case !move.Slots.Intersect(named).Empty():
			return refuse("the slots %v are in two moves", move.Slots.Intersect(named))
		}
		named = named.Union(move.Slots)
	}
	m.setMoves(moves)
	return nil
}

// setMoves leaves one move for each pair of groups that has anything to do.
func (m *Map) setMoves(moves []Move) {
	m.Moves = nil
	for _, move := range moves {
		if i := slices.IndexFunc(m.Moves, func(other Move) bool { return other.From == move.From && other.To == move.To }); i >= 0 {
			m.Moves[i].Slots = m.Moves[i].Slots.Union(move.Slots)
		} else if move.From != move.To && !move.Slots.Empty() {
			m.Moves = append(m.Moves, move)
		}
	}
}

const errNotNow refusal = "the move is no longer wanted, or one of its groups is busy with another"

func (m *Map) begin(part Move) error {
	_, giving := m.pieceOf(part.From)
	_, taking := m.pieceOf(part.To)
	if giving || taking || part.Slots.Empty() || !m.wants(part) {
		return errNotNow
	}
	m.Pieces = append(m.Pieces, Piece{m.Version, part})
	return nil
}

// end reports whether the piece was still under way.
func (m *Map) end(o outcome) bool {
	i := slices.Index(m.Pieces, o.Piece)
	if i < 0 {
		return false
	}
	if m.Pieces = slices.Delete(m.Pieces, i, i+1); !o.Released {
		return true
	}
	from, to := m.group(o.From), m.group(o.To)
	from.Slots, from.Changed = from.Slots.Minus(o.Slots), o.Number
	to.Slots, to.Changed = to.Slots.Union(o.Slots), o.Number
	// The slots may have come to be wanted elsewhere while they were on their way.
	var moves []Move
	for _, move := range m.Moves {
		moves = append(moves, Move{move.From, move.To, move.Slots.Minus(o.Slots)}, Move{o.To, move.To, move.Slots.Intersect(o.Slots)})
	}
	m.setMoves(moves)
	return true
}
