package importer

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/cluster/clustertest"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// The tests mostly wait for Redis's timers, so they all run at once, however few the cores.
func TestMain(m *testing.M) {
	testing.Init()
	_ = flag.Set("test.parallel", "8") // it exists
	m.Run()
}

// redisNode is one server of a real Redis Cluster.
type redisNode struct {
	*testkit.Client
	t                 *testing.T
	addr, id, busPort string
}

func (n *redisNode) must(words ...string) testkit.Reply {
	n.t.Helper()
	reply := n.Do(words...)
	if reply.IsError() {
		n.t.Fatalf("%q on %s: %s", words, n.addr, reply)
	}
	return reply
}

// insist repeats a command that needs the nodes to have caught up with each other.
func (n *redisNode) insist(words ...string) {
	n.t.Helper()
	testkit.Eventually(n.t, fmt.Sprint(words, " succeeds"), func() bool { return !n.Do(words...).IsError() })
}

func (n *redisNode) sees(text string) func() bool {
	return func() bool { return strings.Contains(n.must("CLUSTER", "NODES").Text, text) }
}

// startSource starts primaries with equal shares of the slots, and spare nodes. A new cluster is down for two seconds,
// which the tests spend together, so it goes on in parallel.
func startSource(t *testing.T, peer testkit.Peer, primaries, spares int) (all []*redisNode) {
	for i := range primaries + spares {
		n := &redisNode{t: t, busPort: testkit.FreePort(t)}
		n.addr = testkit.StartPeer(t, peer, "--cluster-enabled", "yes", "--cluster-port", n.busPort, "--cluster-node-timeout", "60000",
			"--repl-diskless-sync-delay", "0", "--repl-backlog-size", "64mb", "--enable-debug-command", "yes", "--hz", "100")
		n.Client = testkit.Dial(t, n.addr)
		n.id = n.must("CLUSTER", "MYID").Text
		if n.must("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1)); i < primaries {
			n.must("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slot.Count/primaries), strconv.Itoa((i+1)*slot.Count/primaries-1))
		}
		for _, other := range all {
			host, port, _ := net.SplitHostPort(other.addr)
			n.must("CLUSTER", "MEET", host, port, other.busPort)
		}
		all = append(all, n)
	}
	t.Parallel()
	for _, n := range all {
		testkit.Eventually(t, "the source is up", func() bool { return infoField(n.must("CLUSTER", "INFO").Text, "cluster_state") == "ok" })
		for _, other := range all {
			testkit.Eventually(t, "the nodes have met", n.sees(other.id))
		}
	}
	return all
}

func startLoneNode(t *testing.T, flags ...string) string {
	return servertest.Start(t, "net", server.Options{}, append(flags, "--cluster-enabled", "yes")...)
}

// startGroups starts a cluster whose groups are one node each.
func startGroups(t *testing.T, count int) (addr string) {
	return clustertest.Start(t, count, 1).Addresses()[0]
}

// keyIn returns a key that is in a range of slots.
func keyIn(first, last slot.Slot, name string) string {
	for i := 0; ; i++ {
		if key := fmt.Sprintf("{%d}%s", i, name); slot.Of([]byte(key)) >= first && slot.Of([]byte(key)) <= last {
			return key
		}
	}
}

// run is an import in the background.
type run struct {
	t      *testing.T
	cancel context.CancelFunc
	done   chan struct{}
	err    error

	confirmed atomic.Bool
	statuses  atomic.Pointer[[]Status]
	refusals  chan error
	mu        sync.Mutex
	notices   []string
	onNotice  func(string)
}

func options(source, target string) Options {
	return Options{
		Source: client.Options{Addr: source}, Target: client.Options{Addr: target}, Poll: 15 * time.Millisecond,
		Notice: func(string) {}, Progress: func([]Status) bool { return true }, Refused: func(err error) error { return err },
	}
}

func start(t *testing.T, o Options) *run {
	ctx, cancel := context.WithCancel(t.Context())
	r := &run{t: t, cancel: cancel, done: make(chan struct{}), refusals: make(chan error, 8)}
	r.statuses.Store(new([]Status))
	o.Progress = func(s []Status) bool {
		r.statuses.Store(&s)
		return r.confirmed.Swap(false)
	}
	o.Refused = func(err error) error {
		r.refusals <- err
		return nil
	}
	o.Notice = func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.notices = append(r.notices, text); r.onNotice != nil {
			r.onNotice(text)
		}
	}
	go func() {
		defer close(r.done)
		_, r.err = Run(ctx, o)
	}()
	t.Cleanup(func() {
		if r.kill(); t.Failed() {
			t.Logf("a run ended with %v, after\n%s", r.err, strings.Join(r.notices, "\n"))
		}
	})
	return r
}

func (r *run) kill() {
	r.cancel()
	<-r.done
}

func (r *run) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *run) said(text string) (times int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(strings.Join(r.notices, "\n"), text)
}

func (r *run) await(what string, holds func() bool) {
	r.t.Helper()
	testkit.Eventually(r.t, what, func() bool { return r.ended() || holds() })
	if r.ended() {
		r.t.Fatalf("the import has ended before %s: %v", what, r.err)
	}
}

// awaitStatus waits for two polls, of which the second has begun after the call.
func (r *run) awaitStatus(what string, holds func(Status) bool) {
	r.t.Helper()
	for range 2 {
		stale := r.statuses.Load()
		r.await(what, func() bool {
			s := r.statuses.Load()
			return s != stale && !slices.ContainsFunc(*s, func(s Status) bool { return !holds(s) })
		})
	}
}

func (r *run) awaitFollowing() {
	r.t.Helper()
	r.awaitStatus("it follows", func(s Status) bool { return s.Stage == Following })
}

func (r *run) awaitCaughtUp() {
	r.t.Helper()
	r.awaitStatus("it has caught up", func(s Status) bool { return s.Lag == 0 })
}

// confirm returns the refusal, or else the import's end.
func (r *run) confirm() error {
	r.t.Helper()
	r.confirmed.Store(true)
	testkit.Eventually(r.t, "the cut-over is decided", func() bool { return r.ended() || len(r.refusals) > 0 })
	if r.ended() {
		return r.err
	}
	return <-r.refusals
}

func (r *run) cutOver() {
	r.t.Helper()
	if err := r.confirm(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) fails(parts ...string) {
	r.t.Helper()
	testkit.Eventually(r.t, "the import stops", r.ended)
	wantError(r.t, r.err, parts...)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

// primariesOf returns the addresses that take a cluster's writes.
func primariesOf(t *testing.T, addr string) (addrs []string) {
	t.Helper()
	shards, _, err := parseShards(testkit.Dial(t, addr).Do("CLUSTER", "SLOTS"), addr)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range shards {
		addrs = append(addrs, s.addr)
	}
	return addrs
}

// contents describes every key of a cluster. An election makes it start again.
func contents(t *testing.T, addr string) (all map[string]string) {
	testkit.Eventually(t, "every key is read", func() bool {
		all = map[string]string{}
		return !slices.ContainsFunc(primariesOf(t, addr), func(addr string) bool { return !readKeys(t, addr, all) })
	})
	return all
}

func readKeys(t *testing.T, addr string, into map[string]string) bool {
	c := testkit.Dial(t, addr)
	defer c.Close()
	keys := c.Do("KEYS", "*")
	for _, key := range keys.Strings() {
		c.Send("EVAL", describeKey, "1", key)
	}
	_ = c.TryFlush() // the replies fail too
	for _, key := range keys.Strings() {
		reply, err := c.TryReceive()
		if err != nil || reply.IsError() {
			t.Logf("%q on %s: %s, %v", key, addr, reply, err)
			return false
		}
		into[key] += reply.String() // so one that is there twice differs
	}
	return !keys.IsError()
}

const describeKey = `local k, call = KEYS[1], redis.call
local kind, v = call('TYPE', k).ok, {}
if kind == 'string' then v = k:find('hll') and call('PFCOUNT', k) or call('GET', k)
elseif kind == 'list' then v = call('LRANGE', k, 0, -1)
elseif kind == 'zset' then v = call('ZRANGE', k, 0, -1, 'WITHSCORES')
elseif kind == 'set' then v = call('SMEMBERS', k) table.sort(v)
elseif kind == 'hash' then
	v = call('HKEYS', k) table.sort(v)
	for i, f in ipairs(v) do v[i] = {f, call('HGET', k, f), k:find('timed') and call('HPEXPIRETIME', k, 'FIELDS', 1, f)} end
elseif kind == 'stream' then
	v = {call('XRANGE', k, '-', '+')}
	for _, g in ipairs(call('XINFO', 'GROUPS', k)) do table.insert(v, {g[2], g[8], call('XPENDING', k, g[2])}) end
end
return {kind, call('PEXPIRETIME', k), v}`

func wantSame(t *testing.T, source, target string) {
	t.Helper()
	want, got := contents(t, source), contents(t, target)
	if len(want) == 0 || len(want) != len(got) {
		t.Errorf("the source has %d keys, and Sorrel %d", len(want), len(got))
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if got[key] != want[key] {
			t.Fatalf("%q is\n%.500s, not\n%.500s", key, got[key], want[key])
		}
	}
}
