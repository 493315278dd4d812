package clusterview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// Viewer is what decides which of a node's addresses a client is given.
type Viewer struct {
	// EndpointType is cluster-preferred-endpoint-type.
	EndpointType string
	// TLS is set if the client has come by the TLS port.
	TLS bool
}

// Endpoint returns what the client is to dial. Nothing means the host that it has asked.
func (by Viewer) Endpoint(node *slot.Node) string {
	switch by.EndpointType {
	case "hostname":
		return cmp.Or(node.Hostname, "?")
	case "unknown-endpoint":
		return ""
	}
	return node.Host
}

// Port returns a node's port of the kind that the client is using, if it has one.
func (by Viewer) Port(node *slot.Node) int {
	if by.TLS {
		return cmp.Or(node.TLSPort, node.Port)
	}
	return cmp.Or(node.Port, node.TLSPort)
}

// WriteSlots writes the reply to CLUSTER SLOTS.
func (by Viewer) WriteSlots(w *resp.Writer, v *View) {
	type served struct {
		slot.Range
		nodes []slot.Node
	}
	var all []served
	for _, g := range v.Groups {
		if len(g.Nodes) == 0 {
			continue
		}
		nodes := append(g.Nodes[:1:1], slices.DeleteFunc(slices.Clone(g.Nodes[1:]), func(n slot.Node) bool { return n.Failed })...)
		for _, r := range g.Slots.Ranges() {
			all = append(all, served{r, nodes})
		}
	}
	slices.SortFunc(all, func(a, b served) int { return cmp.Compare(a.First, b.First) })
	w.Array(len(all))
	for _, s := range all {
		w.Array(2 + len(s.nodes))
		writeRange(w, s.Range)
		for i := range s.nodes {
			by.writeEndpoint(w, &s.nodes[i])
		}
	}
}

func writeRange(w *resp.Writer, r slot.Range) {
	w.Int(int64(r.First))
	w.Int(int64(r.Last))
}

func (by Viewer) writeEndpoint(w *resp.Writer, node *slot.Node) {
	kind := by.EndpointType
	if w.Array(4); kind == "unknown-endpoint" {
		w.Null()
	} else {
		w.BulkString(by.Endpoint(node))
	}
	w.Count(by.Port(node))
	w.BulkString(node.ID)
	withIP, withHostname := kind != "ip", kind != "hostname" && node.Hostname != ""
	if w.Map(oneIf(withIP) + oneIf(withHostname)); withIP {
		w.Field("ip", node.Host)
	}
	if withHostname {
		w.Field("hostname", node.Hostname)
	}
}

// WriteShards writes the reply to CLUSTER SHARDS.
func (by Viewer) WriteShards(w *resp.Writer, v *View) {
	w.Array(len(v.Groups))
	for _, g := range v.Groups {
		w.Map(2)
		w.BulkString("slots")
		ranges := g.Slots.Ranges()
		w.Array(2 * len(ranges))
		for _, r := range ranges {
			writeRange(w, r)
		}
		w.BulkString("nodes")
		w.Array(len(g.Nodes))
		for i := range g.Nodes {
			by.writeShardNode(w, &g.Nodes[i], i == 0)
		}
	}
}

func (by Viewer) writeShardNode(w *resp.Writer, node *slot.Node, first bool) {
	w.Map(6 + oneIf(node.Port != 0) + oneIf(node.TLSPort != 0) + oneIf(node.Hostname != ""))
	if w.Field("id", node.ID); node.Port != 0 {
		w.IntField("port", int64(node.Port))
	}
	if node.TLSPort != 0 {
		w.IntField("tls-port", int64(node.TLSPort))
	}
	w.Field("ip", node.Host)
	if w.Field("endpoint", by.Endpoint(node)); node.Hostname != "" {
		w.Field("hostname", node.Hostname)
	}
	role, health := "replica", "online"
	if first {
		role = "master"
	}
	if node.Failed {
		health = "fail"
	}
	w.Field("role", role)
	w.IntField("replication-offset", int64(node.Offset))
	w.Field("health", health)
}

// NodeLine describes a group's i-th node. The map's version stands for every epoch.
func (by Viewer) NodeLine(v *View, g *slot.Group, i int) string {
	node, line := &g.Nodes[i], new(strings.Builder)
	fmt.Fprintf(line, "%s %s:%d@%d", node.ID, node.Host, by.Port(node), node.PeerPort)
	if node.Hostname != "" {
		line.WriteString("," + node.Hostname)
	}
	flags, leader, link := "master", "-", "connected"
	if i > 0 {
		flags, leader = "slave", g.Nodes[0].ID
	}
	if node.ID == v.Self {
		flags = "myself," + flags
	} else if node.Failed {
		flags, link = flags+",fail", "disconnected"
	}
	if fmt.Fprintf(line, " %s %s 0 0 %d %s", flags, leader, v.Version, link); i == 0 {
		for _, r := range g.Slots.Ranges() {
			line.WriteString(" " + r.String())
		}
	}
	return line.String()
}

// WriteNodes writes the reply to CLUSTER NODES.
func (by Viewer) WriteNodes(w *resp.Writer, v *View) {
	var text strings.Builder
	for g := range v.Groups {
		for i := range v.Groups[g].Nodes {
			text.WriteString(by.NodeLine(v, &v.Groups[g], i) + "\n")
		}
	}
	w.Text(text.String())
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}
