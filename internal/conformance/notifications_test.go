package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const everyEvent = "EASTIVmnoc"

// The keys that a command invalidates are compared too, since a change need not have an event.
func TestEventsAreRedisNotifications(t *testing.T) {
	redis, sorrel := startRedis(t), startSubject(t, "auto")
	theirs, ours := subscribeToEvents(t, redis, everyEvent), subscribeToEvents(t, sorrel, everyEvent)
	theirCache, ourCache := trackEveryKey(t, redis), trackEveryKey(t, sorrel)
	all, reported := declarationsOf(t, sorrel), map[string]bool{}
	// Commands go one at a time here, so there are fewer.
	for n := range uint64(max(*commandCount/episodeCommands/6, 1)) {
		g := newGenerator(*firstSeed+n, resp2, all)
		p := &pair{redis: dialEmptied(t, redis, resp2), subject: dialEmptied(t, sorrel, resp2)}
		invalidated(theirCache)
		invalidated(ourCache)
		for range episodeCommands {
			steps := g.next()
			// What a rule adds to observe the subject would be heard too.
			for i := range steps {
				steps[i].before, steps[i].after = nil, nil
			}
			if _, err := p.run(steps); err != nil {
				t.Fatal(err)
			}
			// SORT looks keys up in the order of a table, and Redis goes on looking after an error.
			sorts := has(steps, "sort") || has(steps, "sort_ro")
			want, got := inFixedOrder(messages(theirs), sorts), inFixedOrder(messages(ours), sorts)
			// Only Sorrel invalidates for SWAPDB.
			if theirs, ours := invalidated(theirCache), invalidated(ourCache); !has(steps, "swapdb") {
				want, got = append(want, theirs...), append(got, ours...)
			}
			if name := blamed(steps); !slices.Equal(want, got) && !reported[name] {
				reported[name] = true
				t.Errorf("seed %d: %.400v\n  Redis:  %.400s\n  Sorrel: %.400s", *firstSeed+n, commandsOf(steps), want, got)
			}
		}
		p.close()
	}
}

// blamed names the step that was generated, as far as that can be told from those that a rule adds.
func blamed(steps []step) string {
	i := slices.IndexFunc(steps, func(s step) bool { return !slices.Contains(s.command, scratchKey) })
	return steps[max(i, 0)].command.name()
}

func commandsOf(steps []step) (commands []words) {
	for _, s := range steps {
		commands = append(commands, s.command)
	}
	return commands
}

func subscribeToEvents(t *testing.T, addr, classes string) *testkit.Client {
	c := testkit.Dial(t, addr)
	expectReply(t, c, "CONFIG SET notify-keyspace-events "+classes, "+OK")
	c.Do("PSUBSCRIBE", "__*")
	return c
}

func has(steps []step, name string) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.command.name() == name })
}

func trackEveryKey(t *testing.T, addr string) *testkit.Client {
	c := dialEmptied(t, addr, resp3)
	expectReply(t, c, "CLIENT TRACKING ON BCAST", "+OK")
	return c
}

// invalidated returns the set of keys that a tracker has been told of since the last call.
func invalidated(tracker *testkit.Client) (keys []string) {
	for m := tracker.Do("PING"); m.Type == '>'; m = tracker.Receive() {
		if m.Items[1].Null {
			keys = append(keys, "invalidate all")
		}
		for _, key := range m.Items[1].Items {
			keys = append(keys, "invalidate "+key.String())
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

type message struct{ channel, payload string }

// messages returns what a subscriber has been sent since the last call.
func messages(subscriber *testkit.Client) (all []message) {
	for m := subscriber.Do("PING"); m.Items[0].Text == "pmessage"; m = subscriber.Receive() {
		all = append(all, message{m.Items[2].Text, m.Items[3].Text})
	}
	return all
}

func eventText(db, name, key string) string { return fmt.Sprintf("%s %s %q", name, db, key) }

// keyEvents is messages for a subscriber that hears only the keyevent channels.
func keyEvents(subscriber *testkit.Client) (events []string) {
	for _, m := range messages(subscriber) {
		db, name, _ := strings.Cut(strings.TrimPrefix(m.channel, "__keyevent@"), "__:")
		events = append(events, eventText(db, name, m.payload))
	}
	return events
}

// inFixedOrder sorts "expired" events, since each server sweeps when it likes, and may leave out misses.
func inFixedOrder(all []message, withoutMisses bool) []string {
	var ordered, unordered []string
	for _, m := range all {
		text := fmt.Sprintf("%q %q", strings.TrimPrefix(m.channel, "__keyevent"), m.payload)
		if strings.HasSuffix(m.channel, ":expired") {
			unordered = append(unordered, text)
		} else if !withoutMisses || !strings.HasSuffix(m.channel, ":keymiss") {
			ordered = append(ordered, text)
		}
	}
	slices.Sort(unordered)
	return append(ordered, unordered...)
}
