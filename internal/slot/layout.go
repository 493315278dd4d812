package slot

// Layout is a cluster as one node describes it to clients. It is not changed once it has been shared.
type Layout struct {
	// Version is that of the slot map.
	Version uint64 `json:"version"`
	// Self is the ID of the node that describes it.
	Self   string  `json:"self"`
	Groups []Group `json:"groups"`
	// Moves is what is wanted and not yet done.
	Moves []Move `json:"moves,omitempty"`
}

// Move is some slots on their way between the groups with two IDs.
type Move struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Slots Set    `json:"slots"`
}

// Group is what Redis calls a shard. No two have a slot in common.
type Group struct {
	// ID is 40 hexadecimal digits, as is a Node's.
	ID    string `json:"id"`
	Slots Set    `json:"slots"`
	// Nodes begins with the leader, or with the last one known.
	Nodes []Node `json:"nodes"`
}

// Node is a server, with the addresses that it announces.
type Node struct {
	ID string `json:"id"`
	// Host is an IP address or a name. Hostname is from cluster-announce-hostname.
	Host     string `json:"host"`
	Hostname string `json:"hostname,omitempty"`
	// A port that it does not have is 0. PeerPort is for other nodes.
	Port     int `json:"port"`
	TLSPort  int `json:"tlsPort,omitempty"`
	PeerPort int `json:"peerPort,omitempty"`
	// Leads means that it takes writes now, and Failed that it does not answer.
	Leads  bool `json:"leads,omitempty"`
	Failed bool `json:"failed,omitempty"`
	// Offset is how much of its group's log it has.
	Offset uint64 `json:"offset,omitempty"`
}
