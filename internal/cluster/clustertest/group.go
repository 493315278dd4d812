package clustertest

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// Group is one of a Cluster's.
type Group struct {
	Nodes   []*Node
	cluster *Cluster
	flags   []string
}

// Node is a machine in a Group.
type Node struct {
	*grouptest.Machine
	Group *Group
	// Member is that of the last server to have run.
	Member *group.Node
}

// Do sends a command as a cluster's client would, starting at a group's leader, until it has been run.
func (g *Group) Do(args ...string) (reply client.Reply) {
	g.cluster.t.Helper()
	testkit.Eventually(g.cluster.t, "a leader answers "+args[0], func() bool {
		reply = g.Leader().Ask(args...)
		for _, n := range g.cluster.Nodes() {
			if strings.HasPrefix(reply.Text, "MOVED ") && strings.HasSuffix(reply.Text, " "+n.Client) && n.Server != nil {
				reply = n.Ask(args...)
			}
		}
		return reply.Type != 0 && !grouptest.Refused(reply)
	})
	return reply
}

// AddNode adds a machine, which has not been started.
func (g *Group) AddNode() *Node {
	n := &Node{Machine: grouptest.NewMachine(g.cluster.t), Group: g}
	g.Nodes = append(g.Nodes, n)
	g.cluster.t.Cleanup(n.Kill)
	return n
}

// Addresses returns those of the group's ports.
func (g *Group) Addresses() (addresses []string) {
	for _, n := range g.Nodes {
		addresses = append(addresses, n.Address)
	}
	return addresses
}

// Running returns the nodes that are up.
func (g *Group) Running() []*Node {
	return slices.DeleteFunc(slices.Clone(g.Nodes), func(n *Node) bool { return n.Server == nil })
}

// Leader waits for a node that takes writes, other than some.
func (g *Group) Leader(except ...*Node) (found *Node) {
	g.cluster.t.Helper()
	testkit.Eventually(g.cluster.t, "a node leads", func() bool {
		found = nil
		for _, n := range g.Running() {
			s := n.Member.GroupStatus()
			if s.State == "leader" && !slices.Contains(except, n) && (found == nil || s.Term > found.Member.GroupStatus().Term) {
				found = n
			}
		}
		return found != nil
	})
	return found
}

// ID is the group's in the map. It must have had a leader.
func (g *Group) ID() uint64 { return g.Nodes[0].Member.GroupStatus().Group }

// Start starts the nodes that are down.
func (g *Group) Start() {
	for _, n := range g.Nodes {
		n.Start()
	}
}

// Kill cuts every node's power.
func (g *Group) Kill() {
	for _, n := range g.Nodes {
		n.Kill()
	}
}

// Start does nothing to a node that runs.
func (n *Node) Start(flags ...string) {
	c := n.Group.cluster
	if n.Server != nil {
		return
	}
	settings := n.Settings(c.t, n.Group.Addresses(), slices.Concat([]string{"--cluster-enabled", "yes"}, c.flags, n.Group.flags, flags)...)
	logger := c.Log.Logger("group", slices.Index(c.Groups, n.Group), "node", slices.Index(n.Group.Nodes, n))
	err := n.Machine.Start(settings, logger, func(s server.Options) (err error) {
		address := n.Address
		o := cluster.Options{Options: group.Options{
			Server: n.Server, Config: s.Config, Logger: s.Logger, Cores: s.Cores, Disk: s.Disk,
			Route: func(to string) string { return c.Network.Route(address, to) },
		}}
		if c.Faults != nil {
			o.Faults = c.Faults(n)
		}
		n.Member, err = cluster.Attach(o)
		return err
	})
	if err != nil {
		c.t.Fatal(err)
	}
}

// Kill cuts the power, unless it is off.
func (n *Node) Kill() {
	if n.Server != nil {
		n.Member.Halt()
		n.Machine.Kill(n.Group.cluster.Random)
	}
}

// Connect returns a new connection.
func (n *Node) Connect() *testkit.Client { return testkit.Dial(n.Group.cluster.t, n.Client) }

// Ask sends one command. An empty reply means that the connection has failed.
func (n *Node) Ask(args ...string) client.Reply {
	c := n.Connect()
	defer c.Close()
	reply, _ := c.TryDo(args...)
	return reply
}

// Knows reports whether a node's layout has another as a leader.
func (n *Node) Knows(leader *Node) bool {
	id := cluster.PublicID(leader.Member.GroupStatus().Node)
	return slices.ContainsFunc(n.Server.Instance().Layout().Groups, func(g slot.Group) bool {
		return len(g.Nodes) > 0 && g.Nodes[0].ID == id && g.Nodes[0].Leads
	})
}
