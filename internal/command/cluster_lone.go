package command

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // an identifier of Redis's length, not a secret
	"encoding/hex"
	"net"
	"strconv"

	"github.com/sorreldb/sorrel/internal/slot"
)

func loneLayout(id string) *slot.Layout {
	group := sha1.Sum([]byte(id)) //nolint:gosec // as above
	return &slot.Layout{Version: 1, Self: id, Groups: []slot.Group{
		{ID: hex.EncodeToString(group[:]), Slots: slot.Every(), Nodes: []slot.Node{{ID: id, Leads: true}}},
	}}
}

// view returns the cluster as the client is to see it. A lone node is where the client has found it, unless it has been
// told to announce another address.
func (c *Call) view() *clusterView {
	in := c.Instance()
	v := in.cluster.view.Load()
	if !in.cluster.lone {
		return v
	}
	layout, node := loneLayout(v.Self), in.Announced()
	node.ID, node.Leads = v.Self, true
	host, port := c.Client.localAddress()
	if node.Host = cmp.Or(node.Host, host, "127.0.0.1"); port != 0 && !c.Client.usesTLS() {
		node.Port = cmp.Or(c.Config().Cluster.AnnouncePort, port)
	}
	layout.Groups[0].Nodes[0] = node
	return newClusterView(layout)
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
