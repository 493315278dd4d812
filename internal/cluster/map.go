package cluster

import (
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// MaxGroups is how many groups a cluster may have. The map must fit a group's record.
const MaxGroups = 256

// Map says which groups a cluster has, which slots each has, and which are to move. It is not changed once it is shared.
type Map struct {
	// Cluster is chosen at random when the cluster is created.
	Cluster string `json:"cluster"`
	// Version grows with every change, but for those to a group's Nodes.
	Version uint64 `json:"version"`
	// Keeper is the group whose log decides the changes.
	Keeper uint64  `json:"keeper"`
	Groups []Group `json:"groups"`
	// Moves is what is still wanted. Slots leave it as they arrive.
	Moves []Move `json:"moves,omitempty"`
	// Pieces is what is under way. No group is in two. One that is no longer wanted is soon given up, unless it is too late.
	Pieces []Piece `json:"pieces,omitempty"`
	// Order names the operator's last request, so that it can be repeated if its answer is lost.
	Order string `json:"order,omitempty"`
}

// Group is a group's entry in the map.
type Group struct {
	// ID is that of group.Status.
	ID    uint64   `json:"id"`
	Nodes []Node   `json:"nodes"`
	Slots slot.Set `json:"slots"`
	// Joining is set until the group has agreed to belong. One that refuses is dropped.
	Joining bool `json:"joining,omitempty"`
	// Changed is the version that added the group, or else the number of the last piece that it gave or took.
	Changed uint64 `json:"changed"`
}

// Node is a member of a group, as last seen.
type Node struct {
	// Address is that of its group port.
	Address string `json:"address"`
	slot.Node
}

// Move is some slots that are to go from one group to another.
type Move struct {
	From  uint64   `json:"from"`
	To    uint64   `json:"to"`
	Slots slot.Set `json:"slots"`
}

// Piece is one attempt to carry out part of a Move. Its Number is the version that began it.
type Piece struct {
	Number uint64 `json:"number"`
	Move
}

// other returns the end of a move that is not a certain group.
func (m Move) other(id uint64) uint64 {
	if id == m.From {
		return m.To
	}
	return m.From
}

// PublicID is how clients know a group or a node.
func PublicID(id uint64) string { return fmt.Sprintf("%040x", id) }

// Group finds a group by its ID. The map may be nil.
func (m *Map) Group(id uint64) (Group, bool) {
	if g := m.group(id); g != nil {
		return *g, true
	}
	return Group{}, false
}

func (m *Map) group(id uint64) *Group {
	for i := 0; m != nil && i < len(m.Groups); i++ {
		if m.Groups[i].ID == id {
			return &m.Groups[i]
		}
	}
	return nil
}

// Settled reports whether nothing is wanted or under way, so that nothing will change unless an operator asks.
func (m *Map) Settled() bool {
	return len(m.Moves)+len(m.Pieces) == 0 && !slices.ContainsFunc(m.Groups, func(g Group) bool { return g.Joining })
}

// Unassigned returns the slots that no group has. The next group to be added takes them.
func (m *Map) Unassigned() slot.Set {
	rest := slot.Every()
	for _, g := range m.Groups {
		rest = rest.Minus(g.Slots)
	}
	return rest
}

// pieceOf returns the piece that a group gives or takes.
func (m *Map) pieceOf(id uint64) (Piece, bool) {
	for _, p := range m.Pieces {
		if p.From == id || p.To == id {
			return p, true
		}
	}
	return Piece{}, false
}

func (m *Map) wants(part Move) bool {
	return slices.ContainsFunc(m.Moves, func(whole Move) bool {
		return whole.From == part.From && whole.To == part.To && part.Slots.Minus(whole.Slots).Empty()
	})
}

// hasEnded reports whether a piece has been begun and ended, as of this version.
func (m *Map) hasEnded(number uint64) bool {
	return m.Version >= number && !slices.ContainsFunc(m.Pieces, func(p Piece) bool { return p.Number == number })
}

func (m *Map) clone() *Map {
	next := *m
	next.Groups, next.Moves, next.Pieces = slices.Clone(m.Groups), slices.Clone(m.Moves), slices.Clone(m.Pieces)
	return &next
}

// Addresses returns those of the group's ports.
func (g Group) Addresses() (addresses []string) {
	for _, n := range g.Nodes {
		addresses = append(addresses, n.Address)
	}
	return addresses
}

// String names a group to an operator.
func (g Group) String() string {
	if len(g.Nodes) == 0 {
		return fmt.Sprintf("group %012x", g.ID)
	}
	return "the group of " + g.Nodes[0].Address
}
