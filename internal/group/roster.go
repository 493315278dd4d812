package group

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	"go.etcd.io/raft/v3/raftpb"
)

// maxFormerMembers is how many removed nodes are remembered, so that they can be told.
const maxFormerMembers = 64

// Member is a node of a group.
type Member struct {
	// ID is chosen at random with the node's directory, so one that has lost its disk is never taken for its old self.
	ID uint64 `json:"id"`
	// Address is for other nodes. Client and Sentinel, which may be empty, are for clients.
	Address  string `json:"address"`
	Client   string `json:"client"`
	Sentinel string `json:"sentinel,omitempty"`
	// Announced is whatever else its Extension says of it.
	Announced string `json:"announced,omitempty"`
	// Learner is set until it has caught up, and may vote.
	Learner bool `json:"learner,omitempty"`
}

// ClientHostPort returns the parts of Client, or nothing if that is empty.
func (m Member) ClientHostPort() (host string, port int) { return splitAddress(m.Client) }

// GroupPort returns the port of Address.
func (m Member) GroupPort() int {
	_, port := splitAddress(m.Address)
	return port
}

func splitAddress(address string) (host string, port int) {
	host, digits, _ := net.SplitHostPort(address) // the settings have been checked
	port, _ = strconv.Atoi(digits)
	return host, port
}

// Record is a small value that the group keeps beside its data.
type Record struct {
	Value []byte `json:"value"`
	// Version is the index of the entry that set it, or 0 if none has.
	Version uint64 `json:"version"`
}

// roster is all that the log says besides the data, as of one entry. It is never modified once it is shared.
type roster struct {
	Members []Member `json:"members"`
	Former  []uint64 `json:"former,omitempty"`
	// Founders is how many nodes must have joined before clients are served, or 0 once they have.
	Founders int               `json:"founders,omitempty"`
	Records  map[string]Record `json:"records,omitempty"`

	index uint64
}

// recordChange is the body of a record's entry.
type recordChange struct {
	Name  string `json:"name"`
	Value []byte `json:"value"`
}

// toJSON is for types that cannot fail to encode.
func toJSON(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}

func (r *roster) find(matches func(Member) bool) (Member, bool) {
	if i := slices.IndexFunc(r.Members, matches); i >= 0 {
		return r.Members[i], true
	}
	return Member{}, false
}

func (r *roster) member(id uint64) (Member, bool) {
	return r.find(func(m Member) bool { return m.ID == id })
}

func (r *roster) confState() (c raftpb.ConfState) {
	for _, m := range r.Members {
		if m.Learner {
			c.Learners = append(c.Learners, m.ID)
		} else {
			c.Voters = append(c.Voters, m.ID)
		}
	}
	return c
}

// concernsRoster reports whether an entry is for roster.after.
func concernsRoster(e raftpb.Entry) bool {
	return e.Type == raftpb.EntryConfChange || len(e.Data) > 0 && e.Data[0] == entryRecord
}

// after returns the roster that follows a committed entry.
func (r *roster) after(e raftpb.Entry) (*roster, error) {
	next := *r
	next.index = e.Index
	change := next.changeRecord
	if e.Type == raftpb.EntryConfChange {
		change = next.changeMember
	}
	if err := change(e.Data); err != nil {
		return nil, fmt.Errorf("reading entry %d: %w", e.Index, err)
	}
	return &next, nil
}

func (r *roster) changeRecord(data []byte) error {
	var c recordChange
	if err := json.Unmarshal(data[1:], &c); err != nil {
		return err
	}
	records := map[string]Record{}
	maps.Copy(records, r.Records)
	records[c.Name], r.Records = Record{c.Value, r.index}, records
	return nil
}

func (r *roster) changeMember(data []byte) error {
	var c raftpb.ConfChange
	var m Member
	if err := c.Unmarshal(data); err != nil {
		return err
	}
	if err := json.Unmarshal(c.Context, &m); err != nil {
		return err
	}
	r.Members = slices.Clone(r.Members)
	switch i := slices.IndexFunc(r.Members, func(old Member) bool { return old.ID == m.ID }); {
	case c.Type == raftpb.ConfChangeRemoveNode:
		r.Members = slices.DeleteFunc(r.Members, func(old Member) bool { return old.ID == m.ID })
		r.Former = append(slices.Clone(r.Former[max(0, len(r.Former)+1-maxFormerMembers):]), m.ID)
	case i >= 0:
		r.Members[i] = m
	default:
		r.Members = append(r.Members, m)
	}
	if len(r.confState().Voters) >= r.Founders {
		r.Founders = 0
	}
	return nil
}
