package conformance

import (
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// stage is an empty server, and a connection to it that never blocks.
type stage struct {
	*testing.T
	addr  string
	admin *testkit.Client
}

// waiter is a client that has blocked.
type waiter struct {
	*testkit.Client
	stage *stage
	id    string
}

func (s *stage) expect(command, want string) {
	s.Helper()
	if got := s.admin.Do(strings.Fields(command)...).String(); got != want {
		s.Fatalf("%.60s: got %.200s, want %s", command, got, want)
	}
}

func (s *stage) blocked() int { return s.info("blocked_clients") }

func (s *stage) info(field string) int {
	_, rest, _ := strings.Cut(s.admin.Do("INFO", "clients").Text, "\n"+field+":")
	line, _, _ := strings.Cut(rest, "\r")
	n, err := strconv.Atoi(line)
	if err != nil {
		s.Fatal(err)
	}
	return n
}

func (s *stage) awaitBlocked(want int) {
	s.Helper()
	for deadline := time.Now().Add(testkit.Timeout); s.blocked() != want; runtime.Gosched() {
		if time.Now().After(deadline) {
			s.Fatalf("%d clients are blocked, want %d", s.blocked(), want)
		}
	}
}

// block sends commands as one pipeline on a new connection, and returns once that is blocked.
func (s *stage) block(commands ...string) waiter {
	s.Helper()
	c, before := testkit.Dial(s, s.addr), s.blocked()
	w := waiter{c, s, c.Do("CLIENT", "ID").Text}
	for _, command := range commands {
		c.Send(strings.Fields(command)...)
	}
	c.Flush()
	s.awaitBlocked(before + 1)
	return w
}

func (w waiter) gets(replies ...string) {
	w.stage.Helper()
	for _, want := range replies {
		if got := w.Receive().String(); got != want {
			w.stage.Fatalf("client %s got %.200s, want %s", w.id, got, want)
		}
	}
}

func (w waiter) isHungUpOn() {
	w.stage.Helper()
	if rest, err := io.ReadAll(w.Conn()); len(rest) > 0 || err != nil {
		w.stage.Fatalf("client %s read %q, %v before the end", w.id, rest, err)
	}
}

// TestBlocking holds for Redis too, which -subject redis shows.
func TestBlocking(t *testing.T)          { playScenarios(t, blockingScenarios) }
func TestBlockingOnStreams(t *testing.T) { playScenarios(t, streamScenarios) }

func playScenarios(t *testing.T, scenarios map[string]func(*stage)) {
	eachDriver(t, func(t *testing.T, _, addr string) {
		for name, scenario := range scenarios {
			t.Run(name, func(t *testing.T) {
				s := &stage{t, addr, dialEmptied(t, addr, resp2)}
				s.awaitBlocked(0)
				scenario(s)
				s.awaitBlocked(0)
			})
		}
	})
}

func TestServedClientsAreJournalledAfterThePush(t *testing.T) {
	heard := new(recorder)
	addr := heard.start(t, server.Options{})
	s := &stage{t, addr, testkit.Dial(t, addr)}
	s.block("SELECT 1", "BLMOVE q r LEFT RIGHT 0")
	s.block("SELECT 1", "BRPOP r 0")
	s.block("SELECT 1", "BLMPOP 0 1 q RIGHT COUNT 5")
	s.expect("RPUSH q a b c", ":3")
	s.expect("MOVE q 1", ":1")
	var got []string
	_, journal := heard.take()
	for _, command := range journal {
		got = append(got, strings.Join(command, " "))
	}
	want := []string{
		"SELECT 0", "RPUSH q a b c", "SELECT 0", "MOVE q 1",
		"SELECT 1", "lmove q r left right", "SELECT 1", "rpop q 5", "SELECT 1", "rpop r",
	}
	if !slices.Equal(got, want) {
		t.Errorf("journal: got %q, want %q", got, want)
	}
}

// The server is closed when its test ends, and must not wait for blocked clients.
func TestCloseWithBlockedClients(t *testing.T) {
	if *subject == "redis" {
		t.Skip("this is about Server.Close")
	}
	var waiters []waiter
	eachDriver(t, func(_ *testing.T, _, addr string) {
		s := &stage{t, addr, testkit.Dial(t, addr)} // these connections outlive the server
		waiters = append(waiters, s.block("BLPOP q 0"), s.block("BLMOVE q r LEFT LEFT 1000", "PING"))
	})
	for _, w := range waiters {
		w.isHungUpOn()
	}
}
