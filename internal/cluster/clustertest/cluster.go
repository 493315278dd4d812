// Package clustertest runs a cluster in a test's process, on disks that can lose power and a network that can be cut.
// A Cluster is for one goroutine.
package clustertest

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// Operator is the address in Network of every cluster.Client.
const Operator = "operator"

// Cluster is some groups, which need not have been made into one yet.
type Cluster struct {
	Groups  []*Group
	Network *grouptest.Network
	Log     grouptest.Log
	// Faults, unless it is nil, gives those of each node that starts.
	Faults func(*Node) cluster.Faults
	// Random decides what a power cut leaves.
	Random *rand.Rand

	t     testing.TB
	flags []string
}

// New returns a Cluster with no groups, whose nodes will have some flags. They are killed when the test ends.
func New(t testing.TB, flags ...string) *Cluster {
	c := &Cluster{t: t, Network: grouptest.NewNetwork(t), flags: flags, Random: rand.New(rand.NewPCG(1, 1))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the nodes' log:\n%s", &c.Log)
		}
	})
	return c
}

// Start returns a cluster that has been created, with the slots in equal ranges.
func Start(t testing.TB, groups, nodesEach int, flags ...string) *Cluster {
	c := New(t, flags...)
	for range groups {
		c.StartGroup(nodesEach)
	}
	c.Create(c.Groups...)
	return c
}

// StartGroup starts a group that is in no cluster. It does not wait for a leader.
func (c *Cluster) StartGroup(size int, flags ...string) *Group {
	g := &Group{cluster: c, flags: flags}
	c.Groups = append(c.Groups, g)
	for range size {
		g.AddNode()
	}
	g.Start()
	return g
}

// Create shares the slots out among some groups, and waits until every node that runs knows who leads each.
func (c *Cluster) Create(groups ...*Group) {
	c.t.Helper()
	var founders []cluster.Founder
	for i, g := range groups {
		share := slot.Range{First: slot.Slot(i * slot.Count / len(groups)), Last: slot.Slot((i+1)*slot.Count/len(groups) - 1)}
		founders = append(founders, cluster.Founder{Address: g.Leader().Address, Slots: slot.SetOf(share)})
	}
	if _, err := c.Client().Create(c.Context(), founders); err != nil {
		c.t.Fatal(err)
	}
	c.AwaitLayouts(groups...)
}

// AwaitLayouts waits until each running node of some groups describes them all, with their leaders.
func (c *Cluster) AwaitLayouts(groups ...*Group) {
	c.t.Helper()
	testkit.Eventually(c.t, "the nodes know each other", func() bool {
		for _, g := range groups {
			for _, n := range g.Running() {
				for _, other := range groups {
					if leader := other.Leader(); !n.Knows(leader) {
						return false
					}
				}
			}
		}
		return true
	})
}

// Context returns one that turns a hang into a failure.
func (c *Cluster) Context() context.Context {
	ctx, cancel := context.WithTimeout(c.t.Context(), testkit.Timeout)
	c.t.Cleanup(cancel)
	return ctx
}

// Client returns an operator's, which knows the addresses of all nodes so far.
func (c *Cluster) Client() *cluster.Client { return c.ClientOf(c.Groups...) }

// ClientOf is Client for the nodes of some groups.
func (c *Cluster) ClientOf(groups ...*Group) *cluster.Client {
	first := c.Groups[0].Nodes[0]
	peers, err := group.NewClient(first.Settings(c.t, first.Group.Addresses()).Current())
	if err != nil {
		c.t.Fatal(err)
	}
	peers.Route = func(to string) string { return c.Network.Route(Operator, to) }
	var seeds []string
	for _, g := range groups {
		seeds = append(seeds, g.Addresses()...)
	}
	operator := cluster.NewClient(peers, seeds...)
	operator.SetPatience(testkit.Timeout / 2) // a busy machine is not to look like a node that is down
	return operator
}

// Nodes returns those of every group.
func (c *Cluster) Nodes() (nodes []*Node) {
	for _, g := range c.Groups {
		nodes = append(nodes, g.Nodes...)
	}
	return nodes
}

// Addresses returns where clients reach each node.
func (c *Cluster) Addresses() (addresses []string) {
	for _, n := range c.Nodes() {
		addresses = append(addresses, n.Client)
	}
	return addresses
}

// Part cuts the network, both ways, between some nodes and others.
func (c *Cluster) Part(some, others []*Node) {
	for _, a := range some {
		for _, b := range others {
			if a != b {
				c.Network.Cut(a.Address, b.Address)
				c.Network.Cut(b.Address, a.Address)
			}
		}
	}
}
