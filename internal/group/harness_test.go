package group

import (
	"flag"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
)

const testSecret, testSegmentBytes = grouptest.Secret, grouptest.SegmentBytes

// The tests mostly wait for elections, so more of them run at once than there are cores.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	m.Run()
}

// testGroup is nodes in the test's process, on disks that can lose power.
type testGroup struct {
	t        *testing.T
	network  *grouptest.Network
	machines []*machine
	flags    []string
	faults   faults
	log      grouptest.Log
}

type machine struct {
	*grouptest.Machine
	sentinel string
	node     *Node
	resume   func()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newGroup returns a group none of whose nodes has been started.
func newGroup(t *testing.T, size int, flags ...string) *testGroup {
	g := &testGroup{t: t, network: grouptest.NewNetwork(t), flags: flags}
	for range size {
		g.addMachine()
	}
	t.Cleanup(func() {
		for i := range g.machines {
			g.kill(i)
		}
		if t.Failed() {
			t.Logf("the nodes' log:\n%s", &g.log)
		}
	})
	return g
}

func startGroup(t *testing.T, size int, flags ...string) *testGroup {
	g := newGroup(t, size, flags...)
	g.startAll()
	return g
}

func (g *testGroup) startAll() {
	for i := range g.machines {
		g.start(i)
	}
	g.leader()
}

func (g *testGroup) addMachine() int {
	g.machines = append(g.machines, &machine{Machine: grouptest.NewMachine(g.t), sentinel: grouptest.FreeAddress(g.t)})
	return len(g.machines) - 1
}

func (g *testGroup) settings(m *machine, flags ...string) *config.Store {
	var nodes []string
	for _, other := range g.machines {
		nodes = append(nodes, other.Address)
	}
	return m.Settings(g.t, nodes, slices.Concat([]string{"--group-sentinel-port", grouptest.PortOf(m.sentinel)}, g.flags, flags)...)
}

func (g *testGroup) tryStart(i int, flags ...string) error {
	m := g.machines[i]
	m.resume = func() {}
	return m.Start(g.settings(m, flags...), g.log.Logger("machine", i), func(s server.Options) (err error) {
		m.node, err = Attach(Options{
			Server: m.Server, Config: s.Config, Logger: s.Logger, Cores: s.Cores, Disk: s.Disk,
			Route: func(to string) string { return g.network.Route(m.Address, to) },
		})
		if m.node != nil {
			m.node.faults = g.faults
		}
		return err
	})
}

func (g *testGroup) start(i int) {
	g.t.Helper()
	must(g.t, g.tryStart(i))
}

// kill cuts a machine's power.
func (g *testGroup) kill(i int) {
	if m := g.machines[i]; m.Server != nil {
		if m.node != nil {
			m.node.Halt()
		}
		m.resume()
		m.Kill(rand.New(rand.NewPCG(*seed, uint64(i))))
	}
}

func (g *testGroup) stop(i int) { must(g.t, g.machines[i].Stop()) }

// pause stops a node's part in the group. Its server goes on executing, which is worse than a paused process.
func (g *testGroup) pause(i int) {
	m, resumed, paused := g.machines[i], make(chan struct{}), make(chan struct{})
	m.resume = sync.OnceFunc(func() { close(resumed) })
	go m.node.inLoop(func(*loop) {
		close(paused)
		<-resumed
	})
	<-paused
}

func (g *testGroup) resume(i int) { g.machines[i].resume() }
func (g *testGroup) cut(from, to int) {
	g.network.Cut(g.machines[from].Address, g.machines[to].Address)
}
func (g *testGroup) heal() { g.network.Heal() }

func (g *testGroup) dial(address string) (net.Conn, error) { return net.Dial("tcp", address) }

func (g *testGroup) addresses() (clients, sentinels []string) {
	for _, m := range g.machines {
		clients, sentinels = append(clients, m.Client), append(sentinels, m.sentinel)
	}
	return clients, sentinels
}

// leader waits for a node that takes writes, other than some.
func (g *testGroup) leader(except ...int) (found int) {
	g.t.Helper()
	testkit.Eventually(g.t, "a node leads", func() bool {
		for i, m := range g.machines {
			if found = i; m.Server != nil && !slices.Contains(except, i) && m.node.GroupStatus().State == "leader" {
				return true
			}
		}
		return false
	})
	return found
}

func (g *testGroup) follower() int { return (g.leader() + 1) % len(g.machines) }

func (g *testGroup) connect(i int) *testkit.Client { return testkit.Dial(g.t, g.machines[i].Client) }

// ask sends one command to a node. An empty reply means that the connection has failed.
func (g *testGroup) ask(i int, args ...string) client.Reply {
	c := g.connect(i)
	defer c.Close()
	reply, _ := c.TryDo(args...)
	return reply
}

// do repeats a command until a leader has answered it, since a busy machine can cause an election at any time.
func (g *testGroup) do(args ...string) (reply client.Reply) {
	g.t.Helper()
	testkit.Eventually(g.t, "the leader answers "+args[0], func() bool {
		reply = g.ask(g.leader(), args...)
		return reply.Type != 0 && !grouptest.Refused(reply)
	})
	if reply.IsError() {
		g.t.Fatalf("%s: %s", args[0], reply)
	}
	return reply
}

// sees waits until a node's reply starts with some text.
func (g *testGroup) sees(i int, want string, args ...string) {
	g.t.Helper()
	var got string
	defer func() {
		if !strings.HasPrefix(got, want) {
			g.t.Logf("the last reply was %.200s", got)
		}
	}()
	testkit.Eventually(g.t, "node "+strconv.Itoa(i)+" answers "+args[0]+" with "+want, func() bool {
		got = g.ask(i, args...).String()
		return strings.HasPrefix(got, want)
	})
}

func (g *testGroup) awaitVoters(count int) {
	g.t.Helper()
	testkit.Eventually(g.t, "the group has its voters", func() bool {
		roster := g.machines[g.leader()].node.view().roster
		return len(roster.confState().Voters) == count && len(roster.Members) == count
	})
}

func (g *testGroup) failure(i int) string {
	g.t.Helper()
	testkit.Eventually(g.t, "the node fails", func() bool { return g.machines[i].node.Failure() != nil })
	return g.machines[i].node.Failure().Error()
}

func (g *testGroup) operator() *Client {
	c, err := NewClient(g.settings(g.machines[0]).Current())
	must(g.t, err)
	return c
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}
