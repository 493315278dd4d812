package server

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/resp"
)

// hotCommands are the shapes that must be fast. A "#" stands for a random key.
var hotCommands = []struct{ name, template string }{
	{"get", "GET #"},
	{"set", "SET # 12345678901234"},
	{"setex", "SET # 12345678901234 EX 10000"},
	{"incr", "INCR #"},
	{"mget", "MGET # # # # # # # # # #"},
}

const pipeline = 32

// socketless drives one connection's state machine with no driver.
type socketless struct {
	testing.TB
	turn     turn
	conn     *conn
	spare    []*conn
	posts    chan func(*turn)
	leftLoop int // requests so far
}

func newSocketlessServer(t testing.TB) *Server {
	store, err := config.Load([]string{"--io-driver", "net", "--save", "", "--appendonly", "no"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(Options{Config: store, Logger: slog.New(slog.DiscardHandler), Cores: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newSocketless(t testing.TB, s *Server) *socketless {
	client, err := s.instance.Connect(command.Peer{Local: true, Kill: func() {}, Wake: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	d := &socketless{TB: t, turn: turn{server: s}, posts: make(chan func(*turn), 1)}
	d.conn = &conn{server: s, client: client, home: d}
	d.turn.executor = s.instance.Borrow()
	t.Cleanup(func() { s.instance.Return(d.turn.executor) })
	return d
}

func (d *socketless) post(_ *conn, f func(*turn)) { d.posts <- f }
func (d *socketless) wake(*conn)                  {}

func (d *socketless) exchange(input []byte) {
	t, c := &d.turn, d.conn
	t.begin()
	t.received(c, input)
	for d.spare = t.finish(d.spare); c.suspended; d.spare = t.finish(d.spare) {
		if t.runScripts(func() {}); c.suspended {
			t.touch(c)
			(<-d.posts)(t)
			d.leftLoop++
		}
	}
	for output := c.output(); output != nil; output = c.output() {
		if output[0] == '-' {
			d.Errorf("got %.80q", output)
		}
		t.sent(c, len(output))
	}
}

// allocations returns how many an exchange makes. Those of the server's own goroutines count too, so it tries again.
func (d *socketless) allocations(input []byte) (count float64) {
	for range 3 {
		if count = testing.AllocsPerRun(20, func() { d.exchange(input) }); count == 0 {
			break
		}
	}
	return count
}

// render returns pipelines of a template, whose keys come from next.
func render(template string, commands int, next func() int) (pipelines [][]byte) {
	var w resp.Writer
	words := strings.Fields(template)
	for i := range commands {
		w.Array(len(words))
		for _, word := range words {
			if word == "#" {
				word = fmt.Sprintf("key:%010d", next())
			}
			w.BulkString(word)
		}
		if i%pipeline == pipeline-1 {
			pipelines, w.Buf = append(pipelines, slices.Clone(w.Buf)), w.Buf[:0]
		}
	}
	return pipelines
}

func (d *socketless) fill(keys int, forCounting bool) {
	template := hotCommands[1].template
	if forCounting {
		template = "SET # 123456"
	}
	i := -1
	for _, input := range render(template, keys, func() int { i++; return i }) {
		d.exchange(input)
	}
}

func skipUnderRace(t *testing.T) {
	t.Helper()
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes sync.Pool drop buffers")
	}
}

func TestHotCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	const keys = 6400
	d := newSocketless(t, newSocketlessServer(t))
	for _, hot := range hotCommands {
		// Half of the keys are new, so inserts and the table's growth are covered too.
		d.fill(keys, hot.name == "incr")
		pipelines := render(hot.template, keys, func() int { return rand.IntN(2 * keys) })
		i := 0
		if allocs := testing.AllocsPerRun(len(pipelines)-1, func() { d.exchange(pipelines[i]); i++ }); allocs != 0 {
			t.Errorf("%d of %q make %v allocations", pipeline, hot.template, allocs)
		}
	}
}

func TestListCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	d := newSocketless(t, newSocketlessServer(t))
	for _, template := range []string{
		"LPUSH # a 1 b 22 c 333 d 4444", "RPUSH # element", "LRANGE # 0 99", "LINDEX # 70", "LSET # 5 x", "LPOS # a COUNT 2", "LINSERT # AFTER a b",
		"LREM # 1 b", "LMOVE # # LEFT RIGHT", "BRPOPLPUSH # # 0", "LTRIM # 0 -2", "RPOP #", "BLPOP # # 0.5", "LMPOP 1 # LEFT COUNT 1",
	} {
		pipelines := render(template, 100*pipeline, func() int { return rand.IntN(2) })
		i := 0
		if allocs := testing.AllocsPerRun(len(pipelines)-1, func() { d.exchange(pipelines[i]); i++ }); allocs != 0 {
			t.Errorf("%d of %q make %v allocations", pipeline, template, allocs)
		}
	}
}

// BenchmarkSocketless runs the hot commands over 1M keys, on one core and on two. An op is one command.
// "apart" gives each core a server of its own, and so shows what the machine allows when nothing is shared.
func BenchmarkSocketless(b *testing.B) {
	const keys = 1000000
	s := newSocketlessServer(b)
	first, second, other := newSocketless(b, s), newSocketless(b, s), newSocketless(b, newSocketlessServer(b))
	for _, hot := range hotCommands {
		prepare := sync.OnceValue(func() [][]byte {
			first.fill(keys, hot.name == "incr")
			other.fill(keys, hot.name == "incr")
			return render(hot.template, 2*keys/strings.Count(hot.template, "#"), func() int { return rand.IntN(keys) })
		})
		run := func(name string, drivers ...*socketless) {
			b.Run(hot.name+"/"+name, func(b *testing.B) {
				pipelines := prepare()
				b.ReportAllocs()
				b.ResetTimer()
				var running sync.WaitGroup
				for core, d := range drivers {
					running.Go(func() {
						for i := range b.N / pipeline / len(drivers) {
							d.exchange(pipelines[(i+core*len(pipelines)/2)%len(pipelines)])
						}
					})
				}
				running.Wait()
			})
		}
		run("cores=1", first)
		run("cores=2", first, second)
		run("apart", first, other)
	}
}

func TestAClientWhoseWriteWasLostRunsNothingMore(t *testing.T) {
	s := newSocketlessServer(t)
	subscriber, publisher := newSocketless(t, s), newSocketless(t, s)
	subscriber.exchange([]byte("SUBSCRIBE news\r\n"))
	publisher.conn.client.Awaits = 1
	s.DropWaiting()
	s.Settle(1)
	publisher.exchange([]byte("PUBLISH news written\r\n"))
	if published := subscriber.conn.client.Pushes.Pending(); published || !publisher.conn.aborted {
		t.Errorf("published is %v, and aborted is %v", published, publisher.conn.aborted)
	}
}

func TestALatePushDoesNotRevealALostWrite(t *testing.T) {
	for position, lost := range []bool{false, false, true, true, false} {
		s := newSocketlessServer(t)
		d := newSocketless(t, s)
		s.Settle(1)
		s.DropWaiting()
		s.Settle(3)
		s.Settle(4)
		d.exchange([]byte("SUBSCRIBE news\r\n"))
		d.conn.client.Pushes.Push([]byte("+late\r\n"), int64(position))
		d.turn.touch(d.conn)
		if d.turn.finish(nil); d.conn.aborted != lost || (d.conn.output() == nil) != lost {
			t.Errorf("at position %d: aborted is %v, and the output is %q", position, d.conn.aborted, d.conn.output())
		}
	}
}
