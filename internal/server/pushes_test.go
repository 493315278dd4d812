package server_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func dialRESP3(t *testing.T, addr string) *testkit.Client {
	c := testkit.Dial(t, addr)
	c.Do("HELLO", "3")
	return c
}

func expectNext(t *testing.T, c *testkit.Client, frames ...string) {
	t.Helper()
	c.Flush()
	for _, want := range frames {
		if got := c.Receive().String(); got != want {
			t.Fatalf("got %.200s, want %.200s", got, want)
		}
	}
}

// Messages are copied, shared, sent from off the loop and sent by a courier, by their size and their transaction.
func TestEachPublishersOrderIsKept(t *testing.T) {
	const publishers, each = 3, 120
	padding := []string{"", "", "", strings.Repeat("x", 15_000), strings.Repeat("x", 17_000), "", strings.Repeat("x", 270_000)}
	eachDriver(t, func(t *testing.T, addr string) {
		var running sync.WaitGroup
		defer running.Wait()
		for i := range 10 {
			c := testkit.Dial(t, addr)
			c.Do("HELLO", strconv.Itoa(2+i%2))
			c.Do([]string{"SUBSCRIBE", "PSUBSCRIBE"}[i/2%2], "news")
			running.Go(func() {
				var next [publishers]int
				for range publishers * each {
					m, err := c.TryReceive()
					if err != nil || m.Type != "*>"[i%2] {
						t.Errorf("got %.80v, %v", m, err)
						return
					}
					payload := m.Items[len(m.Items)-1].Text
					from := payload[0] - '0'
					if n := next[from]; payload != fmt.Sprint(from, n, padding[n%len(padding)]) {
						t.Errorf("got %.20q as message %d", payload, n)
						return
					}
					next[from]++
				}
			})
		}
		for from := range publishers {
			c := testkit.Dial(t, addr)
			for n := range each {
				publish := []string{"PUBLISH", "news", fmt.Sprint(from, n, padding[n%len(padding)])}
				if n%2 == 0 {
					c.Send(publish...)
					continue
				}
				c.Send("MULTI")
				c.Send(publish...)
				c.Send("EXEC")
			}
			running.Go(func() { _ = c.TryFlush() }) // the subscribers would notice a failure
		}
	})
}

// In RESP2 a message that came late would be taken for the next reply.
func TestNoMessageFollowsTheEndOfItsSubscription(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c, publisher := testkit.Dial(t, addr), testkit.Dial(t, addr)
		var stop atomic.Bool
		var flooding sync.WaitGroup
		defer flooding.Wait()
		defer stop.Store(true)
		flooding.Go(func() {
			for err := error(nil); err == nil && !stop.Load(); _, err = publisher.TryDo("CLIENT", "REPLY", "ON") {
				publisher.Send("CLIENT", "REPLY", "OFF")
				for range 200 {
					publisher.Send("PUBLISH", "news", "m")
				}
			}
		})
		for i := range 200 {
			c.Do("SUBSCRIBE", "news")
			for m := c.Do([]string{"UNSUBSCRIBE", "RESET"}[i%2]); len(m.Items) > 0 && m.Items[0].Text == "message"; {
				m = c.Receive()
			}
			c.Send("PING")
			expectNext(t, c, "+PONG")
		}
	})
}

func TestABlockedClientStillGetsMessages(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c, other := dialRESP3(t, addr), testkit.Dial(t, addr)
		c.Do("SUBSCRIBE", "news")
		c.Write(request("BLPOP", "list", "0"))
		testkit.Eventually(t, "it blocks", func() bool { return infoField(other, "blocked_clients") == 1 })
		other.Do("PUBLISH", "news", "m")
		expectNext(t, c, `>["message" "news" "m"]`)
		other.Do("RPUSH", "list", "a")
		expectNext(t, c, `["list" "a"]`)
	})
}

func TestEventsThatACourierDeliversKeepTheirOrder(t *testing.T) {
	const each = 50
	eachDriver(t, func(t *testing.T, addr string) {
		c := dialRESP3(t, addr)
		c.Do("PSUBSCRIBE", "*["+strings.Repeat("#", 10_000)+"]") // too costly to match under a lock
		c.Do("SUBSCRIBE", "__keyspace@0__:k")
		var writing sync.WaitGroup
		for range 2 {
			writer := testkit.Dial(t, addr)
			writing.Go(func() {
				for range each {
					// Under one key's lock, the two writers take turns to create it and to delete it.
					writer.Send("SET", "k", "v", "NX")
					writer.Send("DEL", "k")
				}
				for _, err := writer.TryDo("ECHO", "done"); err == nil; {
					if reply, err := writer.TryReceive(); err != nil || reply.Text == "done" {
						return
					}
				}
			})
		}
		writing.Wait()
		events := 0
		for m := c.Do("PING"); m.Type == '>'; m, events = c.Receive(), events+1 {
			if want := []string{"set", "del"}[events%2]; m.Items[2].Text != want {
				t.Fatalf("event %d is %v", events, m)
			}
		}
		if events < 2*each {
			t.Errorf("only %d events had come when the writers were done", events)
		}
		c.Send("SET", "k", "v")
		c.Send("PING")
		expectNext(t, c, "+OK", `>["message" "__keyspace@0__:k" "set"]`, "+PONG")
	}, "--notify-keyspace-events", "KA")
}

func TestAnEventWithManySubkeysOfALongKeyArrivesWhole(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c, hset := dialRESP3(t, addr), []string{"HSET", strings.Repeat("k", 2000)}
		c.Do("PSUBSCRIBE", "__subkeyspaceitem*")
		for i := range 100 {
			hset = append(hset, strconv.Itoa(i), "v")
		}
		c.Send(hset...)
		c.Send("PING")
		expectNext(t, c, ":100")
		for i := range 100 {
			if channel := c.Receive().Items[2].Text; !strings.HasSuffix(channel, fmt.Sprint("k\n", i)) {
				t.Fatalf("message %d is on ...%q", i, channel[len(channel)-8:])
			}
		}
		expectNext(t, c, "+PONG")
	}, "--notify-keyspace-events", "Ih")
}

func TestAClientOverItsOutputLimitIsDroppedAlone(t *testing.T) {
	payload := strings.Repeat("x", 100_000)
	for name, limit := range map[string]string{"hard": "pubsub 1mb 0 0", "soft": "pubsub 0 1mb 0"} {
		t.Run(name, func(t *testing.T) {
			eachDriver(t, func(t *testing.T, addr string) {
				t.Parallel()
				slow, quick, publisher := testkit.Dial(t, addr), testkit.Dial(t, addr), testkit.Dial(t, addr)
				publisher.Do("CONFIG", "SET", "client-output-buffer-limit", limit)
				slow.Do("SUBSCRIBE", "news")
				quick.Do("SUBSCRIBE", "news")
				for range 150 { // more than the sockets hold
					publisher.Do("PUBLISH", "news", payload)
					quick.Receive()
				}
				testkit.Eventually(t, "it is dropped", func() bool { return infoField(publisher, "pubsub_clients") == 1 })
				if n := infoField(publisher, "client_output_buffer_limit_disconnections"); n != 1 {
					t.Errorf("%d were dropped", n)
				}
				publisher.Do("PUBLISH", "news", "m")
				expectNext(t, quick, `["message" "news" "m"]`)
			})
		})
	}
}

func TestANormalClientsOutputLimitCountsReplies(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SETRANGE", "k", "200000", "x")
		c.Write(request("GET", "k"))
		if got := rest(t, c); got != "" {
			t.Errorf("got %.40q", got)
		}
	}, "--client-output-buffer-limit", "normal", "100000", "0", "0")
}

func TestListenersAreCountedUntilTheyLeave(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c, monitor, operator := dialRESP3(t, addr), testkit.Dial(t, addr), testkit.Dial(t, addr)
		many := []string{"SUBSCRIBE"}
		for i := range 1000 {
			many = append(many, strconv.Itoa(i))
		}
		c.Send(many...)
		c.Send("PSUBSCRIBE", "a*", "b*")
		c.Send("SSUBSCRIBE", "s")
		for m := c.Do("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", "p"); m.Type == '>'; {
			m = c.Receive()
		}
		monitor.Do("MONITOR")
		list := operator.Do("CLIENT", "LIST").Text
		for _, want := range []string{"flags=PtB db=0 sub=1000 psub=2 ssub=1 ", " redir=0 ", "flags=O "} {
			if !strings.Contains(list, want) {
				t.Errorf("no %q in\n%s", want, list)
			}
		}
		counts := map[string]int{
			"pubsub_clients": 1, "pubsub_channels": 1000, "pubsub_patterns": 2, "pubsubshard_channels": 1,
			"tracking_clients": 1, "tracking_total_prefixes": 1,
		}
		for field, want := range counts {
			if got := infoField(operator, field); got != want {
				t.Errorf("%s is %d, want %d", field, got, want)
			}
		}
		operator.Send("CLIENT", "KILL", "TYPE", "pubsub")
		expectNext(t, operator, ":1")
		for field := range counts {
			testkit.Eventually(t, field+" is 0", func() bool { return infoField(operator, field) == 0 })
		}
	})
}
