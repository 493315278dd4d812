package conformance

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// The keys b and c are in the node's slots, 3300 and 7365. a is in another group's, 15495, and d in no one's, 11298.
var (
	lowSlots  = slot.SetOf(slot.Range{First: 0, Last: 8191})
	highSlots = slot.SetOf(slot.Range{First: 12000, Last: 16383})
	slotOfB   = slot.SetOf(slot.Range{First: 3300, Last: 3300})
)

// clusterNode is a server that is told its slots by the test, and never dials the nodes of its layout.
type clusterNode struct {
	stage
	*command.Instance
	clock *clock
}

func startRoutedNode(t *testing.T) *clusterNode {
	now := clockAt(time.UnixMilli(2_000_000_000_000))
	srv := servertest.New(t, "auto", server.Options{Now: now.now}, "--cluster-enabled", "yes", "--group", "127.0.0.1:"+testkit.FreePort(t), "--hz", "500")
	addr := servertest.Serve(t, srv)
	n := &clusterNode{stage{t, addr, testkit.Dial(t, addr)}, srv.Instance(), now}
	n.serve(lowSlots)
	return n
}

func layoutOf(self string, own slot.Set) *slot.Layout {
	return &slot.Layout{Version: 7, Self: self, Groups: []slot.Group{
		{ID: "ours", Slots: own, Nodes: []slot.Node{
			{ID: "n1", Host: "192.0.2.1", Port: 1, PeerPort: 11, Leads: true, Offset: 5},
			{ID: "n2", Host: "192.0.2.2", Port: 2, PeerPort: 12},
			{ID: "n3", Host: "192.0.2.3", Port: 3, PeerPort: 13, Failed: true},
		}},
		{ID: "theirs", Slots: highSlots.Union(lowSlots.Minus(own)), Nodes: []slot.Node{
			{ID: "n4", Host: "192.0.2.4", Hostname: "four", Port: 4, TLSPort: 44, PeerPort: 14, Leads: true},
		}},
	}}
}

func (n *clusterNode) serve(slots slot.Set) {
	n.SetLayout(layoutOf("n1", slots))
	n.Engine().Alone(func(*engine.Tx) { n.ServeSlots(slots) })
}

func (n *clusterNode) hold(slots slot.Set) (release func()) {
	release, err := n.HoldSlots(n.Context(), slots)
	if err != nil {
		n.Fatal(err)
	}
	return release
}

// expectAll takes lines of "command => reply".
func (n *clusterNode) expectAll(lines string) {
	n.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		request, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		n.expect(request, want)
	}
}

func TestRedirections(t *testing.T) {
	n := startRoutedNode(t)
	n.expectAll(`
		SET b 1 => +OK
		GET a => -MOVED 15495 192.0.2.4:4
		GET d => -CLUSTERDOWN Hash slot not served
		MGET d a => -CROSSSLOT Keys in request don't hash to the same slot
		SPUBLISH a x => -MOVED 15495 192.0.2.4:4
		SSUBSCRIBE a => -MOVED 15495 192.0.2.4:4
		ASKING => +OK
		WATCH a => -MOVED 15495 192.0.2.4:4
		EVAL return(1) 1 a => -MOVED 15495 192.0.2.4:4
		EVAL return(redis.pcall('get','a')) 0 => -ERR Script attempted to access a non local key in a cluster node
		MULTI => +OK
		GET a => -MOVED 15495 192.0.2.4:4
		EXEC => -EXECABORT Transaction discarded because of previous errors.
		CONFIG SET maxmemory 1 => +OK
		SET a 1 => -MOVED 15495 192.0.2.4:4
		CONFIG SET maxmemory 0 cluster-preferred-endpoint-type hostname => +OK
		GET a => -MOVED 15495 four:4
		CONFIG SET cluster-preferred-endpoint-type unknown-endpoint => +OK
		GET a => -MOVED 15495 :4
		CONFIG SET cluster-require-full-coverage yes => +OK
		GET b => -CLUSTERDOWN The cluster is down
		GET d => -CLUSTERDOWN Hash slot not served
		SPUBLISH b x => :0
		CONFIG SET cluster-allow-reads-when-down yes => +OK
		GET b => "1"
		DEL b => -CLUSTERDOWN The cluster is down and only accepts read commands`)
}

func TestFollowerRedirectsToItsLeader(t *testing.T) {
	n := startRoutedNode(t)
	n.expect("SET b 1", "+OK")
	layout := layoutOf("n2", lowSlots)
	n.SetLayout(layout)
	n.Engine().Alone(func(tx *engine.Tx) { n.SetFollowing(tx, true) })
	const moved = "-MOVED 3300 192.0.2.1:1"
	n.expectAll(`
		GET b => ` + moved + `
		SPUBLISH b x => :0
		DBSIZE => :1
		FLUSHALL => -READONLY You can't write against a read only replica.
		READONLY => +OK
		GET b => "1"
		GET a => -MOVED 15495 192.0.2.4:4
		SET b 2 => ` + moved + `
		EVAL return(redis.call('get','b')) 1 b => "1"`)
	if got := n.admin.Do("EVAL", "#!lua\nreturn 1", "1", "b").String(); got != moved {
		t.Errorf("a script that declares writes got %s", got)
	}
	n.expectAll("RESET => +RESET\nGET b => " + moved)
	layout = layoutOf("n2", lowSlots)
	layout.Groups[0].Nodes[0].Leads = false
	n.SetLayout(layout)
	n.expect("GET b", "-CLUSTERDOWN The cluster is down")
}

func TestDescribingTheCluster(t *testing.T) {
	n := startRoutedNode(t)
	n.expectAll(`
		CLUSTER MYID => "n1"
		CLUSTER MYSHARDID => "ours"
		CLUSTER SLOTS => [[:0 :8191 ["192.0.2.1" :1 "n1" []] ["192.0.2.2" :2 "n2" []]] [:12000 :16383 ["192.0.2.4" :4 "n4" ["hostname" "four"]]]]
		CLUSTER REPLICAS n1 => ["n2 192.0.2.2:2@12 slave n1 0 0 7 connected" "n3 192.0.2.3:3@13 slave,fail n1 0 0 7 disconnected"]
		CLUSTER SLAVES n2 => -ERR The specified node is not a master
		CLUSTER MEET a 1 => -ERR CLUSTER MEET is not supported: Sorrel keeps its cluster's state in Raft. Use 'sorrel cluster add' instead.`)
	for subcommand, want := range map[string]string{
		"NODES":  `"n1 192.0.2.1:1@11 myself,master - 0 0 7 connected 0-8191\nn2 `,
		"INFO":   `cluster_state:ok\r\ncluster_slots_assigned:12576\r\n`,
		"SHARDS": `["slots" [:12000 :16383] "nodes" [["id" "n4" "port" :4 "tls-port" :44 "ip" "192.0.2.4" "endpoint" "192.0.2.4" "hostname" "four" "role" "master" "replication-offset" :0 "health" "online"]]]`,
	} {
		if got := n.admin.Do("CLUSTER", subcommand).String(); !strings.Contains(got, want) {
			t.Errorf("CLUSTER %s gave %s, which lacks %s", subcommand, got, want)
		}
	}
}

func TestLoneNodeIsWhereTheClientFoundIt(t *testing.T) {
	addr := startLoneNode(t, "auto")
	c := testkit.Dial(t, addr)
	host, port, _ := net.SplitHostPort(addr)
	id := c.Do("CLUSTER", "MYID").Text
	expectReply(t, c, "CLUSTER SLOTS", fmt.Sprintf(`[[:0 :16383 [%q :%s %q []]]]`, host, port, id))
	expectReply(t, c, "CONFIG SET cluster-announce-ip 192.0.2.9 cluster-announce-port 9", "+OK")
	expectReply(t, c, "CLUSTER SLOTS", fmt.Sprintf(`[[:0 :16383 ["192.0.2.9" :9 %q []]]]`, id))
}

func TestClientsOfALostSlotAreSentOn(t *testing.T) {
	n := startRoutedNode(t)
	blocked, elsewhere := n.block("BLPOP b 0"), n.block("BLPOP c 0")
	subscriber, cacher, watcher, queuer := testkit.Dial(t, n.addr), testkit.Dial(t, n.addr), testkit.Dial(t, n.addr), testkit.Dial(t, n.addr)
	subscriber.Do("SSUBSCRIBE", "b")
	pipeline(cacher, []words{{"HELLO", "3"}, {"CLIENT", "TRACKING", "ON"}, {"GET", "b"}})
	pipeline(watcher, []words{{"WATCH", "b"}, {"MULTI"}, {"GET", "c"}})
	pipeline(queuer, []words{{"MULTI"}, {"SET", "b", "1"}})

	release := n.hold(slotOfB)
	n.SetLayout(layoutOf("n1", lowSlots.Minus(slotOfB)))
	n.ServeSlots(lowSlots.Minus(slotOfB))
	// No one is sent on yet, since the next owner may not be ready.
	held := testkit.Dial(t, n.addr)
	held.Send("SET", "b", "1")
	held.Flush()
	expectReply(t, queuer, "GET b", "+QUEUED")
	n.expect("PUBSUB SHARDNUMSUB b", `["b" :1]`)
	n.awaitBlocked(2)
	release()

	const moved = "-MOVED 3300 192.0.2.4:4"
	blocked.gets(moved)
	waiter{held, &n.stage, "held"}.gets(moved)
	waiter{subscriber, &n.stage, "subscriber"}.gets(`["sunsubscribe" "b" :0]`)
	expectReply(t, subscriber, "GET c", "$nil")
	if got := cacher.Receive(); got.Items[0].Text != "invalidate" {
		t.Errorf("a caching client got %v", got)
	}
	expectReply(t, watcher, "EXEC", "*nil")
	expectReply(t, queuer, "EXEC", moved)
	expectReply(t, queuer, "EXEC", "-ERR EXEC without MULTI")
	n.expect("RPUSH c x", ":1")
	elsewhere.gets(`["c" "x"]`)
}

func TestHiddenSlotsAreFrozen(t *testing.T) {
	n := startRoutedNode(t)
	n.expectAll(`
		SET b kept => +OK
		SET {b}brief 1 PX 10 => +OK
		SET {c}brief 1 PX 10 => +OK
		SET c 1 => +OK`)
	n.serve(lowSlots.Minus(slotOfB))
	n.clock.advance(time.Second)
	awaitKeyCount(t, n.admin, 1)
	n.expectAll(`
		KEYS * => ["c"]
		KEYS {b}* => []
		SCAN 0 => ["0" ["c"]]
		RANDOMKEY => "c"
		CLUSTER COUNTKEYSINSLOT 3300 => :0
		CLUSTER GETKEYSINSLOT 3300 9 => []
		INFO keyspace => "# Keyspace\r\ndb0:keys=1,expires=0,avg_ttl=0\r\n"
		CONFIG SET maxmemory-policy allkeys-lru maxmemory 1 => +OK
		SET c 2 => -OOM command not allowed when used memory > 'maxmemory'.
		CONFIG SET maxmemory 0 => +OK
		SET c 1 => +OK`)
	var log recorder
	n.Engine().Alone(func(tx *engine.Tx) { tx.SetJournal(&log) })
	n.expectAll("FLUSHALL => +OK\nDBSIZE => :0")
	if _, got := log.take(); fmt.Sprint(got) != "[SELECT 0 TRIMSLOTS RANGES 2 0 3299 3301 8191]" {
		t.Errorf("the flush was journalled as %v", got)
	}
	if count := n.Engine().SlotCounts()[3300]; count != 2 {
		t.Errorf("the hidden slot has %d keys, want 2", count)
	}
	n.serve(lowSlots)
	n.expect("GET b", `"kept"`)
	n.serve(lowSlots.Minus(slotOfB))
	n.expect("TRIMSLOTS RANGES 1 3300 3300", "+OK")
	n.serve(lowSlots)
	n.expect("DBSIZE", ":0")
}

func TestALongHoldIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	n := startRoutedNode(t)
	release := n.hold(slotOfB)
	const refusal = "-TRYAGAIN The slot is being handed to another group"
	// A client repeats what gets TRYAGAIN.
	const tooLate = "-ERR Script attempted to access a slot that is being handed to another group"
	n.expectAll(`
		SET c 1 => +OK
		EVAL return(redis.pcall('get','b')) 1 c => ` + refusal + `
		EVAL redis.call('incr','c')return(redis.pcall('get','b')) 1 c => ` + tooLate + `
		EVAL redis.call('publish','c','x')return(redis.pcall('get','b')) 1 c => ` + tooLate + `
		EVAL redis.call('incr','c')return(redis.pcall('flushall')) 1 c => ` + tooLate + `
		EVAL return(redis.pcall('flushall')) 1 c => ` + refusal + `
		GET b => ` + refusal + `
		FLUSHALL => ` + refusal)
	n.ServeSlots(lowSlots.Minus(slotOfB))
	n.expect("GET b", refusal)
	n.ServeSlots(lowSlots)
	release()
	n.expect("GET b", "$nil")
}

// Moves wait for an import, so it must not wait for them.
func TestAnImportResumesThoughMovesAreWanted(t *testing.T) {
	n, moving := startRoutedNode(t), layoutOf("n1", lowSlots)
	moving.Moves = []slot.Move{{From: "ours", To: "theirs", Slots: slotOfB}}
	n.expect("SORREL IMPORT BEGIN first", "+OK")
	n.SetLayout(moving)
	n.expectAll(`
		SORREL IMPORT BEGIN second => +OK
		SORREL IMPORT ABANDON => +OK
		SORREL IMPORT BEGIN third => -ERR An import cannot begin while slots are moving. Use 'sorrel cluster wait' or 'cancel' first.`)
}

// frameCounter is an engine.Tap.
type frameCounter struct{ atomic.Int64 }

func (c *frameCounter) Append(_, _ []byte, _ int64) int64 { return c.Add(1) }
func (c *frameCounter) Kick()                             {}

func TestNothingChangesAHeldSlot(t *testing.T) {
	n := startRoutedNode(t)
	var frames frameCounter
	n.Engine().Alone(func(tx *engine.Tx) { tx.SetTap(&frames) })
	n.admin.Do(append(words{"RPUSH", "{b}big"}, strings.Fields(strings.Repeat("1 ", 2*engine.ShortElements))...)...)
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for _, load := range []string{
		"INCR b; SET {b}brief 1 PX 1",
		"SORT {b}big STORE {b}long",
		"MULTI; INCR b; SORT {b}big STORE {b}parked; INCR b; EXEC",
		"EVAL return(redis.call('incr','b')) 1 b; EVAL return(redis.pcall('incr','b')) 0",
		"BLMOVE {b}from {b}to LEFT LEFT 0.01",
		"RPUSH {b}from x; DEL {b}to",
	} {
		var commands []words
		for request := range strings.SplitSeq(load, ";") {
			commands = append(commands, strings.Fields(request))
		}
		c := testkit.Dial(t, n.addr)
		clients.Go(func() {
			for ctx.Err() == nil {
				pipeline(c, commands)
			}
		})
	}
	for round := range 60 {
		for from := frames.Load(); frames.Load() <= from+int64(round); {
			n.expect("PING", "+PONG")
		}
		release := n.hold(slotOfB)
		before := frames.Load()
		n.clock.advance(time.Second)
		n.expect("GET c", "$nil")
		n.Engine().Alone(func(*engine.Tx) {}) // whatever was running has now ended
		after := frames.Load()
		if release(); after != before {
			t.Fatalf("round %d: %d writes came after the hold", round, after-before)
		}
	}
}

func TestASingleServerReplaysTrimSlots(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{})
	c := testkit.Dial(t, servertest.Serve(t, srv))
	expectReply(t, c, "MSET a 1 b 2 {b}1 3", "+OK")
	replayer := srv.Instance().NewReplayer()
	err := replayer.Command(0, bytes.Fields([]byte("TRIMSLOTS RANGES 1 0 8191")))
	if replayer.Pause(); err != nil {
		t.Fatal(err)
	}
	expectReply(t, c, "KEYS *", `["a"]`)
}
