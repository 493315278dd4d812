package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/slot"
)

// timeout is the shortest election timeout that a dozen nodes on a busy machine can keep up with.
func timeout() time.Duration {
	if build, known := debug.ReadBuildInfo(); known && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 800 * time.Millisecond
	}
	return 150 * time.Millisecond
}

// stressed has quick elections, and compacts so often that a node which was away needs a snapshot.
func stressed() []string {
	return []string{"--group-election-timeout", fmt.Sprint(timeout().Milliseconds()), "--auto-aof-rewrite-min-size", "32kb"}
}

// scene is who takes part in the piece that a fault strikes.
type scene struct {
	*clustertest.Cluster
	source, target, keeper *clustertest.Node
}

type fault struct {
	name    string
	inflict func(s scene)
}

func allFaults() []fault {
	return []fault{
		{"kill the source's leader", func(s scene) { s.source.Kill() }},
		{"kill the target's leader", func(s scene) { s.target.Kill() }},
		{"isolate the source's leader", func(s scene) { s.Part([]*clustertest.Node{s.source}, s.Nodes()) }},
		{"isolate the target's leader", func(s scene) { s.Part([]*clustertest.Node{s.target}, s.Nodes()) }},
		{"part the source's leader from its group", func(s scene) { s.Part([]*clustertest.Node{s.source}, s.source.Group.Nodes) }},
		{"part the target's leader from its group", func(s scene) { s.Part([]*clustertest.Node{s.target}, s.target.Group.Nodes) }},
		{"part the groups", func(s scene) { s.Part(s.source.Group.Nodes, s.target.Group.Nodes) }},
		{"lose the answers to the source's leader", func(s scene) {
			for _, n := range s.Nodes() {
				s.Network.Cut(n.Address, s.source.Address)
			}
		}},
		{"kill the keeper's leader", func(s scene) { s.keeper.Kill() }},
		{"part the keeper from the other groups", func(s scene) {
			s.Part(s.keeper.Group.Nodes, slices.DeleteFunc(s.Nodes(), func(n *clustertest.Node) bool { return n.Group == s.keeper.Group }))
		}},
		{"kill both groups", func(s scene) {
			s.source.Group.Kill()
			s.target.Group.Kill()
		}},
	}
}

// reshape is the operator's command. It has some groups join, moves some slots to each, and removes others.
func reshape(ctx context.Context, operator *cluster.Client, join []string, goal map[uint64]slot.Set, remove []uint64) error {
	for _, address := range join {
		if _, err := operator.Add(ctx, address); err != nil {
			return err
		}
	}
	for {
		m, err := operator.Map(ctx)
		if err != nil {
			return err
		}
		var moves []cluster.Move
		for _, g := range m.Groups {
			for to, set := range goal {
				if set = set.Intersect(g.Slots); to != g.ID && !set.Empty() {
					moves = append(moves, cluster.Move{From: g.ID, To: to, Slots: set})
				}
			}
		}
		if len(moves) == 0 && m.Settled() {
			break
		}
		if _, err = operator.Want(ctx, m.Version, moves); err == nil {
			_, err = operator.Await(ctx)
		}
		if err != nil && !errors.Is(err, cluster.ErrChanged) {
			return err
		}
	}
	for _, id := range remove {
		if err := operator.Remove(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// campaign strikes moves at random steps, while it kills, cuts off and restarts the command that has asked for them.
type campaign struct {
	*clustertest.Cluster
	t       *testing.T
	wire    *tripwire
	load    *load
	random  *rand.Rand
	faults  []fault
	harmFor time.Duration
	struck  int
}

// run has a command carried out, with up to so many faults.
func (c *campaign) run(faults int, command func(context.Context, *cluster.Client) error) {
	for deadline := time.Now().Add(2*time.Minute + time.Duration(faults)*10*time.Second); time.Now().Before(deadline); faults-- {
		step := allSteps()[c.random.IntN(len(allSteps()))]
		if faults > 0 {
			c.wire.arm(step)
		}
		ctx, kill := context.WithDeadline(c.t.Context(), deadline)
		operator, outcome := c.Client(), make(chan error, 1)
		go func() { outcome <- command(ctx, operator) }()
		select {
		case err := <-outcome:
			if kill(); c.wire.armed.Swap(nil) == nil && faults > 0 {
				close(c.wire.await(c.t).resume)
			}
			if err == nil {
				return
			}
			c.t.Logf("the command has failed: %v", err)
			time.Sleep(c.harmFor)
		case trip := <-c.wire.tripped:
			c.strike(trip, step)
			time.Sleep(c.harmFor + time.Duration(c.random.Int64N(int64(c.harmFor))))
			kill()
			<-outcome
			c.Network.Heal()
			for _, g := range c.Groups {
				g.Start()
			}
		}
	}
	c.t.Fatal("the command never finishes")
}

func (c *campaign) strike(trip trip, step cluster.Step) {
	if c.struck%len(c.faults) == 0 {
		c.random.Shuffle(len(c.faults), func(i, j int) { c.faults[i], c.faults[j] = c.faults[j], c.faults[i] })
	}
	f, source := c.faults[c.struck%len(c.faults)], slices.Index(c.Groups, trip.source.Group)
	c.struck++
	c.t.Logf("at %v, group %d has %s a piece: %s", time.Since(c.load.Began).Round(time.Millisecond), source, step, f.name)
	s := scene{c.Cluster, trip.source, c.Groups[source^2].Leader(), c.Groups[0].Leader()}
	if c.random.IntN(2) == 0 {
		for _, n := range c.Nodes() {
			c.Network.Cut(n.Address, clustertest.Operator)
		}
	}
	// Some faults come at the step, and some in the middle of the next.
	if c.random.IntN(2) == 0 {
		close(trip.resume)
		time.Sleep(time.Duration(c.random.Int64N(int64(3 * time.Millisecond))))
	} else {
		defer close(trip.resume)
	}
	f.inflict(s)
}

func TestGrowingAndShrinkingIsLinearizable(t *testing.T) {
	t.Parallel()
	c := &campaign{Cluster: clustertest.New(t, stressed()...), t: t, faults: allFaults(), harmFor: 2 * timeout()}
	c.random, c.Random = rand.New(rand.NewPCG(*seed, 100)), rand.New(rand.NewPCG(*seed, 101))
	c.wire = newTripwire(c.Cluster, cluster.Faults{})
	for range 4 {
		c.StartGroup(3)
	}
	c.Create(c.Groups[:2]...)
	var ids []uint64
	for _, g := range c.Groups {
		g.Leader()
		ids = append(ids, g.ID())
	}
	faults, pause, ballast := 3, 2*time.Millisecond, 10
	if *cycles > 0 {
		faults, pause, ballast = len(c.faults), 200*time.Microsecond, 300
	}
	first, second := slots(4096, 8191), slots(12288, 16383)
	var idle []string
	for _, tag := range keysIn(first.Union(second), 32) {
		command := []string{"MSET"}
		for i := range ballast {
			key := fmt.Sprint("idle", tag, i)
			idle, command = append(idle, key), append(command, key, key)
		}
		c.Groups[0].Do(command...)
	}
	c.load = startLoad(t, c.Cluster, slices.Concat(keysIn(first, 8), keysIn(second, 8), keysIn(slots(0, 4095), 2)), pause)
	joining := []string{c.Groups[2].Nodes[0].Address, c.Groups[3].Nodes[0].Address}
	for range max(1, *cycles) {
		c.load.awaitWrites(t, 50)
		c.run(faults, func(ctx context.Context, operator *cluster.Client) error {
			return reshape(ctx, operator, joining, map[uint64]slot.Set{ids[2]: first, ids[3]: second}, nil)
		})
		c.load.awaitWrites(t, 50)
		c.run(faults, func(ctx context.Context, operator *cluster.Client) error {
			return reshape(ctx, operator, nil, map[uint64]slot.Set{ids[0]: first, ids[1]: second}, ids[2:])
		})
	}
	c.load.awaitWrites(t, 50)
	v := c.load.judge(t)
	v.MustBeClean(t, *seed)
	audit(t, c.Cluster, slices.Concat(v.Existing, idle))
	if m := settle(t, c.Cluster); len(m.Groups) != 2 || c.struck == 0 {
		t.Errorf("%d groups are left, after %d faults", len(m.Groups), c.struck)
	}
	t.Logf("%d faults", c.struck)
}

func TestACrashAtEachStep(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	wire := newTripwire(c, cluster.Faults{})
	c.StartGroup(1)
	from, to := c.StartGroup(1), c.StartGroup(1)
	c.Create(c.Groups...)
	moving := slots(6000, 6099)
	load := startLoad(t, c, keysIn(moving, 3), 2*time.Millisecond)
	for _, step := range allSteps() {
		for _, victim := range []string{"source", "target", "keeper"} {
			load.awaitWrites(t, 3)
			wire.arm(step)
			want(t, c, from, to, moving)
			trip, g := wire.await(t), map[string]*clustertest.Group{"source": from, "target": to, "keeper": c.Groups[0]}[victim]
			g.Kill()
			close(trip.resume)
			g.Start()
			if m := settle(t, c); !moving.Minus(slotsOf(m, to)).Empty() {
				t.Fatalf("after a crash of the %s at %q, the target has %v", victim, step, slotsOf(m, to))
			}
			from, to = to, from
		}
	}
	v := load.judge(t)
	v.MustBeClean(t, *seed)
	audit(t, c, v.Existing)
}

func TestTheJudgeNoticesAMoveWithoutTheHold(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, calm()...)
	wire := newTripwire(c, cluster.Faults{EndHoldEarly: true})
	from, to := c.StartGroup(1), c.StartGroup(1)
	c.Create(from, to)
	moving := slots(0, 99)
	load := startLoad(t, c, keysIn(moving, 2), time.Millisecond)
	wire.arm(cluster.Drained)
	want(t, c, from, to, moving)
	trip := wire.await(t)
	load.awaitWrites(t, 2*loadClients)
	close(trip.resume)
	settle(t, c)
	if v := load.judge(t); v.Lost == 0 || v.NotLinearizable == 0 {
		t.Errorf("the fault has been missed: %v", v)
	}
}
