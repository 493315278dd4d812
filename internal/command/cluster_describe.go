package command

import (
	"cmp"
	"net"
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/command/clusterview"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

func (c *Client) viewer() clusterview.Viewer {
	return clusterview.Viewer{EndpointType: c.instance.config.Current().Cluster.EndpointType, TLS: c.usesTLS()}
}

// describeCluster makes the handler of a reply that grows with the cluster.
func describeCluster(write func(clusterview.Viewer, *resp.Writer, *clusterview.View)) func(*handler.Call) error {
	return onServer(func(c *Call) error {
		const rangeWork, nodeWork = 128, 2048
		v, work := c.view(), 0
		for i := range v.Groups {
			work += (nodeWork + rangeWork*v.Groups[i].Slots.RangeCount()) * len(v.Groups[i].Nodes)
		}
		if err := c.afford(work); err != nil {
			return err
		}
		write(c.Client.viewer(), c.Reply, v)
		return nil
	})
}

// findNode returns the group of the node that Args[2] names, and its place there.
func (c *Call) findNode(v *clusterview.View) (*slot.Group, int, error) {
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
		c.Reply.BulkString(c.Client.viewer().NodeLine(v, g, i))
	}
	return nil
}

// view returns the cluster as the client is to see it. A lone node is where the client has found it, unless it has been
// told to announce another address.
func (c *Call) view() *clusterview.View {
	in := c.Instance()
	v := in.cluster.view.Load()
	if !in.cluster.lone {
		return v
	}
	layout, node := clusterview.Lone(v.Self), in.Announced()
	node.ID, node.Leads = v.Self, true
	host, port := c.Client.localAddress()
	if node.Host = cmp.Or(node.Host, host, "127.0.0.1"); port != 0 && !c.Client.usesTLS() {
		node.Port = cmp.Or(c.Config().Cluster.AnnouncePort, port)
	}
	layout.Groups[0].Nodes[0] = node
	return clusterview.New(layout)
}

// localAddress returns zero values unless the client has come over TCP.
func (c *Client) localAddress() (host string, port int) {
	host, digits, err := net.SplitHostPort(c.LocalAddr)
	if port, _ = strconv.Atoi(digits); err != nil || c.Unix || port == 0 {
		return "", 0
	}
	return host, port
}

func (c *Client) usesTLS() bool {
	tlsPort := c.instance.config.Current().TLSPort
	if tlsPort == 0 {
		return false
	}
	_, port := c.localAddress()
	return port == tlsPort
}
