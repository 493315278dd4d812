package command

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/slot"
)

// endpointOf returns what clients are to dial. Nothing means the host that they have asked.
func endpointOf(node *slot.Node, settings *config.Values) string {
	switch settings.Cluster.EndpointType {
	case "hostname":
		return cmp.Or(node.Hostname, "?")
	case "unknown-endpoint":
		return ""
	}
	return node.Host
}

// portOf returns a node's port of the kind that the client is using, if it has one.
func (c *Client) portOf(node *slot.Node) int {
	if c.usesTLS() {
		return cmp.Or(node.TLSPort, node.Port)
	}
	return cmp.Or(node.Port, node.TLSPort)
}

// describe returns the view for a reply that grows with the cluster.
func (c *Call) describe() (*clusterView, error) {
	const rangeWork, nodeWork = 128, 2048
	v, work := c.view(), 0
	for i := range v.Groups {
		work += (nodeWork + rangeWork*v.Groups[i].Slots.RangeCount()) * len(v.Groups[i].Nodes)
	}
	return v, c.afford(work)
}

func clusterSlots(c *Call) error {
	v, err := c.describe()
	if err != nil {
		return err
	}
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
	c.Reply.Array(len(all))
	for _, s := range all {
		c.Reply.Array(2 + len(s.nodes))
		c.replyRange(s.Range)
		for i := range s.nodes {
			c.replyEndpoint(&s.nodes[i])
		}
	}
	return nil
}

func (c *Call) replyRange(r slot.Range) {
	c.Reply.Int(int64(r.First))
	c.Reply.Int(int64(r.Last))
}

func (c *Call) replyEndpoint(node *slot.Node) {
	kind := c.Config().Cluster.EndpointType
	if c.Reply.Array(4); kind == "unknown-endpoint" {
		c.Reply.Null()
	} else {
		c.Reply.BulkString(endpointOf(node, c.Config()))
	}
	c.Reply.Count(c.Client.portOf(node))
	c.Reply.BulkString(node.ID)
	withIP, withHostname := kind != "ip", kind != "hostname" && node.Hostname != ""
	if c.Reply.Map(oneIf(withIP) + oneIf(withHostname)); withIP {
		c.replyField("ip", node.Host)
	}
	if withHostname {
		c.replyField("hostname", node.Hostname)
	}
}

func clusterShards(c *Call) error {
	v, err := c.describe()
	if err != nil {
		return err
	}
	c.Reply.Array(len(v.Groups))
	for _, g := range v.Groups {
		c.Reply.Map(2)
		c.Reply.BulkString("slots")
		ranges := g.Slots.Ranges()
		c.Reply.Array(2 * len(ranges))
		for _, r := range ranges {
			c.replyRange(r)
		}
		c.Reply.BulkString("nodes")
		c.Reply.Array(len(g.Nodes))
		for i := range g.Nodes {
			c.replyShardNode(&g.Nodes[i], i == 0)
		}
	}
	return nil
}

func (c *Call) replyShardNode(node *slot.Node, first bool) {
	c.Reply.Map(6 + oneIf(node.Port != 0) + oneIf(node.TLSPort != 0) + oneIf(node.Hostname != ""))
	if c.replyField("id", node.ID); node.Port != 0 {
		c.replyIntField("port", int64(node.Port))
	}
	if node.TLSPort != 0 {
		c.replyIntField("tls-port", int64(node.TLSPort))
	}
	c.replyField("ip", node.Host)
	if c.replyField("endpoint", endpointOf(node, c.Config())); node.Hostname != "" {
		c.replyField("hostname", node.Hostname)
	}
	role, health := "replica", "online"
	if first {
		role = "master"
	}
	if node.Failed {
		health = "fail"
	}
	c.replyField("role", role)
	c.replyIntField("replication-offset", int64(node.Offset))
	c.replyField("health", health)
}

// nodeLine describes a group's i-th node. The map's version stands for every epoch.
func (c *Call) nodeLine(v *clusterView, g *slot.Group, i int) string {
	node, line := &g.Nodes[i], new(strings.Builder)
	fmt.Fprintf(line, "%s %s:%d@%d", node.ID, node.Host, c.Client.portOf(node), node.PeerPort)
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

func clusterNodes(c *Call) error {
	v, err := c.describe()
	if err != nil {
		return err
	}
	var text strings.Builder
	for g := range v.Groups {
		for i := range v.Groups[g].Nodes {
			text.WriteString(c.nodeLine(v, &v.Groups[g], i) + "\n")
		}
	}
	c.Reply.Text(text.String())
	return nil
}

// findNode returns the group of the node that Args[2] names, and its place there.
func (c *Call) findNode(v *clusterView) (*slot.Group, int, error) {
	for g := range v.Groups {
		if i := slices.IndexFunc(v.Groups[g].Nodes, func(n slot.Node) bool { return n.ID == string(c.Args[2]) }); i >= 0 {
			return &v.Groups[g], i, nil
		}
	}
	return nil, 0, handler.Errorf("ERR Unknown node %s", handler.UntilZero(c.Args[2]))
}

func clusterReplicas(c *Call) error {
	v := c.view()
	g, at, err := c.findNode(v)
	if err != nil {
		return err
	}
	if at != 0 {
		return handler.Error("ERR The specified node is not a master")
	}
	c.Reply.Array(len(g.Nodes) - 1)
	for i := 1; i < len(g.Nodes); i++ {
		c.Reply.BulkString(c.nodeLine(v, g, i))
	}
	return nil
}
