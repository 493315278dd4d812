package server_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// startNearlyFull starts a server that can bear 60 MB more.
func startNearlyFull(t *testing.T) (addr string) {
	srv := servertest.New(t, "auto", server.Options{})
	srv.Engine().SetLimit(engine.Limit{Bytes: 1 << 30, FatalBytes: 1 << 30})
	srv.Engine().HoldInput(1<<30 - 60<<20)
	return servertest.Serve(t, srv)
}

func TestAScriptTakesOnlyWhatAFullServerHasLeft(t *testing.T) {
	c := testkit.Dial(t, startNearlyFull(t))
	const prelude = "local s, t = ('x'):rep(1e6), {} redis.call('set', 'k', s) "
	for source, want := range map[string]string{
		"return #s:rep(30)":                                             "exceeded its memory limit",
		"for i = 1, 30 do t[i] = s .. i end":                            "exceeded its memory limit",
		"for i = 1, 12 do t[i] = s end return t":                        "reply is too large",
		"for i = 1, 12 do t[i] = 'k' end redis.call('mget', unpack(t))": "the reply would take more memory",
		"for i = 1, 12 do redis.call('del', s) end":                     "more changes than can be committed",
		"for i = 1, 30 do t[1] = s .. i end return #s":                  ":1000000",
	} {
		if got := c.Do("EVAL", prelude+source, "0").String(); !strings.Contains(got, want) {
			t.Errorf("%s gave %.200s, without %s", source, got, want)
		}
	}
}

func TestARequestHasOnlyAsManyArgumentsAsThereIsMemoryFor(t *testing.T) {
	c := testkit.Dial(t, startNearlyFull(t))
	for range 3 {
		ask(t, c, "EXISTS"+strings.Repeat(" k", 30_000), ":0")
	}
	if r, err := c.TryDo(strings.Fields("EXISTS" + strings.Repeat(" k", 300_000))...); err == nil {
		t.Errorf("a request that did not fit got %s", r)
	}
}

func TestWhatAClientRegistersCountsAsItsMemory(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{}, "--maxmemory-clients", "1mb")
	name := strings.Repeat("n", 10<<10)
	for add, undo := range map[string]string{
		"WATCH": "UNWATCH", "SUBSCRIBE": "RESET", "PSUBSCRIBE": "RESET", "CLIENT TRACKING ON BCAST PREFIX": "CLIENT TRACKING OFF",
	} {
		c := testkit.Dial(t, addr)
		for i := range 150 {
			c.Do(append(strings.Fields(add), strconv.Itoa(i)+name)...)
			c.Do(strings.Fields(undo)...)
		}
		for i := range 150 {
			if _, err := c.TryDo(append(strings.Fields(add), strconv.Itoa(i)+name)...); err != nil {
				break
			}
		}
		testkit.Eventually(t, add+" has closed its client", func() bool {
			_, err := c.TryDo("PING")
			return err != nil
		})
	}
}

func TestTrackedNamesAreBounded(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{}, "--tracking-table-max-keys", "5000")
	c, admin := testkit.Dial(t, addr), testkit.Dial(t, addr)
	ask(t, c, "CLIENT TRACKING ON", "+OK")
	onKeys(c, "GET", strings.Repeat("n", 1<<20), 30)
	if keys := infoField(admin, "tracking_total_keys"); keys != 15 {
		t.Errorf("%d names of 1 MB are tracked", keys)
	}
}

func TestAnInvalidationByEvictionComesBeforeTheNextReply(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{}, "--maxmemory-policy", "volatile-random", "--hz", "1")
	c := testkit.Dial(t, addr)
	c.Do("HELLO", "3")
	ask(t, c, "CLIENT TRACKING ON", "+OK")
	ask(t, c, "SET k v EX 1000", "+OK")
	ask(t, c, "GET k", "v")
	ask(t, c, "CONFIG SET maxmemory "+strconv.Itoa(infoField(c, "used_memory")+40<<20), "+OK")
	c.Write("SETRANGE big 60000000 v\r\nSTRLEN big\r\n")
	if got := c.Receive().String() + c.Receive().String(); !strings.Contains(got, "invalidate") {
		t.Errorf("got %s", got)
	}
}

func TestABlockedCommandReachesTheSlowLogWhenItEnds(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{}, "--slowlog-log-slower-than", "0")
	c, admin := testkit.Dial(t, addr), testkit.Dial(t, addr)
	id := strconv.FormatInt(c.Do("CLIENT", "ID").Int(), 10)
	c.Write("BLPOP l 0\r\n")
	testkit.Eventually(t, "it is blocked", func() bool { return infoField(admin, "blocked_clients") == 1 })
	if log := admin.Do("SLOWLOG", "GET", "-1").String(); strings.Contains(log, "BLPOP") {
		t.Errorf("it is logged already: %s", log)
	}
	admin.Do("CLIENT", "UNBLOCK", id, "ERROR")
	c.Receive()
	ask(t, admin, "INFO commandstats", "failed_calls=1")
	ask(t, admin, "SLOWLOG GET -1", "BLPOP")
}

func TestAScriptThatOnlyReadsHoldsBoundedEvents(t *testing.T) {
	addr := startNearlyFull(t)
	c, monitor := testkit.Dial(t, addr), testkit.Dial(t, addr)
	const reads = "local k = ('k'):rep(1e5) for i = 1, 200 do redis.call('get', k) end return 1"
	monitor.Do("MONITOR")
	if got := c.Do("EVAL", reads, "0"); got.String() != ":1" {
		t.Errorf("beside a monitor it gave %s", got)
	}
	c.Do("PING")
	lines := 0
	for ; !strings.HasSuffix(monitor.Receive().Text, `"PING"`); lines++ {
	}
	if lines < 10 || lines > 50 {
		t.Errorf("the monitor got %d lines of 100 KB", lines)
	}
	for _, setUp := range []string{"CLIENT TRACKING ON", "CONFIG SET notify-keyspace-events Em"} {
		c.Do("RESET")
		ask(t, c, setUp, "+OK")
		if got := c.Do("EVAL", reads, "0"); !strings.Contains(got.Text, "more events") {
			t.Errorf("after %s it gave %s", setUp, got)
		}
	}
}

func TestAWaitOnVeryManyKeysTakesOnceAndLeavesNoQueue(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{})
	addr := servertest.Serve(t, srv)
	waiter, c := testkit.Dial(t, addr), testkit.Dial(t, addr)
	request := []string{"BLPOP"}
	for i := range 2 * engine.ShortElements {
		request = append(request, "k"+strconv.Itoa(i))
	}
	waiter.Send(append(request, "0")...)
	waiter.Flush()
	awaited := func(want int64) func() bool {
		return func() bool { all, _ := srv.Engine().AwaitedKeys(); return all == want }
	}
	testkit.Eventually(t, "every key is waited for", awaited(2*engine.ShortElements))
	ask(t, c, "RPUSH k7 a", ":1")
	ask(t, c, "RPUSH k8000 b", ":1")
	if got := waiter.Receive().String(); !strings.Contains(got, "k7") {
		t.Errorf("the waiter got %s", got)
	}
	testkit.Eventually(t, "no key is waited for", awaited(0))
	ask(t, c, "EXISTS k7 k8000", ":1")
}
