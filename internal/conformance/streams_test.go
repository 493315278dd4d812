package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// onStreams narrows declarations to what acts on streams, so that each gets a long history.
func onStreams(all declarations) declarations {
	all = maps.Clone(all)
	maps.DeleteFunc(all, func(name string, d *declaration) bool {
		return d.group != "stream" && name != "watch" && name != "copy"
	})
	return all
}

func TestGeneratedStreams(t *testing.T) {
	subjects := startSubjects(t)
	for _, d := range generate(t, startRedis(t), subjects, onStreams(declarationsOf(t, subjects[0])), *commandCount/2, nil) {
		t.Error(d.report)
	}
}

func isStream(rest []exchange) bool { return rest[0].command.name() == "xinfo" }

// firstStreamDifference compares streams with their replayed copies. Those have other blocks and, as on a replica of
// Redis, their own times for consumers. Every other number must be exact.
func firstStreamDifference(t *testing.T, p *pair, alsoFree ...string) *exchange {
	t.Helper()
	exchanges, err := p.readKeyspaces()
	if err != nil {
		t.Fatal(err)
	}
	free := append(alsoFree, "seen-time", "active-time", "radix-tree-keys", "radix-tree-nodes")
	for i, x := range exchanges {
		if isStream(exchanges[i:]) && !alikeInStream(x.want, x.got, func(name string, _, _ int64) bool { return slices.Contains(free, name) }) {
			return &x
		}
	}
	return nil
}

// runOnStreams runs a batch of stream commands as they are generated, with none of what rules add.
func runOnStreams(g *generator, client *testkit.Client, between func()) {
	for range batchCommands / 10 {
		var commands []words
		for range 10 {
			steps := g.single()
			if w := steps[len(steps)-1].command; w.name() != "unwatch" && !w.has("BLOCK") {
				commands = append(commands, w)
			}
		}
		pipeline(client, commands)
		between()
	}
}

// Here the clock runs through the generated IDs, so automatic ones follow it, and idempotency records lapse.
func TestReplayOfStreams(t *testing.T) {
	for n := range uint64(max(*commandCount/episodeCommands/3, 1)) {
		now, later, heard := clockAt(time.UnixMilli(firstStreamMs)), new(clock), new(recorder)
		source, replayed := heard.start(t, server.Options{Now: now.now}), servertest.New(t, "auto", server.Options{Now: later.now})
		client := testkit.Dial(t, source)
		client.Do("CONFIG", "SET", "stream-node-max-entries", "3")
		g := newGenerator(*firstSeed+n, resp2, onStreams(declarationsOf(t, source)))
		inspector := &pair{redis: testkit.Dial(t, source), subject: testkit.Dial(t, servertest.Serve(t, replayed))}
		for batch := range episodeCommands / batchCommands {
			runOnStreams(g, client, func() { now.millis.Store(max(g.streamMs(0), now.millis.Load()+int64(batch/12*5000))) })
			_, journal := heard.take()
			later.millis.Store(now.millis.Load() + int64(n%2*2-1)*86_400_000)
			replay(t, replayed, journal)
			later.millis.Store(now.millis.Load())
			if x := firstStreamDifference(t, inspector); x != nil {
				t.Fatalf("seed %d: the replica, shown as Sorrel, differs from its source: %v", *firstSeed+n, x)
			}
			claims, err := inspector.run([]step{{command: words{"SELECT", "0"}}, {command: strings.Fields("XREADGROUP GROUP g z CLAIM 0 STREAMS stream:1 >")}})
			if heard.take(); err != nil || !claims[1].agrees() {
				t.Fatalf("seed %d: the order of claims differs: %v, %v", *firstSeed+n, claims, err)
			}
		}
	}
}

func TestRedisTakesTheEffectsOfStreams(t *testing.T) {
	heard := new(recorder)
	source, redis := heard.start(t, server.Options{}), startRedis(t)
	all := onStreams(declarationsOf(t, source))
	delete(all, "xsetid") // it can make a group's count of entries read larger than XGROUP SETID accepts
	runs, g, client := episodeCommands/batchCommands, newGenerator(*firstSeed, resp2, all), testkit.Dial(t, source)
	for range runs {
		runOnStreams(g, client, func() {})
	}
	_, journal := heard.take()
	// Redis takes an ID with IDMP only from its primary or its log. That is how a duplicate is counted.
	journal = slices.DeleteFunc(journal, func(w words) bool { return w.name() == "xadd" && w[2] == "IDMP" })
	for i, reply := range pipeline(testkit.Dial(t, redis), journal) {
		if reply.IsError() {
			t.Fatalf("%v: %v", journal[i], reply)
		}
	}
	inspector := &pair{redis: testkit.Dial(t, redis), subject: client}
	if x := firstStreamDifference(t, inspector, "iids-duplicates", "iids-tracked", "pids-tracked"); x != nil {
		t.Error(x)
	}
}

func TestStreamsFollowTheClock(t *testing.T) {
	now := clockAt(time.UnixMilli(5000))
	addr := servertest.Start(t, "auto", server.Options{Now: now.now})
	s := &stage{t, addr, testkit.Dial(t, addr)}
	tracked := func(want int64) {
		t.Helper()
		if got := s.admin.Do("XINFO", "STREAM", "s").Field("iids-tracked").Int(); got != want {
			t.Errorf("%d idempotency IDs are tracked, want %d", got, want)
		}
	}
	s.expect("XADD s IDMP p i * a 1", `"5000-0"`)
	s.expect("XADD s * a 2", `"5000-1"`)
	s.expect("XGROUP CREATE s g 0", "+OK")
	s.expect("XREADGROUP GROUP g c COUNT 1 STREAMS s >", `[["s" [["5000-0" ["a" "1"]]]]]`)
	s.expect("XGROUP SETID s g $", "+OK")
	w := s.block("XREADGROUP GROUP g d BLOCK 0 CLAIM 99999 STREAMS s >")

	now.advance(99_999 * time.Millisecond)
	w.gets(`[["s" [["5000-0" ["a" "1"] :99999 :1]]]]`)
	s.expect("XADD s IDMP p i * a 3", `"5000-0"`)
	tracked(1)

	now.advance(time.Millisecond)
	tracked(0)
	s.expect("XPENDING s g - + 9", `[["5000-0" "d" :1 :2]]`)
	s.expect("XINFO CONSUMERS s g", `[["name" "c" "pending" :0 "idle" :100000 "inactive" :100000] ["name" "d" "pending" :1 "idle" :1 "inactive" :1]]`)
	s.expect("XADD s IDMP p i * a 3", `"105000-0"`)
	now.advance(-time.Second)
	s.expect("XADD s * a 4", `"105000-1"`)
}

// largeStreamScript runs on a stream that is too large for a loop.
const largeStreamScript = `
XINFO STREAM s; XRANGE s - +; XREVRANGE s 9000 77 COUNT 5000; XREAD STREAMS s s 100 8000; XGROUP CREATE s g 0; XGROUP CREATE s h 0
XREADGROUP GROUP g c COUNT 7000 STREAMS s s > >; XREADGROUP GROUP g c STREAMS s 0; XAUTOCLAIM s g d 0 0 COUNT 5000; XPENDING s g - + 9000
XTRIM s MAXLEN ~ 11111; XREADGROUP GROUP g e CLAIM 0 STREAMS s >; XREADGROUP GROUP h e COUNT 6000 NOACK STREAMS s >; COPY s copy
XTRIM s MINID ~ 6500 LIMIT 0 DELREF; XGROUP DELCONSUMER s g e; XTRIM s MAXLEN 5 ACKED; XGROUP DESTROY copy g; XTRIM copy MAXLEN ~ 0
`

func TestLargeStreams(t *testing.T) {
	p := &pair{redis: dialEmptied(t, startRedis(t), resp2), subject: dialEmptied(t, startSubject(t, "auto"), resp2)}
	var steps []step
	for i := range 12_000 {
		steps = append(steps, stepOf("XADD", "s", fmt.Sprint(i+1), "n", fmt.Sprint(i*i*i), "text", strings.Repeat("t", i*7%200)))
	}
	for command := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(largeStreamScript), "\n", ";"), ";") {
		steps = append(steps, stepOf(strings.Fields(command)...))
	}
	exchanges, err := p.run(steps)
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range exchanges {
		if !x.agrees() {
			t.Fatal(&x)
		}
	}
	if x := firstDifference(t, p); x != nil {
		t.Error(x)
	}
}
