package conformance

import (
	"cmp"
	"fmt"
	"slices"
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

// A clock moves only when it is told to.
type clock struct{ millis atomic.Int64 }

func clockAt(t time.Time) *clock {
	c := new(clock)
	c.millis.Store(t.UnixMilli())
	return c
}

func (c *clock) now() time.Time          { return time.UnixMilli(c.millis.Load()) }
func (c *clock) advance(d time.Duration) { c.millis.Add(d.Milliseconds()) }

// A recorder is an engine.Journal that keeps its frames, and can keep the keyspace events too.
type recorder struct {
	mu         sync.Mutex
	subscriber *testkit.Client
	journal    []words
}

// start returns the address of a new server that the recorder hears.
func (r *recorder) start(t *testing.T, o server.Options) string {
	srv := servertest.New(t, "auto", o)
	srv.Engine().Alone(func(tx *engine.Tx) { tx.SetJournal(r) })
	return servertest.Serve(t, srv)
}

// startHearing is start that keeps the events too.
func (r *recorder) startHearing(t *testing.T, o server.Options) string {
	addr := r.start(t, o)
	r.subscriber = subscribeToEvents(t, addr, "EA")
	return addr
}

func (r *recorder) Admit() (<-chan struct{}, error) { return nil, nil }
func (r *recorder) Kick()                           {}
func (r *recorder) Adopt(frame []byte) int64        { return r.Append(frame) }

// Append gives every frame position 0, for which no reply waits.
func (r *recorder) Append(frame []byte) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(frame) > 0 {
		db, args, rest, err := engine.NextCommand(frame, nil)
		if err != nil {
			panic(err)
		}
		var command words
		for _, arg := range args {
			command = append(command, string(arg))
		}
		r.journal, frame = append(r.journal, words{"SELECT", strconv.Itoa(db)}, command), rest
	}
	return 0
}

// take returns what has been heard since the last call.
func (r *recorder) take() (events []string, journal []words) {
	if r.subscriber != nil {
		events = keyEvents(r.subscriber)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	journal, r.journal = r.journal, nil
	return events, journal
}

// The frames of the journal must rebuild the keyspace on a server for which no time passes.
func TestReplay(t *testing.T) {
	for n := range uint64(max(*commandCount/episodeCommands, 1)) {
		t.Run(fmt.Sprint("seed", *firstSeed+n), func(t *testing.T) { replayEpisode(t, *firstSeed+n) })
	}
}

func replayEpisode(t *testing.T, seed uint64) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	sourceClock, replicaClock, heard := clockAt(start), clockAt(start), new(recorder)
	source := heard.start(t, server.Options{Now: sourceClock.now})
	replayed := servertest.New(t, "auto", server.Options{Now: replicaClock.now})
	replica := servertest.Serve(t, replayed)
	g := newGenerator(seed, resp2, declarationsOf(t, source))
	client := testkit.Dial(t, source)
	inspector := &pair{redis: testkit.Dial(t, source), subject: testkit.Dial(t, replica)}
	for range episodeCommands / batchCommands {
		runThroughTime(g, client, sourceClock)
		_, journal := heard.take()
		replay(t, replayed, journal)
		// The source hides what has expired even before it has swept it, so the replica must too.
		replicaClock.millis.Store(sourceClock.millis.Load())
		if x := cmp.Or(firstDifference(t, inspector, isEncoding, isStream), firstStreamDifference(t, inspector)); x != nil {
			journal = slices.DeleteFunc(journal, func(w words) bool { return !slices.ContainsFunc(w, x.isAbout) })
			t.Fatalf("the replica, shown as Sorrel, differs from its source: %v\nreplayed on this key: %.3000s", x, fmt.Sprint(journal))
		}
		replicaClock.millis.Store(start.UnixMilli())
	}
}

// replay runs a recorder's journal as recovery does.
func replay(t *testing.T, srv *server.Server, journal []words) {
	t.Helper()
	r := srv.Instance().NewReplayer()
	defer r.Pause()
	for pair := range slices.Chunk(journal, 2) {
		db, _ := pair[0].integer(1)
		var args [][]byte
		for _, word := range pair[1] {
			args = append(args, []byte(word))
		}
		if err := r.Command(int(db), args); err != nil {
			t.Fatalf("replaying %v: %v", pair[1], err)
		}
	}
}

func (x *exchange) isAbout(word string) bool {
	return isPoolKey(word) && slices.Contains(x.command, word)
}

// runThroughTime runs a batch of generated commands, with leaps in time that outlast some of their lifetimes.
func runThroughTime(g *generator, client *testkit.Client, c *clock) {
	const commandsPerLeap, longestLeap = 10, lifetimeSlots / 50 * lifetimeSlot
	for range batchCommands / commandsPerLeap {
		var commands []words
		for range commandsPerLeap {
			commands = append(commands, commandsOf(g.next())...)
		}
		pipeline(client, commands)
		c.advance(time.Duration(g.Int64N(int64(longestLeap))))
	}
}

func pipeline(c *testkit.Client, commands []words) []testkit.Reply {
	for _, command := range commands {
		c.Send(command...)
	}
	c.Flush()
	replies := make([]testkit.Reply, len(commands))
	for i := range replies {
		replies[i] = c.Receive()
	}
	return replies
}

// firstDifference compares two keyspaces, whose deadlines must agree to the millisecond. An excuse is given
// the exchanges from a difference onwards.
func firstDifference(t *testing.T, p *pair, excuses ...func([]exchange) bool) *exchange {
	t.Helper()
	exchanges, err := p.readKeyspaces()
	if err != nil {
		t.Fatal(err)
	}
	for i, x := range exchanges {
		if slices.ContainsFunc(excuses, func(excused func([]exchange) bool) bool { return excused(exchanges[i:]) }) {
			continue
		}
		if !x.agrees() || strings.HasSuffix(x.command.name(), "expiretime") && x.want.Raw != x.got.Raw {
			return &x
		}
	}
	return nil
}

// isEncoding excuses the form of a replayed value. As in Redis, a command that changes no element can change
// the form, and a float that is replayed as a SET can become an "int".
func isEncoding(rest []exchange) bool { return rest[0].command.name() == "object" }
