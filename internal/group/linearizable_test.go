package group

import (
	"flag"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the faults and the operations")
	rounds = flag.Int("rounds", 10, "faults in each campaign")
)

// world is three servers that fail over, and the means to harm them.
type world interface {
	addresses() (clients, sentinels []string)
	dial(address string) (net.Conn, error)
	start(node int)
	stop(node int)
	kill(node int)
	pause(node int)
	resume(node int)
	cut(from, to int)
	heal()
}

const worldSize = 3

// A fault harms a world, and returns what undoes that, besides healing the network.
type fault struct {
	name    string
	inflict func(w world, victim int) (undo func())
}

func cutOff(w world, victim int, out, in bool) func() {
	for other := range worldSize {
		if other != victim && out {
			w.cut(victim, other)
		}
		if other != victim && in {
			w.cut(other, victim)
		}
	}
	return func() {}
}

func killing(count int) func(world, int) func() {
	return func(w world, victim int) func() {
		for i := range count {
			w.kill((victim + i) % worldSize)
		}
		return func() {
			for i := range count {
				w.start((victim + i) % worldSize)
			}
		}
	}
}

func allFaults() []fault {
	return []fault{
		{"partition", func(w world, victim int) func() { return cutOff(w, victim, true, true) }},
		{"mute", func(w world, victim int) func() { return cutOff(w, victim, true, false) }},
		{"deaf", func(w world, victim int) func() { return cutOff(w, victim, false, true) }},
		{"one link", func(w world, victim int) func() {
			w.cut(victim, (victim+1)%worldSize)
			return func() {}
		}},
		{"kill", killing(1)},
		{"kill two", killing(2)},
		{"kill all", killing(worldSize)},
		{"pause", func(w world, victim int) func() {
			w.pause(victim)
			return func() { w.resume(victim) }
		}},
		{"restart", func(w world, victim int) func() {
			w.stop(victim)
			return func() { w.start(victim) }
		}},
	}
}

// campaign is a load, and faults that come one after another.
type campaign struct {
	faults []fault
	rounds int
	// A fault lasts for up to twice harmFor, and the clients pause between operations.
	harmFor, pause time.Duration
	// spareFollowers makes the leader every fault's victim, and not just most.
	spareFollowers bool
}

func (c campaign) run(t *testing.T, w world) grouptest.Verdict {
	h := &history{world: w, History: grouptest.NewHistory(), patience: c.harmFor}
	var stop atomic.Bool
	var clients sync.WaitGroup
	finish := func() {
		stop.Store(true)
		clients.Wait()
	}
	defer finish()
	for id := range historyClients {
		clients.Go(func() { h.runClient(id, rand.New(rand.NewPCG(*seed, uint64(id))), c.pause, &stop) })
	}
	random, faults := rand.New(rand.NewPCG(*seed, historyClients)), slices.Clone(c.faults)
	for round := range c.rounds {
		if round%len(faults) == 0 {
			random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		}
		f, victim := faults[round%len(faults)], h.awaitProgress(t)
		if random.IntN(5) == 0 && !c.spareFollowers {
			victim = (victim + 1) % worldSize
		}
		t.Logf("round %d at %v: %s, node %d", round, time.Since(h.Began).Round(time.Millisecond), f.name, victim)
		undo := f.inflict(w, victim)
		time.Sleep(c.harmFor + time.Duration(random.Int64N(int64(c.harmFor))))
		w.heal()
		undo()
		time.Sleep(c.harmFor / 2)
	}
	h.awaitAgreement(t)
	h.awaitProgress(t)
	finish()
	v := h.judge(t)
	t.Log(v)
	return v
}

// awaitProgress waits for more writes to be acknowledged, and returns the leader.
func (h *history) awaitProgress(t *testing.T) (leader int) {
	target := h.Acknowledged() + writesPerKey
	testkit.Eventually(t, "writes are acknowledged", func() bool {
		if h.Acknowledged() < target {
			return false
		}
		s := h.findLeader()
		if s != nil {
			clients, _ := h.world.addresses()
			leader = slices.Index(clients, s.Address)
			_ = s.Close()
		}
		return s != nil
	})
	return leader
}

// awaitAgreement keeps the last reads from going to a leader that is about to be demoted.
func (h *history) awaitAgreement(t *testing.T) {
	clients, _ := h.world.addresses()
	testkit.Eventually(t, "only one server says that it leads", func() bool {
		roles := map[string]int{}
		for _, address := range clients {
			if s := h.open(address); s != nil {
				roles[role(s)]++
				_ = s.Close()
			}
		}
		return roles["master"] == 1 && roles["slave"] == worldSize-1
	})
}

// stressedGroup has quick elections, and compacts so often that a node which was away needs a snapshot.
func stressedGroup(t *testing.T) *testGroup {
	return newGroup(t, worldSize, "--group-election-timeout", "150", "--group-follower-reads", "no", "--auto-aof-rewrite-min-size", "16kb")
}

func TestLinearizable(t *testing.T) {
	t.Parallel()
	g := stressedGroup(t)
	g.startAll()
	replace := fault{"lose a disk", func(_ world, victim int) func() {
		g.kill(victim)
		g.machines[victim].Disk = vfs.NewMem(g.machines[victim].Dir)
		return func() {
			g.start(victim)
			testkit.Eventually(t, "the new node votes", func() bool {
				return slices.Contains(g.machines[victim].node.view().roster.confState().Voters, g.machines[victim].node.id)
			})
		}
	}}
	campaign{faults: append(allFaults(), replace), rounds: *rounds, harmFor: 350 * time.Millisecond, pause: time.Millisecond}.run(t, g).MustBeClean(t, *seed)
}

func TestCampaignFailsWithoutTheWaitForCommit(t *testing.T) {
	t.Parallel()
	g := stressedGroup(t)
	g.faults.skipCommit = true
	g.startAll()
	v := campaign{faults: allFaults()[:1], rounds: 2, harmFor: 500 * time.Millisecond, pause: time.Millisecond, spareFollowers: true}.run(t, g)
	if v.Lost == 0 || v.NotLinearizable == 0 {
		t.Errorf("the campaign has missed the fault: %v", v)
	}
}

// A leader whose clock stands still never learns that it has been replaced.
func TestDeposedLeaderAnswersNoRead(t *testing.T) {
	t.Parallel()
	for _, confirming := range []bool{true, false} {
		g := newGroup(t, 3)
		g.faults.skipConfirmation = !confirming
		g.startAll()
		g.do("SET", "key", "old")
		old := g.leader()
		reader := g.connect(old)
		cutOff(g, old, true, true)
		g.machines[old].node.inLoop(func(l *loop) { l.ticker.Stop() })
		testkit.Eventually(t, "the new leader takes a write", func() bool { return g.ask(g.leader(old), "SET", "key", "new").Text == "OK" })

		reader.Send("GET", "key")
		reader.Flush()
		if confirming {
			testkit.Eventually(t, "the read has run", func() bool {
				r := g.machines[old].node.view().reign
				return r == nil || r.wanted.Load() > g.machines[old].node.settled.Load()
			})
			g.heal()
		}
		reply, _ := reader.TryReceive()
		if stale := strings.Contains(reply.Text, "old"); stale == confirming {
			t.Errorf("with confirmation %v, the deposed leader replied %s", confirming, reply)
		}
	}
}
