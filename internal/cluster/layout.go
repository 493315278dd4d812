package cluster

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/slot"
)

// sighting is what a node has last heard of a group.
type sighting struct {
	status group.Status
	at     time.Time
	// lastLeader outlasts an election. silent means that none of the group's nodes answers.
	lastLeader uint64
	silent     bool
	// claimed is the addresses that the group gave when it last came to watch this node.
	claimed []string
}

// sightingOf needs n.mu.
func (n *node) sightingOf(id uint64) *sighting {
	if n.sightings[id] == nil {
		n.sightings[id] = new(sighting)
	}
	return n.sightings[id]
}

// note takes a status, unless a fresh one knows better. It reports whether clients would be told anything new.
func (s *sighting) note(status group.Status, freshFor time.Duration) (news bool) {
	old := s.status
	if len(status.Members) == 0 || status.Term < old.Term && time.Since(s.at) < freshFor {
		return false
	}
	if status.Leader != status.Node && status.Committed < old.Committed {
		status.Members, status.Committed = old.Members, old.Committed
	}
	news = s.silent || status.Leader != old.Leader || !slices.EqualFunc(status.Members, old.Members, func(a, b group.MemberStatus) bool {
		return a.Member == b.Member && a.Reachable == b.Reachable
	})
	if s.status, s.at, s.silent = status, time.Now(), false; status.Leader != 0 {
		s.lastLeader = status.Leader
	}
	return news
}

// nodes describes a group to clients, by its entry in the map if it has not been heard from.
func (s *sighting) nodes(g Group) (nodes []slot.Node) {
	if len(s.status.Members) == 0 {
		for _, n := range g.Nodes {
			n.Failed = s.silent
			nodes = append(nodes, n.Node)
		}
		return nodes
	}
	for i, n := range nodesOf(s.status) {
		m := s.status.Members[i]
		n.Leads = m.ID == s.status.Leader && !s.silent
		n.Failed = !n.Leads && (s.silent || !m.Reachable)
		if n.Offset = m.Stored; m.ID == s.status.Node {
			n.Offset = s.status.Committed
		}
		if m.ID == s.lastLeader {
			nodes = slices.Insert(nodes, 0, n.Node)
		} else if !m.Learner || m.ID == s.status.Node {
			nodes = append(nodes, n.Node)
		}
	}
	return nodes
}

// describe tells the server what to say of the cluster, and the post where to go. It needs n.mu.
func (n *node) describe() {
	own, m := n.group.GroupStatus(), n.known
	n.sightingOf(own.Group).note(own, 0)
	for id := range n.sightings {
		if id != own.Group && m.group(id) == nil {
			delete(n.sightings, id)
		}
	}
	layout, groups := &slot.Layout{Self: PublicID(own.Node)}, []Group(nil)
	if m != nil {
		layout.Version, groups = m.Version, n.sighted(m).Groups
		for _, move := range m.Moves {
			layout.Moves = append(layout.Moves, slot.Move{From: PublicID(move.From), To: PublicID(move.To), Slots: move.Slots})
		}
	}
	if m.group(own.Group) != nil {
		n.post.address(own, m.Cluster, groups)
	} else {
		self := []Group{{ID: own.Group, Nodes: nodesOf(own)}}
		n.post.address(own, "", self)
		groups = append(groups, self...)
	}
	if !n.enabled || len(own.Members) == 0 {
		return
	}
	for _, g := range groups {
		layout.Groups = append(layout.Groups, slot.Group{
			ID: PublicID(g.ID), Slots: n.holding.slotsOf(m, g.ID, own.Group), Nodes: n.sightingOf(g.ID).nodes(g),
		})
	}
	n.instance.SetLayout(layout)
}

// sighted returns a map with each group's nodes as they have last been seen. It needs n.mu.
func (n *node) sighted(m *Map) *Map {
	m = m.clone()
	for i, g := range m.Groups {
		if s := n.sightings[g.ID]; s != nil && len(s.status.Members) > 0 {
			m.Groups[i].Nodes = nodesOf(s.status)
		}
	}
	return m
}

// sightedMap returns nil if the node knows of no cluster.
func (n *node) sightedMap() *Map {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.known == nil {
		return nil
	}
	return n.sighted(n.known)
}

// addresses returns all that are known for a group, the likeliest to lead first.
func (n *node) addresses(id uint64) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	s := n.sightingOf(id)
	listed, _ := n.known.Group(id)
	if len(s.status.Members) > 0 && !s.silent {
		return distinct(addressesOf(s.status), s.claimed)
	}
	return distinct(s.claimed, addressesOf(s.status), listed.Addresses())
}
