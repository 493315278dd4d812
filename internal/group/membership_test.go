package group

import (
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// useAlone gives a machine a single server's data.
func (g *testGroup) useAlone(i int, args ...string) {
	must(g.t, g.tryStart(i, "--group", "", "--group-sentinel-port", "0"))
	g.sees(i, "+OK", args...)
	g.kill(i)
}

func TestServerGrowsIntoAGroupAndShrinks(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 1, "--group-election-timeout", "1000")
	g.useAlone(0, "SET", "from", "before")
	g.startAll()
	for range 4 {
		g.start(g.addMachine())
		g.do("INCR", "counter")
	}
	g.awaitVoters(5)
	g.sees(4, `"before"`, "GET", "from")

	leader := g.leader()
	gone, through := (leader+1)%5, g.machines[(leader+2)%5].Address
	must(t, g.operator().Remove(t.Context(), through, g.machines[gone].node.id))
	g.awaitVoters(4)
	contains(t, g.failure(gone), "has been removed")
	if err := g.operator().Remove(t.Context(), through, g.machines[g.leader()].node.id); err == nil {
		t.Error("the leader has removed itself")
	}
	g.kill(0)
	contains(t, g.tryStart(0, "--group", "").Error(), "holds the data of a group's node")
}

func TestLastNodeRemembersThatItIsAlone(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 2, "--group-election-timeout", "1000")
	leader := g.leader()
	must(t, g.operator().Remove(t.Context(), g.machines[leader].Address, g.machines[1-leader].node.id))
	g.kill(1 - leader)
	g.stop(leader)
	g.start(leader)
	g.do("SET", "key", "1")
}

func TestRemovalKeepsAMajority(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, "--group-election-timeout", "1000")
	leader := g.leader()
	dead, alive := g.machines[(leader+1)%3].node.id, g.machines[(leader+2)%3].node.id
	g.kill((leader + 1) % 3)
	testkit.Eventually(t, "the leader has noticed", func() bool { return !g.machines[leader].node.transport.reaches(dead) })
	contains(t, g.operator().Remove(t.Context(), g.machines[leader].Address, alive).Error(), "no majority")
}

func TestFirstNodeThatLosesItsDiskJoinsAgain(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3)
	g.do("SET", "key", "kept")
	g.kill(0)
	g.machines[0].Disk = vfs.NewMem(g.machines[0].Dir)
	must(t, g.tryStart(0, "--group", g.machines[0].Address))
	contains(t, g.failure(0), "is in a group that lists this address")
	g.kill(0)
	g.start(0)
	g.sees(0, `"kept"`, "GET", "key")
	g.awaitVoters(3)
}

func TestGroupWaitsForAllItsFirstNodes(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 3)
	g.useAlone(2, "SET", "key", "would be lost")
	g.start(0)
	g.start(1)
	g.sees(0, "-READONLY The group has not formed", "SET", "key", "1")
	g.start(2)
	contains(t, g.failure(2), "holds data that the group would not have")
}

func TestNodeChangesItsAddresses(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3)
	f := g.follower()
	g.kill(f)
	m := g.machines[f]
	m.Address, m.Client = grouptest.FreeAddress(t), grouptest.FreeAddress(t)
	g.start(f)
	g.do("SET", "key", "1")
	g.sees(f, `"1"`, "GET", "key")
	testkit.Eventually(t, "the roster has the addresses", func() bool {
		return strings.Contains(g.do("INFO", "replication").Text, "address="+m.Address+",client="+m.Client+",voter=1")
	})
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	t.Parallel()
	g := newGroup(t, 1)
	for complaint, flags := range map[string][]string{
		"give every node the same group-secret": {"--group-secret", "", "--bind", "0.0.0.0"},
		"a way around the passwords":            {"--group-secret", "", "--requirepass", "x"},
		"at least 16 characters":                {"--group-secret", "short"},
		"syncs every write":                     {"--appendfsync", "everysec"},
		"tls-cert-file":                         {"--group-tls", "yes"},
	} {
		if err := g.tryStart(0, flags...); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%q: %v", flags, err)
		}
	}
}

func TestALoginFromBeforeJoiningDoesNotCount(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 1, "--group-election-timeout", "1000")
	g.do("SET", "key", "private")
	g.do("CONFIG", "SET", "requirepass", "secret")
	joiner := g.addMachine()
	g.pause(0)
	g.start(joiner)
	g.sees(joiner, "+PONG", "PING")
	early := g.connect(joiner)
	contains(t, early.Do("PING").String(), "PONG")
	g.resume(0)
	testkit.Eventually(t, "the node follows", func() bool { return g.machines[joiner].node.GroupStatus().State == "follower" })
	if reply, err := early.TryDo("GET", "key"); err == nil && !reply.IsError() {
		t.Errorf("a client with no password read %s", reply)
	}
}

func TestAPasswordThatCannotBeStoredIsRefused(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 1)
	disk := g.machines[0].Disk
	disk.SetCapacity(disk.Used())
	testkit.Eventually(t, "the disk is full", func() bool { return g.ask(0, "SET", "key", strings.Repeat("x", 2000)).IsError() })
	contains(t, g.ask(0, "CONFIG", "SET", "requirepass", "secret").String(), "MISCONF")
}
