package server_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// onKeys runs a command on the keys from prefix0 up, and returns how many replies were not errors, nulls or zeros.
func onKeys(c *testkit.Client, command, prefix string, count int, rest ...string) (good int) {
	for i := range count {
		c.Send(append([]string{command, prefix + strconv.Itoa(i)}, rest...)...)
	}
	c.Flush()
	for range count {
		if r := c.Receive(); !r.IsError() && r.String() != ":0" {
			good++
		}
	}
	return good
}

func TestEachPolicyEvictsWhatItShouldFirst(t *testing.T) {
	const keys = 1500
	value := strings.Repeat("v", 8000)
	for policy, favour := range map[string][]string{
		"allkeys-lru": {"GET"}, "volatile-lru": {"GET"}, "allkeys-lfu": {"GET"}, "volatile-lfu": {"GET"},
		"allkeys-lrm": {"SETRANGE", "0", "w"}, "volatile-lrm": {"SETRANGE", "0", "w"}, "volatile-ttl": {"EXPIRE", "9000"},
	} {
		t.Run(policy, func(t *testing.T) {
			var seconds atomic.Int64
			srv := servertest.New(t, "auto", server.Options{Now: func() time.Time { return time.Unix(1_800_000_000+seconds.Load(), 0) }},
				"--maxmemory-policy", policy)
			c := testkit.Dial(t, servertest.Serve(t, srv))
			onKeys(c, "SET", "dear", keys, value, "EX", "1000")
			ask(t, c, "SELECT 1", "+OK")
			onKeys(c, "SET", "cheap", keys, value, "EX", "1000")
			ask(t, c, "SELECT 0", "+OK")
			seconds.Add(5)
			onKeys(c, favour[0], "dear", keys, favour[1:]...)

			ask(t, c, fmt.Sprint("CONFIG SET maxmemory ", infoField(c, "used_memory")), "+OK")
			for infoField(c, "evicted_keys") < keys/4 {
				ask(t, c, fmt.Sprint("CONFIG SET maxmemory ", infoField(c, "used_memory")-1<<20), "+OK")
			}
			ask(t, c, "CONFIG SET maxmemory 0", "+OK")
			evicted := infoField(c, "evicted_keys")
			if lost := keys - onKeys(c, "EXISTS", "dear", keys); evicted < keys && lost > evicted/20 {
				t.Errorf("%d of %d evictions were of the favoured keys", lost, evicted)
			}
		})
	}
}

func TestVolatilePoliciesSpareKeysWithoutExpiry(t *testing.T) {
	for _, order := range []string{"lru", "lfu", "lrm", "ttl", "random"} {
		c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}, "--maxmemory-policy", "volatile-"+order))
		onKeys(c, "SET", "kept", 5000, "v")
		onKeys(c, "SET", "volatile", 50, "v", "EX", "1000")
		ask(t, c, "CONFIG SET maxmemory 1", "+OK")
		testkit.Eventually(t, "the volatile keys are gone", func() bool { return c.Do("DBSIZE").Int() <= 5000 })
		ask(t, c, "SET a b", "-OOM")
		if kept := onKeys(c, "EXISTS", "kept", 5000); kept != 5000 {
			t.Errorf("volatile-%s left %d keys", order, kept)
		}
	}
}

func TestWritersOnAllLoopsStayWithinTheLimit(t *testing.T) {
	const limit = 64 << 20
	srv := servertest.New(t, "auto", server.Options{}, "--maxmemory", strconv.Itoa(limit), "--maxmemory-policy", "allkeys-random")
	addr := servertest.Serve(t, srv)
	for _, size := range []int{2000, 30_000, 7000} {
		var writers sync.WaitGroup
		for w := range 4 {
			c, value := testkit.Dial(t, addr), strings.Repeat("v", size)
			writers.Go(func() {
				for batch := range limit / 4 / size / 50 {
					if good := onKeys(c, "SET", fmt.Sprint(size, w, batch, ":"), 50, value); good != 50 {
						t.Errorf("%d writes were refused", 50-good)
					}
					if m := srv.Engine().Memory(); m.Used > limit+limit/32 || m.Active+m.Retained > 2*limit {
						t.Errorf("with values of %d bytes: %+v", size, m)
						return
					}
				}
			})
		}
		writers.Wait()
	}
}

func TestAFullServerTakesWritesAgainAfterAFlush(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}, "--maxmemory", "64mb"))
	if good := onKeys(c, "SETRANGE", "k", 1000, "100000", "v"); good == 0 || good > 700 {
		t.Fatalf("%d values of 100 KB were taken", good)
	}
	ask(t, c, "FLUSHALL ASYNC", "+OK")
	ask(t, c, "SET a b", "+OK")
}

func TestNoOneWriteTakesTheProcessPastWhatItMayHold(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{})
	srv.Engine().SetLimit(engine.Limit{Bytes: 100 << 20, FatalBytes: 120 << 20})
	c := testkit.Dial(t, servertest.Serve(t, srv))
	ask(t, c, "SETRANGE a 200000000 v", "-OOM")
	ask(t, c, "SETBIT a 4000000000 1", "-OOM")
	ask(t, c, "SETRANGE a 69999999 v", ":70000000")
	ask(t, c, "COPY a b", "-OOM")
	ask(t, c, "BITOP NOT b a", "-OOM")
	ask(t, c, "EVAL return(redis.pcall('COPY','a','b')) 0", "-OOM")
	ask(t, c, "MULTI", "+OK")
	ask(t, c, "COPY a c", "+QUEUED")
	if got := c.Do("EXEC").String(); !strings.Contains(got, "OOM") {
		t.Errorf("a transaction that did not fit got %s", got)
	}
	if r, err := c.TryDo("SET", "b", strings.Repeat("v", 64<<20)); err == nil {
		t.Errorf("a request that did not fit got %s", r)
	}
	testkit.Eventually(t, "the request is off the account", func() bool { return srv.Engine().HeldInput() == 0 })
}

// crampedServer has a sorted set "big", and no room for a copy of it.
func crampedServer(t *testing.T) (c *testkit.Client, addr string) {
	srv := servertest.New(t, "auto", server.Options{})
	addr = servertest.Serve(t, srv)
	c = testkit.Dial(t, addr)
	if reply := c.Do("EVAL", "for i = 1, 600 do redis.call('ZADD', 'big', i, i .. string.rep('m', 100000)) end", "0"); reply.IsError() {
		t.Fatal(reply)
	}
	limit := engine.Limit{Bytes: 1 << 30, FatalBytes: 1 << 30}
	srv.Engine().SetLimit(limit)
	limit.FatalBytes -= srv.Engine().Headroom() - 30<<20
	srv.Engine().SetLimit(limit)
	return c, addr
}

func TestALittleOfAKeyThatCannotBeCopiedIsStillStored(t *testing.T) {
	c, _ := crampedServer(t)
	ask(t, c, "ZADD few 1 m", ":1")
	for _, words := range []string{"'ZRANGESTORE','top','big',0,0", "'ZINTERSTORE','both',2,'few','big'"} {
		// Work that the script has done before does not count, and nor does the next command pay for this one.
		script := "redis.call('ZRANGE','big',0,9)redis.call(" + words + ")return(#redis.call('ZRANGE','big',0,9))"
		ask(t, c, "EVAL "+script+" 0", ":10")
	}
	ask(t, c, "EVAL return(redis.pcall('ZRANGESTORE','all','big',0,-1)) 0", "-OOM")
	ask(t, c, "MULTI", "+OK")
	ask(t, c, "EVAL return(1) 0", "+QUEUED")
	ask(t, c, "ZRANGESTORE top big 0 0", "+QUEUED")
	ask(t, c, "EXEC", "[:1 :1]")
}

func TestATransactionWritesNoMoreAfterACopyThatDidNotFit(t *testing.T) {
	c, addr := crampedServer(t)
	ask(t, c, "MULTI", "+OK")
	for _, request := range []string{"COPY big new", "DEL big", "EVAL return(redis.call('DEL','big')) 0", "ZCARD big"} {
		ask(t, c, request, "+QUEUED")
	}
	if got := c.Do("EXEC").String(); strings.Count(got, "OOM") != 3 || !strings.HasSuffix(got, ":600]") {
		t.Errorf("got %s", got)
	}
	ask(t, c, "MULTI", "+OK")
	ask(t, c, "EVAL return(redis.call('COPY','big','new')) 0", "+QUEUED")
	ask(t, c, "DEL big", "+QUEUED")
	c.Do("EXEC")
	// Redis refuses all of a transaction with such a script, when it is full.
	ask(t, c, "MULTI", "+OK")
	c.Do("EVAL", "#!lua\nreturn redis.call('COPY', 'big', 'new')", "0")
	ask(t, c, "DEL big", "+QUEUED")
	testkit.Dial(t, addr).Do("CONFIG", "SET", "maxmemory", "1")
	c.Do("EXEC")
	ask(t, c, "DEL big", ":1")
}

func TestAnEvictionIsToldOfAndWaitedFor(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		s.Settle(1)
		ask(s.T, s.admin, "SET k v", "+OK")
		watcher, _ := s.send("WATCH k")
		s.receive(watcher, "+OK")
		subscriber, _ := s.send("SUBSCRIBE __keyevent@0__:evicted")
		subscriber.Receive()

		s.send("CONFIG SET notify-keyspace-events Ee maxmemory-policy allkeys-lru maxmemory 1")
		testkit.Eventually(s.T, "the eviction is journalled", func() bool { return s.journal.frames.Load() == 2 })
		reader := s.held("EXISTS k")
		s.silent(subscriber)
		s.Settle(2)
		s.receive(reader, ":0")
		if got := subscriber.Receive().Strings(); got[2] != "k" {
			s.Errorf("the event was %q", got)
		}
		if watcher.Do("MULTI"); len(watcher.Do("PING").Text) == 0 || len(watcher.Do("EXEC").Items) > 0 {
			s.Error("the watch was not tripped")
		}
	})
}

func TestNothingIsEvictedDuringAPause(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}, "--maxmemory-policy", "allkeys-lru"))
	ask(t, c, "SET k v", "+OK")
	ask(t, c, "CLIENT PAUSE 100000 WRITE", "+OK")
	ask(t, c, "CONFIG SET maxmemory 1", "+OK")
	testkit.Eventually(t, "the janitor has looked", func() bool { return infoField(c, "current_eviction_exceeded_time") > 0 })
	if r := c.Do("EVAL_RO", "return redis.call('EXISTS', 'k')", "0"); r.Int() != 1 {
		t.Errorf("during the pause: %s", r)
	}
	ask(t, c, "CLIENT UNPAUSE", "+OK")
	testkit.Eventually(t, "the key is evicted", func() bool { return c.Do("DBSIZE").Int() == 0 })
}
