package cluster

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/slot"
)

// verb is what a request asks for.
type verb string

const (
	// Any node answers these. After the last two the stream stays open.
	doDescribe verb = "describe"
	doWatch    verb = "watch"
	doPublish  verb = "publish"

	// These are for any group's leader. After doTake the stream carries the piece's data.
	doInspect verb = "inspect"
	doVet     verb = "vet"
	doCreate  verb = "create"
	doJoin    verb = "join"
	doAccept  verb = "accept"
	doOffer   verb = "offer"
	doTake    verb = "take"
	doOwn     verb = "own"

	// These are for the keeper's leader.
	doRead   verb = "read"
	doAdd    verb = "add"
	doRemove verb = "remove"
	doForget verb = "forget"
	doWant   verb = "want"
	doCancel verb = "cancel"
	doBegin  verb = "begin"
	doEnd    verb = "end"
)

// request is the first packet of a stream.
type request struct {
	Do verb `json:"do"`
	// Cluster is the asker's, if it knows of one.
	Cluster string `json:"cluster,omitempty"`
	// Order is as in Map. Version is the map's, as the asker knows it.
	Order   string `json:"order,omitempty"`
	Version uint64 `json:"version,omitempty"`

	From    *group.Status `json:"from,omitempty"`
	Map     *Map          `json:"map,omitempty"`
	Group   *Group        `json:"group,omitempty"`
	Moves   []Move        `json:"moves,omitempty"`
	Outcome *outcome      `json:"outcome,omitempty"`
	Piece   *Piece        `json:"piece,omitempty"`
	// Bytes is about how much memory a piece takes.
	Bytes int `json:"bytes,omitempty"`
}

// answer has neither Done nor a Refusal if the request is to be made again, to the leader.
type answer struct {
	Status  group.Status `json:"status"`
	Done    bool         `json:"done,omitempty"`
	Refusal refusal      `json:"refusal,omitempty"`

	// Version is that of the map which a watched node knows.
	Version uint64   `json:"version,omitempty"`
	Map     *Map     `json:"map,omitempty"`
	Details *Details `json:"details,omitempty"`
}

// refusal is an error that asking again would not cure.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// ErrChanged says that the map is no longer at the version that a plan was made for.
const ErrChanged refusal = "the map has changed meanwhile"

// ErrNoCluster says that a group has not been made part of one.
const ErrNoCluster refusal = `it is in no cluster; "sorrel cluster create" or "add" puts it in one`

var errNotLeading = errors.New("this node does not lead its group")

// nodesOf describes a group's members, as far as that seldom changes.
func nodesOf(s group.Status) (nodes []Node) {
	for _, m := range s.Members {
		n := Node{Address: m.Address}
		_ = json.Unmarshal([]byte(m.Announced), &n.Node) // it is empty without cluster-enabled
		host, port := m.ClientHostPort()
		if n.ID = PublicID(m.ID); n.Host == "" {
			n.Host = host
		}
		if n.Port == 0 && n.TLSPort == 0 {
			n.Port = port
		}
		n.PeerPort = m.GroupPort()
		nodes = append(nodes, n)
	}
	return nodes
}

// Details is what a group's leader says of it.
type Details struct {
	// Served is what the group's own log says, which a piece changes before it does the map.
	Served slot.Set `json:"served"`
	// SlotKeys has the number of keys in each slot, or 0 if it is not served. Keys is their sum.
	SlotKeys []int `json:"slotKeys"`
	Keys     int   `json:"keys"`
	// MaxMemory is 0 if there is no limit.
	UsedMemory int64 `json:"usedMemory"`
	MaxMemory  int64 `json:"maxMemory"`
	// Problem says why the group's last attempt at a move failed, or why it serves less than the map gives it.
	Problem string `json:"problem,omitempty"`
	// LongestPause is the longest that this leader has held slots in order to move them, in microseconds.
	LongestPause int64 `json:"longestPause,omitempty"`
}
