package cluster_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func awaitProblem(t *testing.T, c *clustertest.Cluster, g *clustertest.Group, part string) {
	t.Helper()
	operator, ctx := c.Client(), c.Context()
	testkit.Eventually(t, "a group reports: "+part, func() bool {
		s, err := operator.Status(ctx)
		must(t, err)
		for _, status := range s.Groups {
			if status.Group == g.ID() && strings.Contains(status.Problem, part) {
				return true
			}
		}
		return false
	})
}

func TestOnlyAFreeGroupJoins(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	first, second, foreign := c.StartGroup(1), c.StartGroup(1), c.StartGroup(1)
	plain := c.StartGroup(1, "--cluster-enabled", "no")
	operator, ctx := c.ClientOf(first), c.Context()
	founder := func(g *clustertest.Group, set slot.Set) cluster.Founder {
		return cluster.Founder{Address: g.Leader().Address, Slots: set}
	}
	for complaint, founders := range map[string][]cluster.Founder{
		"no group is given the slots 100-16383": {founder(first, slots(0, 99))},
		"two groups are given the slots 5":      {founder(first, slot.Every()), founder(second, slots(5, 5))},
		"named already":                         {founder(first, slots(0, 99)), founder(first, slots(100, 16383))},
		"--cluster-enabled yes":                 {founder(plain, slot.Every())},
	} {
		_, err := operator.Create(ctx, founders)
		refusedWith(t, err, complaint)
	}
	if _, err := operator.Map(ctx); !errors.Is(err, cluster.ErrNoCluster) {
		t.Errorf("before there is a cluster: %v", err)
	}
	c.Create(first)
	c.Create(foreign)
	_, err := operator.Add(ctx, foreign.Nodes[0].Address)
	refusedWith(t, err, "in a cluster already")

	for _, db := range []string{"0", "3"} {
		node := plain.Leader()
		node.Ask("FLUSHALL")
		conn := node.Connect()
		conn.Do("SELECT", db)
		conn.Do("SET", "key", "value")
		node.Kill()
		node.Start("--cluster-enabled", "yes")
		testkit.Eventually(t, "the group is refused for its key", func() bool {
			_, err = operator.Add(ctx, node.Address)
			return err == nil || strings.Contains(err.Error(), "has 1 keys")
		})
		refusedWith(t, err, "only an empty group")
		node.Kill()
		node.Start()
	}
	if got := plain.Do("INFO", "keyspace").Text; !strings.Contains(got, "db3:keys=1") {
		t.Errorf("the refused group has %q", got)
	}

	for range 2 {
		_, err = operator.Add(ctx, second.Nodes[0].Address)
		must(t, err)
	}
	refusedWith(t, operator.Remove(ctx, first.ID()), first.Nodes[0].Address+" keeps the cluster's map")
	must(t, operator.Remove(ctx, second.ID()))
	testkit.Eventually(t, "a removed group joins another cluster", func() bool {
		_, err = c.ClientOf(foreign).Add(ctx, second.Nodes[0].Address)
		return err == nil
	})

	node := second.Nodes[0]
	node.Kill()
	node.Start("--cluster-enabled", "no")
	testkit.Eventually(t, "a node without cluster-enabled stops", func() bool { return node.Member.Failure() != nil })
	refusedWith(t, node.Member.Failure(), "--cluster-enabled yes")
}

func TestOrdersAreChecked(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, 2, 1, stressed()...)
	a, b, operator, ctx := c.Groups[0].ID(), c.Groups[1].ID(), c.Client(), c.Context()
	m := settle(t, c)
	for complaint, moves := range map[string][]cluster.Move{
		"two of the cluster's groups":  {{From: a, To: 7, Slots: slots(0, 0)}},
		"does not have the slots 8192": {{From: a, To: b, Slots: slots(8191, 8192)}},
		"are in two moves":             {{From: a, To: b, Slots: slots(0, 1)}, {From: a, To: b, Slots: slots(1, 2)}},
	} {
		_, err := operator.Want(ctx, m.Version, moves)
		refusedWith(t, err, complaint)
	}
	refusedWith(t, operator.Remove(ctx, b), "still has 8192 slots")
	refusedWith(t, operator.Forget(ctx, b), "still answers")
	want(t, c, c.Groups[0], c.Groups[1], slots(0, 0))
	if _, err := operator.Want(ctx, m.Version, nil); !errors.Is(err, cluster.ErrChanged) {
		t.Errorf("a second operator's plan: %v", err)
	}
}

func TestAMoveThatCannotFinishIsExplainedAndCancelled(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	wire := newTripwire(c, cluster.Faults{})
	from, to := c.StartGroup(1), c.StartGroup(1)
	c.Create(from, to)
	moving := slots(0, 99)
	keys := keysIn(moving, 3)
	for _, key := range keys {
		from.Do("SET", key, strings.Repeat("x", 100<<10))
	}
	cancel := func() {
		_, err := c.Client().Cancel(c.Context())
		must(t, err)
	}

	to.Do("CONFIG", "SET", "maxmemory", "1")
	want(t, c, from, to, moving)
	awaitProblem(t, c, from, "no room")
	to.Kill()
	awaitProblem(t, c, from, to.Nodes[0].Address+":")
	cancel()
	to.Start()
	audit(t, c, keys)

	wire.arm(cluster.Copied)
	want(t, c, from, to, moving)
	trip := wire.await(t)
	refusedWith(t, c.Client().Remove(c.Context(), to.ID()), "taking slots just now")
	cancel()
	from.Kill()
	close(trip.resume)
	from.Start()
	if m := settle(t, c); slotsOf(m, from) != slots(0, 8191) {
		t.Errorf("the source is left with %v", slotsOf(m, from))
	}
	audit(t, c, keys)
}

func TestTheKeeperMovesToAnotherMachine(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, 2, 1, "--group-election-timeout", "1000")
	keeper, other := c.Groups[0], c.Groups[1]
	key, old, next := keysIn(slots(0, 99), 1)[0], keeper.Nodes[0], keeper.AddNode()
	keeper.Do("SET", key, "value")
	next.Start()
	peers, ctx, oldID := old.Member.Peers(), c.Context(), old.Member.GroupStatus().Node
	testkit.Eventually(t, "the new node has taken over", func() bool {
		return peers.HandOver(ctx, old.Address, oldID, next.Member.GroupStatus().Node) == nil &&
			next.Member.Peers().Remove(ctx, next.Address, oldID) == nil
	})
	old.Kill()
	keeper.Nodes = keeper.Nodes[1:]
	other.Kill()
	other.Start()
	want(t, c, keeper, other, slots(0, 99))
	audit(t, c, []string{key})
}
