package server_test

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// stalledJournal numbers frames, and settles none by itself.
type stalledJournal struct {
	frames atomic.Int64
	full   atomic.Bool
}

func (j *stalledJournal) Append([]byte) int64 { return j.frames.Add(1) }
func (j *stalledJournal) Adopt([]byte) int64  { return j.frames.Add(1) }
func (j *stalledJournal) Kick()               {}

func (j *stalledJournal) Admit() (<-chan struct{}, error) {
	if j.full.Load() {
		return nil, errors.New("MISCONF no room")
	}
	return nil, nil
}

type holdingStage struct {
	*testing.T
	*server.Server
	journal stalledJournal
	addr    string
	admin   *testkit.Client
}

func eachHoldingStage(t *testing.T, test func(*holdingStage)) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		s := &holdingStage{T: t, Server: servertest.New(t, driver, server.Options{}, "--appendonly", "no", "--save", "")}
		s.Engine().Alone(func(tx *engine.Tx) { tx.SetJournal(&s.journal) })
		s.addr = servertest.Serve(t, s.Server)
		s.admin = testkit.Dial(t, s.addr)
		test(s)
	})
}

// send sends commands on a new connection.
func (s *holdingStage) send(commands ...string) (c *testkit.Client, id string) {
	c = testkit.Dial(s.T, s.addr)
	id = strconv.FormatInt(c.Do("CLIENT", "ID").Int(), 10)
	for _, command := range commands {
		c.Send(strings.Fields(command)...)
	}
	c.Flush()
	return c, id
}

func (s *holdingStage) await(id, pattern string) {
	s.Helper()
	shown := regexp.MustCompile(pattern)
	testkit.Eventually(s.T, "the client shows "+pattern, func() bool { return shown.MatchString(s.admin.Do("CLIENT", "LIST", "ID", id).Text) })
}

// held sends commands, and checks that the reply to the last is made but not sent.
func (s *holdingStage) held(commands ...string) *testkit.Client {
	s.Helper()
	c, id := s.send(commands...)
	s.await(id, `omem=[1-9].* cmd=`+strings.ToLower(strings.Fields(commands[len(commands)-1])[0]))
	s.silent(c)
	return c
}

func (s *holdingStage) silent(c *testkit.Client) {
	s.Helper()
	_ = c.Conn().SetReadDeadline(time.Now().Add(time.Millisecond))
	if n, err := c.Conn().Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		s.Fatalf("read %d bytes and %v, want nothing yet", n, err)
	}
	_ = c.Conn().SetReadDeadline(time.Now().Add(testkit.Timeout))
}

func (s *holdingStage) receive(c *testkit.Client, want ...string) {
	s.Helper()
	for _, reply := range want {
		if got := c.Receive().String(); got != reply {
			s.Fatalf("got %.100s, want %s", got, reply)
		}
	}
}

func TestNothingRevealsAWriteBeforeItIsSettled(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		first, second := s.held("SET a 1"), s.held("INCR a")
		readers := map[*testkit.Client][]string{
			s.held("GET a"): {`"2"`}, s.held("DBSIZE"): {":1"}, s.held("KEYS *"): {`["a"]`},
			s.held("MULTI", "EXISTS a", "EXEC"): {"+OK", "+QUEUED", "[:1]"},
		}
		s.Settle(1)
		s.receive(first, "+OK")
		s.silent(second)
		s.Settle(2)
		s.receive(second, ":2")
		for c, want := range readers {
			s.receive(c, want...)
		}
	})
}

func TestEveryKindOfWriteHoldsItsReaders(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		for _, write := range [][]string{
			{"MSET a 1 b 2"}, {"SETRANGE a 5000000 x"}, {"FLUSHALL"}, {"SWAPDB 0 1"},
			{"MULTI", "SET a 1", "SETRANGE c 5000000 x", "EXEC"}, {"MULTI", "DEL a", "DBSIZE", "EXEC"},
		} {
			before := s.journal.frames.Load()
			s.send(write...)
			testkit.Eventually(s.T, "the write is made", func() bool { return s.journal.frames.Load() > before })
			reader := s.held("TYPE a")
			if frames := s.journal.frames.Load() - before; frames != 1 {
				s.Errorf("%q made %d frames, want 1", write, frames)
			}
			s.Settle(before + 1)
			reader.Receive()
		}
	})
}

func TestAServedClientWaitsForTheJournal(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		consumer, id := s.send("BLPOP q 0")
		s.await(id, "flags=b")
		s.held("RPUSH q job")
		s.await(id, "omem=[1-9]")
		s.silent(consumer)
		s.Settle(1)
		s.receive(consumer, `["q" "job"]`)
	})
}

func TestThoseWhoSawALostWriteAreDropped(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		writer, reader := s.held("SET a 1"), s.held("GET a")
		s.DropWaiting()
		s.Settle(10)
		for _, c := range []*testkit.Client{writer, reader} {
			if reply, err := c.TryReceive(); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
				s.Errorf("got %v and %v, want the connection closed", reply, err)
			}
		}
		if got := s.admin.Do("PING").String(); got != "+PONG" {
			s.Errorf("a client that saw nothing got %s", got)
		}
	})
}

func TestAFullJournalRefusesOnlyWrites(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		s.journal.full.Store(true)
		c, _ := s.send("SET a 1", "GET a", "MULTI", "GET a", "EXEC", "MULTI", "SET a 1", "EXEC", "GET a")
		s.receive(c, "-MISCONF no room", "$nil", "+OK", "+QUEUED", "[$nil]",
			"+OK", "+QUEUED", "-EXECABORT Transaction discarded because of: MISCONF no room", "$nil")
	})
}

func TestAStopSendsPendingReplies(t *testing.T) {
	eachHoldingStage(t, func(s *holdingStage) {
		writer := s.held("SET a 1")
		closed := make(chan error)
		go func() { closed <- s.Close() }()
		if _, err := s.admin.TryReceive(); err == nil {
			s.Fatal("the idle client was not closed")
		}
		s.Settle(1)
		s.receive(writer, "+OK")
		if err := <-closed; err != nil {
			s.Fatal(err)
		}
	})
}
