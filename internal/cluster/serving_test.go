package cluster_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/cluster"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/group/grouptest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestGroupsServeAndFailOverWithoutTheKeeper(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	keeper, a, b := c.StartGroup(1), c.StartGroup(3), c.StartGroup(1)
	c.Create(keeper, a, b)
	ofA, ofB := keysIn(slots(6000, 9000), 1)[0], keysIn(slots(12000, 16000), 1)[0]
	keeper.Kill()
	b.Do("SET", ofA, "1")
	a.Do("SET", ofB, "2")

	a.Leader().Kill()
	c.AwaitLayouts(a, b)
	a.Kill()
	b.Kill()
	a.Start()
	b.Start()
	if got := b.Do("GET", ofA).Text + a.Do("GET", ofB).Text; got != "12" {
		t.Errorf("after a restart: %q", got)
	}

	// A node that is new, or has moved, is followed too.
	c.AwaitLayouts(a, b)
	node := b.Nodes[0]
	node.Kill()
	node.Address, node.Client = grouptest.FreeAddress(t), grouptest.FreeAddress(t)
	node.Start()
	newcomer := a.AddNode()
	newcomer.Start()
	testkit.Eventually(t, "the other group lists the new node", func() bool {
		return strings.Contains(node.Ask("CLUSTER", "NODES").Text, newcomer.Client)
	})
	if got := a.Do("GET", ofB).Text; got != "2" {
		t.Errorf("from the node that has moved: %q", got)
	}

	s, err := c.Client().Status(c.Context())
	if must(t, err); s.Current || s.Groups[0].Err == nil {
		t.Errorf("the status hides that the keeper is down: %+v", s.Groups[0].Status)
	}
}

func TestAMoveRedirectsThoseWhoWait(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, 2, 1, "--group-election-timeout", "1000")
	from, to := c.Groups[0], c.Groups[1]
	key := keysIn(slots(0, 99), 1)[0]
	blocked, subscribed := from.Leader().Connect(), from.Leader().Connect()
	subscribed.Do("SSUBSCRIBE", key)
	blocked.Send("BLPOP", key, "0")
	blocked.Flush()
	testkit.Eventually(t, "the client is blocked", func() bool { return strings.Contains(from.Do("INFO", "clients").Text, "blocked_clients:1") })
	want(t, c, from, to, slots(0, 99))
	if got := blocked.Receive().Text; got != fmt.Sprint("MOVED ", slot.Of([]byte(key)), " ", to.Leader().Client) {
		t.Errorf("the blocked client got %q", got)
	}
	if got := subscribed.Receive().String(); !strings.Contains(got, "sunsubscribe") {
		t.Errorf("the subscriber got %s", got)
	}
}

// Otherwise the two groups would send the client back and forth.
func TestANewLeaderHoldsReleasedSlotsUntilTheyAreOwned(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, calm()...)
	wire := newTripwire(c, cluster.Faults{})
	to, from := c.StartGroup(1), c.StartGroup(1)
	c.Create(to, from)
	wire.arm(cluster.Released)
	want(t, c, from, to, slots(9000, 9099))
	wire.await(t)
	from.Kill()
	c.Part(from.Nodes, to.Nodes)
	from.Start()
	key := keysIn(slots(9000, 9099), 1)[0]
	engine := from.Leader().Server.Engine()
	testkit.Eventually(t, "the slot is held", func() bool { return engine.Slots().Await(slot.Of([]byte(key))) != nil })
	conn := from.Leader().Connect()
	conn.Send("GET", key)
	conn.Flush()
	c.Network.Heal()
	if strings.HasPrefix(conn.Receive().Text, "MOVED") && to.Leader().Ask("GET", key).IsError() {
		t.Error("the client has been sent to a group that does not serve the slot yet")
	}
	audit(t, c, nil)
}

// subscribeAll returns a subscriber on each of some nodes.
func subscribeAll(nodes []*clustertest.Node, args ...string) (conns []*testkit.Client) {
	for _, n := range nodes {
		conn := n.Connect()
		conn.Do(args...)
		conns = append(conns, conn)
	}
	return conns
}

func expectMessages(t *testing.T, conns []*testkit.Client, messages ...string) {
	t.Helper()
	for i, conn := range conns {
		for _, message := range messages {
			if got := conn.Receive(); len(got.Items) != 3 || got.Items[2].Text != message {
				t.Fatalf("subscriber %d got %.80s, want %.80q", i, got, message)
			}
		}
	}
}

// calm is for tests that an election would spoil.
func calm() []string { return []string{"--group-election-timeout", "5000"} }

func TestPublishReachesEveryNode(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, calm()...)
	a, b := c.StartGroup(3), c.StartGroup(2)
	plain := c.StartGroup(2, "--cluster-enabled", "no")
	c.Create(a, b)
	key, publisher := keysIn(slots(0, 99), 1)[0], a.Leader().Connect()
	everywhere := subscribeAll(slices.Concat(a.Nodes, b.Nodes), "SUBSCRIBE", "news")
	for _, n := range a.Nodes {
		testkit.Eventually(t, "the follower has its slots", func() bool { return !n.Server.Instance().ServedSlots().Empty() })
	}
	sharded := subscribeAll(a.Nodes, "SSUBSCRIBE", key)

	var sent []string
	for i := range 300 {
		message := fmt.Sprint(i, strings.Repeat(".", i/299<<20))
		switch sent = append(sent, message); i % 3 {
		case 0:
			publisher.Send("PUBLISH", "news", message)
		case 1:
			publisher.Send("EVAL", "redis.call('INCR', KEYS[1]) redis.call('PUBLISH', 'news', ARGV[1])", "1", key, message)
		default:
			publisher.Send("MULTI")
			publisher.Send("PUBLISH", "news", message)
			publisher.Send("EXEC")
		}
		publisher.Send("SPUBLISH", key, message)
	}
	publisher.Flush()
	expectMessages(t, everywhere, sent...)
	expectMessages(t, sharded, sent...)
	b.Nodes[1].Ask("PUBLISH", "news", "from a follower")
	expectMessages(t, everywhere, "from a follower")

	leader := plain.Leader()
	inPlain := subscribeAll(plain.Nodes, "SUBSCRIBE", "news")
	leader.Ask("PUBLISH", "news", "within a group")
	expectMessages(t, inPlain, "within a group")
}

func TestAMessageRevealsNoLostWrite(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, stressed()...)
	a, b := c.StartGroup(3), c.StartGroup(1)
	c.Create(a, b)
	key, old := keysIn(slots(0, 99), 1)[0], a.Leader()
	listeners := subscribeAll(b.Nodes, "SUBSCRIBE", "news")
	c.Part([]*clustertest.Node{old}, a.Nodes)
	old.Ask("EVAL", "redis.call('SET', KEYS[1], 1) redis.call('PUBLISH', 'news', 'lost')", "1", key)
	a.Leader(old)
	c.Network.Heal()
	testkit.Eventually(t, "the old leader follows", func() bool { return old.Member.GroupStatus().State == "follower" })
	old.Ask("PUBLISH", "news", "later")
	expectMessages(t, listeners, "later")
}

func TestASlowNodeSlowsNoOne(t *testing.T) {
	t.Parallel()
	c := clustertest.Start(t, 3, 1, calm()...)
	source, slow, sound := c.Groups[0].Nodes[0], c.Groups[1].Nodes[0], c.Groups[2].Nodes[0]
	listeners, publisher := subscribeAll([]*clustertest.Node{sound}, "SUBSCRIBE", "news"), source.Connect()
	c.Network.Cut(source.Address, slow.Address)
	for i := range 36 {
		message := fmt.Sprint(i, strings.Repeat(".", 1<<20))
		publisher.Do("PUBLISH", "news", message)
		expectMessages(t, listeners, message)
	}
	if info := source.Ask("CLUSTER", "INFO").Text; !regexp.MustCompile(`dropped:[1-9]`).MatchString(info) {
		t.Error("the slow node's queue is not bounded")
	}
}

func TestAMoveOutlastsAScriptThatDeclaresNothing(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, calm()...)
	from, to := c.StartGroup(1), c.StartGroup(1)
	c.Create(from, to)
	key := keysIn(slots(0, 99), 1)[0]
	length := from.Do("SETRANGE", key, "4000000", "x").Int()
	conn, started, stopped := from.Leader().Connect(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for start := sync.OnceFunc(func() { close(started) }); ; length++ {
			reply, err := conn.TryDo("EVAL", "return redis.call('APPEND', ARGV[1], 'y')", "0", key)
			if start(); err != nil || reply.IsError() { // as it is once the slot is held, or gone
				return
			}
		}
	}()
	<-started
	want(t, c, from, to, slots(0, 99))
	audit(t, c, []string{key})
	<-stopped
	if got := to.Do("STRLEN", key).Int(); got != length {
		t.Errorf("the key has %d bytes, not %d", got, length)
	}
}
