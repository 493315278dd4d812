package server_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var fullCrowd = flag.Bool("crowd", false, "test with 9,000 idle clients (two descriptors each), 100 that do not read, and a pipeline of a million")

func startWithClock(t *testing.T) (addr string, seconds *atomic.Int64) {
	seconds = new(atomic.Int64)
	now := func() time.Time { return time.Unix(1e9+seconds.Load(), 0) }
	return servertest.Start(t, "auto", server.Options{Now: now}, "--hz", "500"), seconds
}

func TestAPauseHoldsWritesUntilItEnds(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		admin, inMulti := testkit.Dial(t, addr), testkit.Dial(t, addr)
		digest := admin.Do("SCRIPT", "LOAD", "return redis.call('incr', 's')").Text
		inMulti.Do("MULTI")
		inMulti.Do("EVALSHA", admin.Do("SCRIPT", "LOAD", "return redis.call('incr', 'n')").Text, "0")
		ask(t, admin, "CLIENT PAUSE 1000000 WRITE", "+OK")
		ask(t, admin, "CLIENT PAUSE 0 WRITE", "+OK")
		writer, publisher, quitter := testkit.Dial(t, addr), testkit.Dial(t, addr), testkit.Dial(t, addr)
		ask(t, admin, "EVAL_RO return(1) 0", ":1")
		admin.Write("MULTI\r\n" + request("EVAL", "#!lua flags=no-writes\nreturn 1", "0") + "EXEC\r\n")
		expectNext(t, admin, "+OK", "+QUEUED", "[:1]")
		scripter := testkit.Dial(t, addr)
		scripter.Write(request("EVALSHA", digest, "0"))
		writer.Write("GET k\r\nSET k v\r\nGET k\r\n")
		publisher.Write("PUBLISH c m\r\n")
		quitter.Write("INCR n\r\n")
		inMulti.Write("EXEC\r\n")
		expectNext(t, writer, "$nil")
		testkit.Eventually(t, "they wait", func() bool { return infoField(admin, "blocked_clients") == 5 })
		quitter.Close()
		testkit.Eventually(t, "one leaves", func() bool { return infoField(admin, "connected_clients") == 5 })
		ask(t, admin, "DBSIZE", ":0")
		ask(t, admin, "CLIENT UNPAUSE", "+OK")
		expectNext(t, writer, "+OK", `"v"`)
		expectNext(t, publisher, ":0")
		expectNext(t, scripter, ":1")
		expectNext(t, inMulti, "[:1]")

		// The server must be able to close with a client waiting.
		admin.Write("CLIENT PAUSE 1000000\r\nPING\r\n")
		expectNext(t, admin, "+OK")
	})
}

func TestNothingExpiresDuringAPause(t *testing.T) {
	addr, seconds := startWithClock(t)
	c := testkit.Dial(t, addr)
	ask(t, c, "SET k v EX 1", "+OK")
	ask(t, c, "CLIENT PAUSE 1000000 WRITE", "+OK")
	seconds.Add(2)
	ask(t, c, "GET k", "$nil")
	c.Write("MULTI\r\nGET k\r\nEXEC\r\n")
	expectNext(t, c, "+OK", "+QUEUED", "[$nil]")
	time.Sleep(20 * time.Millisecond) // some turns of the janitor
	ask(t, c, "DBSIZE", ":1")
	ask(t, c, "CLIENT UNPAUSE", "+OK")
	testkit.Eventually(t, "it expires", func() bool { return infoField(c, "expired_keys") == 1 })
}

func TestNoTouchLeavesIdleTimes(t *testing.T) {
	addr, seconds := startWithClock(t)
	c := testkit.Dial(t, addr)
	ask(t, c, "SET k v", "+OK")
	ask(t, c, "CLIENT NO-TOUCH on", "+OK")
	seconds.Add(7)
	ask(t, c, "GET k", "v")
	c.Write("MULTI\r\nTOUCH other\r\nGET k\r\nEXEC\r\n")
	expectNext(t, c, "+OK", "+QUEUED", "+QUEUED", `[:0 "v"]`)
	ask(t, c, "OBJECT IDLETIME k", ":7")
	ask(t, c, "CLIENT INFO", "flags=T")
	ask(t, c, "TOUCH k", ":1")
	ask(t, c, "OBJECT IDLETIME k", ":0")
}

func TestOneReplyIsBounded(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}, "--maxmemory-clients", "8mb"))
	value := strings.Repeat("x", 1<<20)
	c.Do("SET", "k1", value)
	c.Do("HSET", "h", "f", value)
	c.Do("RPUSH", "l", "1")
	const refusal = "more memory than maxmemory-clients"
	ask(t, c, "MGET"+strings.Repeat(" k1", 100000), refusal)
	ask(t, c, "HMGET h"+strings.Repeat(" f", 1000), refusal)
	ask(t, c, "SORT l"+strings.Repeat(" GET k*", 1000), refusal)
	ask(t, c, "EVAL return(redis.call('mget'"+strings.Repeat(",'k1'", 100)+")) 0", refusal)
	c.Write("MULTI\r\nMGET" + strings.Repeat(" k1", 1000) + "\r\nINCR n\r\nEXEC\r\n")
	expectNext(t, c, "+OK", "+QUEUED", "+QUEUED")
	if got := c.Receive().Items; !strings.Contains(got[0].Text, refusal) || got[1].Int() != 1 {
		t.Errorf("EXEC gave %.100v", got)
	}
	if got := c.Do("MGET", "k1", "k1", "k1").Strings(); !slices.Equal(got, []string{value, value, value}) {
		t.Errorf("a reply that fits is %.100v", got)
	}
}

func TestTheLargestClientIsEvictedUnlessExempt(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		admin := testkit.Dial(t, addr)
		queue := func(c *testkit.Client, kilobytes int) *testkit.Client {
			c.Do("MULTI")
			for range kilobytes / 10 {
				c.Do("SET", "k", strings.Repeat("x", 10<<10))
			}
			return c
		}
		exempt := testkit.Dial(t, addr)
		exempt.Do("CLIENT", "NO-EVICT", "on")
		queue(exempt, 600)
		large, small := queue(testkit.Dial(t, addr), 400), queue(testkit.Dial(t, addr), 100)
		ask(t, admin, "CONFIG SET maxmemory-clients 900kb", "+OK")
		rest(t, large)
		ask(t, small, "EXEC", "[+OK")
		ask(t, exempt, "EXEC", "[+OK")
		ask(t, admin, "INFO stats", `evicted_clients:1\r`)
	})
}

func TestACrowdOfBadClientsLeavesMemoryBounded(t *testing.T) {
	const limit = 32 << 20
	bad, idle, pipeline := 20, 100, 20000
	if *fullCrowd {
		bad, idle, pipeline = 100, 9000, 1000000
	}
	eachDriver(t, func(t *testing.T, addr string) {
		normal := testkit.Dial(t, addr)
		normal.Do("SET", "big", strings.Repeat("x", 4<<20))
		for range idle {
			testkit.Dial(t, addr)
		}
		var slow []*testkit.Client
		for range bad {
			testkit.Dial(t, addr).Write(strings.Repeat("GET big\r\n", 1000))
			slow = append(slow, testkit.Dial(t, addr))
		}
		for _, b := range "*2\r\n$4\r\nECHO\r\n$500000000\r\nab" {
			for _, c := range slow {
				c.Write(string(b))
			}
			ask(t, normal, "PING", "+PONG")
		}
		testkit.Eventually(t, "the deaf are evicted", func() bool {
			return infoField(normal, "evicted_clients") >= bad-limit/(4<<20) && infoField(normal, "mem_clients_normal") <= limit+bad*(32<<10)
		})
		if connected := infoField(normal, "connected_clients"); connected <= idle+bad {
			t.Errorf("only %d clients are left", connected)
		}
		// A million commands that wait would make this client the largest, and so the next to go.
		ask(t, normal, "CONFIG SET maxmemory-clients auto", "+OK")
		normal.Write(strings.Repeat("INCR n\r\n", pipeline))
		for i := range pipeline {
			if got := normal.Receive(); got.Int() != int64(i+1) {
				t.Fatalf("reply %d is %v", i, got)
			}
		}
	}, "--maxmemory-clients", "32mb", "--maxclients", "11000")
}

func TestAKillDoesNotWaitForTheBacklog(t *testing.T) {
	backlog := strings.Repeat("BITOP NOT d k\r\n", 500_000) + "SET done 1\r\n" // many seconds of work
	eachDriver(t, func(t *testing.T, addr string) {
		c, victim := testkit.Dial(t, addr), testkit.Dial(t, addr)
		c.Do("SETRANGE", "k", "900000", "x")
		id := victim.Do("CLIENT", "ID").Text
		victim.Write("CLIENT REPLY OFF\r\nBLPOP go 0\r\n" + backlog)
		arrived := fmt.Sprintf(" qbuf=%d ", len(backlog))
		testkit.Eventually(t, "the backlog is there", func() bool { return strings.Contains(c.Do("CLIENT", "LIST").Text, arrived) })
		c.Do("LPUSH", "go", "now")
		testkit.Eventually(t, "the backlog runs", func() bool { return c.Do("EXISTS", "d").Int() == 1 })
		ask(t, c, "CLIENT KILL ID "+id, ":1")
		rest(t, victim)
		ask(t, c, "EXISTS done", ":0")
	})
}
