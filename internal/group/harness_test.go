package group

import (
	"bytes"
	"errors"
	"flag"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	testSecret = "sixteen characters or more"
	// testSegmentBytes is also how much of the log a node keeps in memory.
	testSegmentBytes = 64 << 10
)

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
	network  *network
	machines []*machine
	flags    []string
	faults   faults
	log      lockedBuffer
}

// machine outlives the server that runs on it.
type machine struct {
	dir                       string
	disk                      *vfs.Mem
	client, address, sentinel string

	server *server.Server // nil while it is down
	node   *Node
	resume func()
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.Lock()
	defer b.Unlock()
	return b.text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freeAddress(t *testing.T) string { return "127.0.0.1:" + testkit.FreePort(t) }

// newGroup returns a group none of whose nodes has been started.
func newGroup(t *testing.T, size int, flags ...string) *testGroup {
	g := &testGroup{t: t, network: newNetwork(t), flags: flags}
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
	dir := g.t.TempDir()
	g.machines = append(g.machines, &machine{dir: dir, disk: vfs.NewMem(dir), client: freeAddress(g.t), address: freeAddress(g.t), sentinel: freeAddress(g.t)})
	return len(g.machines) - 1
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

func (g *testGroup) settings(m *machine, flags ...string) *config.Store {
	var nodes []string
	for _, other := range g.machines {
		nodes = append(nodes, other.address)
	}
	settings, err := config.Load(slices.Concat([]string{
		"--dir", m.dir, "--bind", "127.0.0.1", "--port", portOf(m.client), "--io-driver", "net", "--maxmemory", "0",
		"--group", strings.Join(nodes, " "), "--group-port", portOf(m.address), "--group-sentinel-port", portOf(m.sentinel),
		"--group-secret", testSecret, "--group-election-timeout", "300",
	}, g.flags, flags), nil)
	must(g.t, err)
	return settings
}

func (g *testGroup) tryStart(i int, flags ...string) (err error) {
	m := g.machines[i]
	o := Options{Config: g.settings(m, flags...), Cores: 1, Disk: persist.Disk{Files: m.disk, SegmentBytes: testSegmentBytes}}
	o.Logger = slog.New(slog.NewTextHandler(&g.log, nil)).With("machine", i)
	m.server, err = server.New(server.Options{Config: o.Config, Logger: o.Logger, Cores: o.Cores, Disk: o.Disk})
	must(g.t, err)
	o.Route = func(to string) string { return g.network.route(m.address, to) }
	o.Server, m.resume = m.server, func() {}
	if m.node, err = Attach(o); m.node != nil {
		m.node.faults = g.faults
	}
	if err == nil {
		err = m.server.Listen()
	}
	if err != nil {
		_ = m.server.Close()
		m.server = nil
	}
	return err
}

func (g *testGroup) start(i int) {
	g.t.Helper()
	must(g.t, g.tryStart(i))
}

// kill cuts a machine's power.
func (g *testGroup) kill(i int) {
	if m := g.machines[i]; m.server != nil {
		if m.node != nil {
			m.node.cancel()
		}
		m.disk.SetHook(func(vfs.Op, string) error { return errors.New("no power") })
		m.resume()
		_ = m.server.Close() // its disk is gone
		m.server, m.disk = nil, m.disk.PowerCut(rand.New(rand.NewPCG(*seed, uint64(i))))
	}
}

func (g *testGroup) stop(i int) {
	m := g.machines[i]
	must(g.t, m.server.PrepareClose(nil))
	must(g.t, m.server.Close())
	m.server = nil
}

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
	g.network.cut(g.machines[from].address, g.machines[to].address)
}
func (g *testGroup) heal() { g.network.heal() }

func (g *testGroup) dial(address string) (net.Conn, error) { return net.Dial("tcp", address) }

func (g *testGroup) addresses() (clients, sentinels []string) {
	for _, m := range g.machines {
		clients, sentinels = append(clients, m.client), append(sentinels, m.sentinel)
	}
	return clients, sentinels
}

// leader waits for a node that takes writes, other than some.
func (g *testGroup) leader(except ...int) (found int) {
	g.t.Helper()
	testkit.Eventually(g.t, "a node leads", func() bool {
		for i, m := range g.machines {
			if found = i; m.server != nil && !slices.Contains(except, i) && m.node.GroupStatus().State == "leader" {
				return true
			}
		}
		return false
	})
	return found
}

func (g *testGroup) follower() int { return (g.leader() + 1) % len(g.machines) }

func (g *testGroup) connect(i int) *testkit.Client { return testkit.Dial(g.t, g.machines[i].client) }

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
		return reply.Type != 0 && !refused(reply)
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
