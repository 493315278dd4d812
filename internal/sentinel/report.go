package sentinel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/version"
)

var errNoSuchMaster = errors.New("ERR No such master with that name")

// report is a view in Sentinel's terms.
type report struct {
	View
	// master is the leader, or else the last one, marked as down. Its Data is empty if there never was one.
	master              Node
	replicas, sentinels []Node
}

func (s *Server) report() report {
	r := report{View: s.options.Look()}
	var known bool
	if r.master, known = r.leader(); !known {
		r.master = s.lastLeader()
		r.master.Down = true
	}
	r.replicas = slices.DeleteFunc(slices.Clone(r.Nodes), func(n Node) bool { return n.Data == r.master.Data })
	r.sentinels = slices.DeleteFunc(slices.Clone(r.Nodes), func(n Node) bool { return n.Self || n.Sentinel == "" })
	return r
}

func (c *client) sentinel(args []string) error {
	what, r := strings.ToLower(args[0]), c.server.report()
	switch {
	case !slices.Contains([]string{"masters", "get-master-addr-by-name", "master", "replicas", "slaves", "sentinels"}, what):
		return fmt.Errorf("ERR unknown subcommand '%.128s'. This port only says who leads; see \"sorrel group\".", args[0]) //nolint:staticcheck // a reply
	case what == "masters" && len(args) == 1:
		c.reply.Array(1)
		c.describeMaster(r)
	case what == "masters" || len(args) != 2:
		return errArity("sentinel|" + what)
	case what == "get-master-addr-by-name":
		// With no leader, a null sends the client on to the next node, which may have one.
		if host, port := split(r.master.Data); args[1] == c.server.options.Name && !r.master.Down {
			c.texts(c.reply.Array, host, port)
		} else {
			c.reply.NullArray()
		}
	case args[1] != c.server.options.Name:
		return errNoSuchMaster
	case what == "master":
		c.describeMaster(r)
	case what == "sentinels":
		c.reply.Array(len(r.sentinels))
		for _, n := range r.sentinels {
			c.describe(n, n.ID, n.Sentinel, "sentinel")
		}
	default:
		c.describeReplicas(r)
	}
	return nil
}

func (c *client) describe(n Node, name, address, role string, more ...string) {
	host, port := split(address)
	flags := role
	if n.Down {
		flags = "s_down," + role + ",disconnected"
	}
	c.fields(append([]string{"name", name, "ip", host, "port", cmp.Or(port, "0"), "runid", n.ID, "flags", flags}, more...)...)
}

func (c *client) describeMaster(r report) {
	c.describe(r.master, c.server.options.Name, r.master.Data, "master", "role-reported", "master",
		"config-epoch", strconv.FormatUint(r.Epoch, 10), "num-slaves", strconv.Itoa(len(r.replicas)),
		"num-other-sentinels", strconv.Itoa(len(r.sentinels)), "quorum", strconv.Itoa(len(r.Nodes)/2+1))
}

func (c *client) describeReplicas(r report) {
	host, port := split(r.master.Data)
	c.reply.Array(len(r.replicas))
	for _, n := range r.replicas {
		link := "ok"
		if n.Down || r.master.Down {
			link = "err"
		}
		c.describe(n, n.Data, n.Data, "slave", "role-reported", "slave",
			"master-link-status", link, "master-host", host, "master-port", cmp.Or(port, "0"))
	}
}

func (c *client) info([]string) error {
	r, status := c.server.report(), "ok"
	if r.master.Down {
		status = "sdown"
	}
	c.reply.Text(fmt.Sprintf("# Server\r\nredis_version:%s\r\nsorrel_version:%s\r\nredis_mode:sentinel\r\n\r\n"+
		"# Sentinel\r\nsentinel_masters:1\r\nmaster0:name=%s,status=%s,address=%s,slaves=%d,sentinels=%d\r\n",
		version.Redis, version.Sorrel, c.server.options.Name, status, r.master.Data, len(r.replicas), len(r.sentinels)+1))
	return nil
}
