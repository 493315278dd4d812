package cluster_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/balance"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var sizing = flag.Bool("sizing", false, "measure the inputs of the sizing model in docs/cluster.md, on real processes")

func TestSizing(t *testing.T) {
	if !*sizing {
		t.Skip("this needs -sizing")
	}
	binary := filepath.Join(t.TempDir(), "sorrel")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/sorrel").CombinedOutput(); err != nil {
		t.Fatalf("building sorrel: %v\n%s", err, out)
	}
	t.Run("sizes", func(t *testing.T) {
		const groups = 2
		node := startProcesses(t, binary, groups, 3)[0]
		t.Logf("CLUSTER SLOTS: %d bytes a range; CLUSTER SHARDS: %d a group",
			len(node.Do("CLUSTER", "SLOTS").Raw)/groups, len(node.Do("CLUSTER", "SHARDS").Raw)/groups)
		for _, step := range []int{100, 10, 1} {
			m, ranges := grownMap(100, step)
			text, err := json.Marshal(m)
			must(t, err)
			t.Logf("100 groups, grown by %d at a time: %d ranges, and a map of %d bytes", step, ranges, len(text))
		}
	})
	const few, many = 2, 14
	var small, large costs
	t.Run("few", func(t *testing.T) { small = measureCosts(t, startProcesses(t, binary, few, 1)) })
	t.Run("many", func(t *testing.T) { large = measureCosts(t, startProcesses(t, binary, many, 1)) })
	each := func(a, b float64) float64 { return (b - a) / (many - few) }
	t.Logf("an idle node: %.2f%% of a core; each further group: %.3f%%", 100*small.idle, 100*each(small.idle, large.idle))
	for i, how := range []string{"alone", "in a pipeline"} {
		t.Logf("PUBLISH %s: %.2f µs on its node for each other node, and %.2f µs to receive it",
			how, 1e6*each(small.send[i], large.send[i]), 1e6*large.receive[i])
	}
}

// startProcesses returns a connection to each node of a new cluster.
func startProcesses(t *testing.T, binary string, groups, nodesEach int) (nodes []*testkit.Client) {
	var firsts, clients []string
	for range groups {
		var peers []string
		for range nodesEach {
			peers = append(peers, grouptest.FreeAddress(t))
		}
		for _, peer := range peers {
			client := grouptest.FreeAddress(t)
			process := exec.CommandContext(t.Context(), binary, "--dir", t.TempDir(), "--bind", "127.0.0.1", "--port", grouptest.PortOf(client),
				"--cluster-enabled", "yes", "--group", strings.Join(peers, ","), "--group-port", grouptest.PortOf(peer))
			must(t, process.Start())
			t.Cleanup(func() { _ = process.Wait() }) // it has been killed
			clients = append(clients, client)
		}
		firsts = append(firsts, peers[0])
	}
	testkit.Eventually(t, "the cluster is created", func() bool {
		return exec.Command(binary, slices.Concat([]string{"cluster", "create"}, firsts)...).Run() == nil
	})
	for _, client := range clients {
		node := testkit.Dial(t, client)
		testkit.Eventually(t, "each node sees all the others", func() bool {
			return strings.Count(node.Do("CLUSTER", "SHARDS").Raw, "online") == len(clients)
		})
		nodes = append(nodes, node)
	}
	return nodes
}

// grownMap returns the map of a cluster of three-node groups that has been rebalanced after each step.
func grownMap(groups, step int) (m cluster.Map, ranges int) {
	has := balance.Divide(slices.Repeat([]int64{1}, step))
	for len(has) < groups {
		has = append(has, make([]slot.Set, step)...)
		for _, move := range balance.Plan(has, slices.Repeat([]int64{1}, len(has))) {
			has[move.From], has[move.To] = has[move.From].Minus(move.Slots), has[move.To].Union(move.Slots)
		}
	}
	for i, slots := range has {
		g := cluster.Group{ID: 1<<47 + uint64(i), Slots: slots}
		for n := range 3 {
			host := fmt.Sprintf("10.0.%d.%d", i, n)
			g.Nodes = append(g.Nodes, cluster.Node{Address: host + ":16379", Node: slot.Node{ID: cluster.PublicID(g.ID), Host: host, Port: 6379, PeerPort: 16379}})
		}
		m.Groups, ranges = append(m.Groups, g), ranges+slots.RangeCount()
	}
	return m, ranges
}

// costs is in processor seconds: of an idle node for each second, and of a message that is alone or in a pipeline.
type costs struct {
	idle          float64
	send, receive [2]float64
}

func measureCosts(t *testing.T, nodes []*testkit.Client) (c costs) {
	used := func(nodes []*testkit.Client) (mean float64) {
		for _, node := range nodes {
			for _, field := range []string{"used_cpu_sys", "used_cpu_user"} {
				seconds, err := strconv.ParseFloat(node.Info(field), 64)
				must(t, err)
				mean += seconds / float64(len(nodes))
			}
		}
		return mean
	}
	// beyondIdle returns what some work costs the first node, and each of the others.
	beyondIdle := func(work func()) (first, others float64) {
		first, others = used(nodes[:1]), used(nodes[1:])
		began := time.Now()
		work()
		idle := c.idle * time.Since(began).Seconds()
		return used(nodes[:1]) - first - idle, used(nodes[1:]) - others - idle
	}
	publish := func(rounds, messages int, pause time.Duration) {
		for range rounds {
			for range messages {
				nodes[0].Send("PUBLISH", "channel", strings.Repeat("x", 100))
			}
			nodes[0].Flush()
			for range messages {
				nodes[0].Receive()
			}
			time.Sleep(pause)
		}
	}
	publish(1, 1, 2*time.Second) // it dials the others, and they come to rest
	const idleFor = 8 * time.Second
	_, others := beyondIdle(func() { time.Sleep(idleFor) })
	c.idle = others / idleFor.Seconds()
	for i, shape := range []struct {
		rounds, messages int
		pause            time.Duration
	}{{500, 1, 5 * time.Millisecond}, {40, 5000, 50 * time.Millisecond}} {
		first, others := beyondIdle(func() { publish(shape.rounds, shape.messages, shape.pause) })
		c.send[i], c.receive[i] = first/float64(shape.rounds*shape.messages), others/float64(shape.rounds*shape.messages)
	}
	if info := nodes[0].Do("CLUSTER", "INFO").Text; !strings.Contains(info, "messages_dropped:0\r") {
		t.Errorf("some messages have not been sent:\n%s", info)
	}
	return c
}
