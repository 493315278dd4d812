package pubsub_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

// modelClient is a subscriber beside a plain account of what it should have.
type modelClient struct {
	pubsub.Subscriber
	queue push.Queue
	resp3 bool
	has   map[pubsub.Kind]map[string]bool
	owed  []string
}

func (c *modelClient) owe(parts ...string) {
	w := resp.Writer{RESP3: c.resp3}
	w.Push(len(parts))
	for _, part := range parts {
		w.BulkString(part)
	}
	c.owed = append(c.owed, string(w.Buf))
}

// expect notes a message, and returns how many times the client is to get it.
func (c *modelClient) expect(kind pubsub.Kind, channel, payload string) int {
	before := len(c.owed)
	if c.has[kind][channel] {
		c.owe(map[pubsub.Kind]string{pubsub.Channel: "message", pubsub.Shard: "smessage"}[kind], channel, payload)
	}
	for pattern := range c.has[pubsub.Pattern] {
		if kind == pubsub.Channel && glob.Match([]byte(pattern), []byte(channel)) {
			c.owe("pmessage", pattern, channel, payload)
		}
	}
	return len(c.owed) - before
}

func TestRandomUseAgreesWithAModel(t *testing.T) {
	// No two patterns match one channel, so the order of a client's messages is fixed.
	names := map[pubsub.Kind][]string{pubsub.Channel: {"a", "b", "c", ""}, pubsub.Shard: {"a", "b"}, pubsub.Pattern: {"a*", "?b"}}
	random := rand.New(rand.NewPCG(1, 2))
	var (
		broker  pubsub.Broker
		burst   pubsub.Burst
		pool    push.Pool
		clients [8]modelClient
	)
	for i := range clients {
		c := &clients[i]
		c.resp3, c.has = i%3 == 0, map[pubsub.Kind]map[string]bool{pubsub.Channel: {}, pubsub.Shard: {}, pubsub.Pattern: {}}
		c.queue.Open(&pool, func() {})
		c.queue.SetRESP3(c.resp3)
		c.Open(&broker, &c.queue)
	}
	for step := range 5000 {
		kind, c := pubsub.Kind(random.IntN(3)), &clients[random.IntN(len(clients))]
		name := names[kind][random.IntN(len(names[kind]))]
		switch action := random.IntN(4); {
		case action == 0:
			c.Subscribe(kind, name) // a burst under way must not reach it
			c.has[kind][name] = true
		case action == 1 || kind == pubsub.Pattern:
			burst.Flush()
			c.Unsubscribe(kind, name)
			delete(c.has[kind], name)
		default:
			for range random.IntN(4) {
				payload, want := fmt.Sprint(step, strings.Repeat("x", []int{0, 0, 0, 6000, 20_000}[random.IntN(5)])), 0
				for i := range clients {
					want += clients[i].expect(kind, name, payload)
				}
				got, _ := burst.Add(kind, []byte(name), []byte(payload), 0, 1<<20)
				if got == 0 {
					if d := broker.Prepare(kind, []byte(name), []byte(payload)); d != nil {
						got = d.Receivers
						burst.Start(d, []byte(name), 0)
					}
				}
				if got != want {
					t.Fatalf("step %d: %d receivers, want %d", step, got, want)
				}
			}
		}
		if step%10 == 0 {
			burst.Flush()
			var got []byte
			c.queue.Take(func(bytes []byte, _ bool) { got = append(got, bytes...) })
			if want := strings.Join(c.owed, ""); string(got) != want {
				t.Fatalf("step %d: got %.200q, want %.200q", step, got, want)
			}
			c.owed = nil
		}
	}
	for i := range clients {
		clients[i].Close()
	}
	if left := slices.Collect(broker.Names(pubsub.Channel)); len(left) > 0 || broker.Subscribers() != 0 || broker.MatchWork(pubsub.Channel, []byte("a")) != 0 {
		t.Errorf("%d subscribers and the channels %q are left", broker.Subscribers(), left)
	}
}
