package group

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/resp"
)

// Status is what one node knows of its group.
type Status struct {
	// Group is 0 for a node that has yet to find one, and Leader for one that knows of none.
	Node    uint64 `json:"node"`
	Group   uint64 `json:"group"`
	Leader  uint64 `json:"leader"`
	Term    uint64 `json:"term"`
	Address string `json:"address"`
	// State is leader, follower, learner, loading, leaderless, elected or forming.
	State     string `json:"state"`
	DiskFull  bool   `json:"diskFull,omitempty"`
	Committed uint64 `json:"committed"`

	Members []MemberStatus `json:"members"`
	Former  []uint64       `json:"former,omitempty"`
}

// MemberStatus is a member as one node sees it.
type MemberStatus struct {
	Member
	Reachable bool `json:"reachable"`
	// Stored is the last index that it is known to have on its disk. Only the leader knows.
	Stored uint64 `json:"stored,omitempty"`
}

// Member finds a member by its ID.
func (s Status) Member(id uint64) (MemberStatus, bool) {
	if i := slices.IndexFunc(s.Members, func(m MemberStatus) bool { return m.ID == id }); i >= 0 {
		return s.Members[i], true
	}
	return MemberStatus{}, false
}

// GroupStatus returns what the node knows. It waits for nothing.
func (n *Node) GroupStatus() Status {
	v, m := n.view(), n.dir.current()
	s := Status{
		Node: n.id, Group: m.Group, Leader: v.leader, Term: v.term, Address: m.Address, State: n.state(v),
		DiskFull: n.diskFull(), Committed: n.log.view().committed, Former: v.roster.Former,
	}
	stored := n.stored.Load()
	for _, m := range v.roster.Members {
		member := MemberStatus{Member: m, Reachable: m.ID == n.id || n.transport.reaches(m.ID)}
		if stored != nil && v.leader == n.id {
			member.Stored = (*stored)[m.ID].Match
		}
		s.Members = append(s.Members, member)
	}
	return s
}

func (n *Node) state(v *view) string {
	switch self, listed := v.roster.member(n.id); {
	case n.loading.Load():
		return "loading"
	case !listed || v.roster.Founders > 0:
		return "forming"
	case v.leader == 0:
		return "leaderless"
	case v.reign != nil && !n.instance.Following():
		return "leader"
	case v.leader == n.id:
		return "elected"
	case self.Learner:
		return "learner"
	}
	return "follower"
}

// followers returns the other members that a leader reaches.
func (s Status) followers() []MemberStatus {
	return slices.DeleteFunc(slices.Clone(s.Members), func(m MemberStatus) bool { return m.ID == s.Node || !m.Reachable })
}

// Assured returns how many voters make a majority with the leader.
func (n *Node) Assured() int64 {
	return int64(len(slices.DeleteFunc(n.GroupStatus().Members, func(m MemberStatus) bool { return m.Learner })) / 2)
}

// Info gives the fields of INFO replication. An offset is an index in the log.
func (n *Node) Info(field func(name string, value any)) {
	s := n.GroupStatus()
	leader, led := s.Member(s.Leader)
	if s.State == "leader" {
		field("role", "master")
		field("connected_slaves", len(s.followers()))
		for i, m := range s.followers() {
			host, port := m.ClientHostPort()
			field("slave"+strconv.Itoa(i), fmt.Sprintf("ip=%s,port=%d,state=online,offset=%d,lag=0", host, port, m.Stored))
		}
	} else {
		host, port := leader.ClientHostPort()
		field("role", "slave")
		field("master_host", host)
		field("master_port", port)
		field("master_link_status", map[bool]string{true: "up", false: "down"}[led && leader.ID != s.Node])
		field("slave_repl_offset", s.Committed)
		field("slave_read_only", 1)
		field("connected_slaves", 0)
	}
	field("master_repl_offset", s.Committed)

	voters, reachable := 0, 0
	for _, m := range s.Members {
		voters, reachable = voters+bit(!m.Learner), reachable+bit(!m.Learner && m.Reachable)
	}
	field("group_state", s.State)
	field("group_term", s.Term)
	field("group_leader", leader.Client)
	field("group_members", len(s.Members))
	field("group_voters", voters)
	field("group_voters_reachable", reachable)
	field("group_committed_index", s.Committed)
	for i, m := range s.Members {
		field("group_member"+strconv.Itoa(i), fmt.Sprintf("id=%012x,address=%s,client=%s,voter=%d,reachable=%d,stored=%d",
			m.ID, m.Address, m.Client, bit(!m.Learner), bit(m.Reachable), m.Stored))
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Role writes the reply to ROLE.
func (n *Node) Role(reply *resp.Writer) {
	s := n.GroupStatus()
	if s.State == "leader" {
		reply.Array(3)
		reply.BulkString("master")
		reply.Int(int64(s.Committed))
		reply.Array(len(s.followers()))
		for _, m := range s.followers() {
			host, port := m.ClientHostPort()
			reply.Array(3)
			reply.BulkString(host)
			reply.BulkInt(int64(port))
			reply.BulkInt(int64(m.Stored))
		}
		return
	}
	leader, led := s.Member(s.Leader)
	host, port := leader.ClientHostPort()
	reply.Array(5)
	reply.BulkString("slave")
	reply.BulkString(host)
	reply.Count(port)
	reply.BulkString(map[bool]string{true: "connected", false: "connect"}[led && leader.ID != s.Node])
	reply.Int(int64(s.Committed))
}
