package config

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

// MaxGroupNodes is how many nodes a group may have.
const MaxGroupNodes = 7

// Group is the settings of a node in a group.
type Group struct {
	// Nodes is empty on a server that is in no group.
	Nodes           []string
	Port            int // 0 means the client port plus 10,000
	Secret          string
	TLS             bool
	ElectionTimeout int // milliseconds
	FollowerReads   bool
	AnnounceHost    string
	AnnouncePort    int

	SentinelPort                   int
	SentinelName, SentinelPassword string
}

// groupSettings concern a group of servers that fails over by itself.
var groupSettings = []*setting{
	{name: "group", kind: nodeAddresses, flags: immutable,
		field: func(v *Values) any { return &v.Group.Nodes },
		help:  "Run in a [group](groups.md). These are the `host:group-port` of its nodes, this one included. Sorrel only."},
	{name: "group-port", kind: portNumber, def: "0", flags: immutable,
		field: func(v *Values) any { return &v.Group.Port },
		help:  "Port for the other nodes, on the `bind` addresses; 0 means the client port plus 10000. Sorrel only."},
	{name: "group-secret", kind: plainText, flags: immutable | sensitive,
		field: func(v *Values) any { return &v.Group.Secret },
		help:  "At least 16 characters that all the nodes share. It is required beyond loopback. Sorrel only."},
	{name: "group-tls", kind: boolean, def: "no", flags: immutable,
		field: func(v *Values) any { return &v.Group.TLS },
		help:  "Use TLS between nodes, each showing `tls-cert-file`. Sorrel only."},
	{name: "group-election-timeout", kind: integer(100, 60000), def: "500", flags: immutable,
		field: func(v *Values) any { return &v.Group.ElectionTimeout },
		help:  "Milliseconds of the leader's silence, up to twice this, after which another is elected. Sorrel only."},
	{name: "group-follower-reads", kind: boolean, def: "yes", flags: immutable,
		field: func(v *Values) any { return &v.Group.FollowerReads },
		help:  "Answer reads on a follower, which may be behind. Sorrel only."},
	{name: "group-announce-host", kind: ipOrHostname, flags: immutable,
		field: func(v *Values) any { return &v.Group.AnnounceHost },
		help:  "Host at which clients reach this node; by default its host in `group`. Sorrel only."},
	{name: "group-announce-port", kind: portNumber, def: "0", flags: immutable,
		field: func(v *Values) any { return &v.Group.AnnouncePort },
		help:  "Port at which clients reach this node; 0 means `port`, or else `tls-port`. Sorrel only."},
	{name: "group-sentinel-port", kind: portNumber, def: "0", flags: immutable,
		field: func(v *Values) any { return &v.Group.SentinelPort },
		help:  "Port on which to tell Sentinel clients who leads; 0 opens none. Sorrel only."},
	{name: "group-sentinel-name", kind: nodeName, def: "mymaster", flags: immutable,
		field: func(v *Values) any { return &v.Group.SentinelName },
		help:  "The master name that those clients ask for. Sorrel only."},
	{name: "group-sentinel-password", kind: plainText, flags: immutable | sensitive,
		field: func(v *Values) any { return &v.Group.SentinelPassword },
		help:  "Password of that port. Sorrel only."},
}

var nodeAddresses = list("up to 7 of `host:port`", func(args []string, _ string) (string, error) {
	nodes := strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
	if len(nodes) > MaxGroupNodes {
		return "", fmt.Errorf("a group has at most %d nodes", MaxGroupNodes)
	}
	for i, node := range nodes {
		host, port, err := net.SplitHostPort(node)
		number, _ := strconv.ParseUint(port, 10, 17)
		if err != nil || host == "" || !consistsOf(host, alphanumeric+"-_.:") || number == 0 || number > 65535 {
			return "", fmt.Errorf("%s is not host:port", quote(node))
		}
		if slices.Contains(nodes[:i], node) {
			return "", fmt.Errorf("%s is listed twice", node)
		}
	}
	return strings.Join(nodes, " "), nil
})
