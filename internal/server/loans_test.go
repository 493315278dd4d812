package server_test

import (
	"bufio"
	"io"
	"math/rand/v2"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// stuckBytes is more than the kernel buffers for a client that does not read.
const stuckBytes = 6 << 20

// beginReading sends a request, and returns once its reply has begun to arrive.
func beginReading(t *testing.T, addr string, args ...string) (*testkit.Client, *bufio.Reader) {
	t.Helper()
	c := testkit.Dial(t, addr)
	if err := c.Conn().(*net.TCPConn).SetReadBuffer(256 << 10); err != nil {
		t.Fatal(err)
	}
	c.Write(request(args...))
	reply := bufio.NewReader(c.Conn())
	if _, err := reply.Peek(1); err != nil {
		t.Fatal(err)
	}
	return c, reply
}

func TestAWriteNeitherWaitsForALongReplyNorChangesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text, other, last := randomText(random, stuckBytes-1)+"\x00", randomText(random, stuckBytes), stuckBytes-1
	lastBit := strconv.Itoa(8*stuckBytes - 1)
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SET", "text", text)
		c.Do("SET", "other", other)
		for _, write := range []struct {
			args []string
			ends string // the key's last byte afterwards
		}{
			{[]string{"SET", "k", other}, other[last:]},
			{[]string{"SETRANGE", "k", strconv.Itoa(last), "!"}, "!"},
			{[]string{"APPEND", "k", "!"}, "!"},
			{[]string{"SETBIT", "k", lastBit, "1"}, "\x01"},
			{[]string{"BITFIELD", "k", "SET", "u1", lastBit, "1"}, "\x01"},
			{[]string{"BITOP", "NOT", "k", "k"}, "\xff"},
			{[]string{"BITOP", "OR", "k", "other"}, other[last:]},
			{[]string{"EVAL", "return redis.call('SETBIT', 'k', ARGV[1], 1)", "0", lastBit}, "\x01"},
			{[]string{"DEL", "k"}, ""},
		} {
			c.Do("COPY", "text", "k", "REPLACE")
			reader, reply := beginReading(t, addr, "GET", "k")
			c.Do(write.args...)
			c.Do("COPY", "other", "reuse", "REPLACE") // takes the memory, if that was freed
			if got := c.Do("GETRANGE", "k", "-1", "-1").Text; got != write.ends {
				t.Errorf("after %s the string ends in %q, want %q", write.args[0], got, write.ends)
			}
			got := make([]byte, len(bulk(text)))
			if _, err := io.ReadFull(reply, got); err != nil || string(got) != bulk(text) {
				t.Errorf("%s changed a reply that came before it; error %v", write.args[0], err)
			}
			reader.Close()
		}
	})
}

func TestALongStringIsFreedOnceItsReadersAreDone(t *testing.T) {
	text := strings.Repeat("x", stuckBytes)
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SET", "k", text)
		// Each of these takes back a reply that has borrowed the string.
		c.Write("GETEX k EX 0\r\nCLIENT REPLY SKIP\r\nGET k\r\nMGET k k\r\n")
		if refusal, both := c.Receive(), c.Receive(); !strings.Contains(refusal.Text, "invalid expire time") || both.Items[0].Text != text || both.Items[1].Text != text {
			t.Fatalf("got %.80q, and then other strings than the key's", refusal.Text)
		}
		leaver, _ := beginReading(t, addr, "GETDEL", "k")
		if held := infoField(c, "allocator_allocated"); held < stuckBytes {
			t.Fatalf("the heap holds %d bytes while the string is being sent", held)
		}
		leaver.Close()
		testkit.Eventually(t, "the string is freed", func() bool { return infoField(c, "allocator_allocated") < stuckBytes })
	})
}

func TestALongSketchIsSentAsItWas(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("PFADD", "k", "a")
		c.Do("APPEND", "k", strings.Repeat("\x00", stuckBytes)+"end")
		want := bulk(c.Do("GET", "k").Text)
		_, reply := beginReading(t, addr, "GET", "k")
		if got := c.Do("PFADD", "k", "b"); got.Text != "1" {
			t.Fatalf("PFADD gave %q", got.Text)
		}
		got := make([]byte, len(want))
		if _, err := io.ReadFull(reply, got); err != nil || string(got) != want {
			t.Errorf("PFADD changed a reply that came before it; error %v", err)
		}
	}, "--appendonly", "no", "--hll-sparse-max-bytes", "100mb")
}

// The reader of a part would be charged for that alone, and keep the whole string.
func TestAPartOfAStringKeepsNoMoreThanItself(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{})
	c := testkit.Dial(t, addr)
	c.Do("SETRANGE", "k", strconv.Itoa(4*stuckBytes), "x")
	beginReading(t, addr, "GETRANGE", "k", "1", strconv.Itoa(stuckBytes))
	c.Do("DEL", "k")
	if held := infoField(c, "allocator_allocated"); held >= 2*stuckBytes {
		t.Errorf("the heap holds %d bytes for a reply of %d", held, stuckBytes)
	}
}

func TestStuckReadersCostKeysOnlyIfTheProcessIsAtRisk(t *testing.T) {
	const readers, keys = 8, 100
	srv := servertest.New(t, "auto", server.Options{Embedded: true})
	addr := servertest.Serve(t, srv)
	c := testkit.Dial(t, addr)
	onKeys(c, "SET", "small", keys, "v")
	for range readers {
		c.Do("SETRANGE", "k", strconv.Itoa(stuckBytes), "x")
		beginReading(t, addr, "GET", "k")
		c.Do("DEL", "k")
	}
	if spared := infoField(c, "mem_not_counted_for_evict"); spared < readers*stuckBytes {
		t.Errorf("mem_not_counted_for_evict is %d", spared)
	}
	limit := engine.Limit{Bytes: readers * stuckBytes / 2, FatalBytes: 1 << 30, Policy: engine.Policy{Order: engine.Random}, Samples: 5}
	srv.Engine().SetLimit(limit)
	ask(t, c, "SET small0 w", "+OK")
	ask(t, c, "DBSIZE", ":"+strconv.Itoa(keys))

	limit.FatalBytes = readers * stuckBytes
	srv.Engine().SetLimit(limit)
	testkit.Eventually(t, "keys make room", func() bool { return c.Do("DBSIZE").Int() < keys })
}

// A client that is taking a long reply must not look idle to the timeout setting.
func TestALongReplyIsCountedAsItLeaves(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SETRANGE", "k", strconv.Itoa(4*stuckBytes), "x")
		_, reply := beginReading(t, addr, "GET", "k")
		if _, err := reply.Discard(2 * stuckBytes); err != nil {
			t.Fatal(err)
		}
		sent := regexp.MustCompile(`cmd=get .*tot-net-out=\d{8}`)
		testkit.Eventually(t, "ten million bytes are counted", func() bool { return sent.MatchString(c.Do("CLIENT", "LIST").Text) })
	})
}

func TestALoanWaitsForTheJournalLikeAnyReply(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(2, 0)), 2*engine.MinLoanBytes)
	eachHoldingStage(t, func(s *holdingStage) {
		writer, id := s.send()
		writer.Write(request("SET", "k", text))
		s.await(id, `omem=[1-9].* cmd=set`)
		early, late := s.held("GET k"), s.held("SETRANGE k 0 changed", "GET k")
		s.Settle(1)
		if early.Receive().Text != text {
			s.Error("the reader got other bytes than it had read")
		}
		s.silent(late)
		s.Settle(2)
		if late.Receive(); late.Receive().Text != "changed"+text[len("changed"):] {
			s.Error("the writer did not read its own write")
		}
	})
}

func TestALoanIsEncryptedAsItWas(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(3, 0)), stuckBytes)
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		a := newAuthority(t)
		addr := a.start(driver)
		c, reader := a.dial(addr, a.as("client")), a.dial(addr, a.as("client"))
		c.Do("SET", "k", text)
		reader.Write("GET k\r\nPING\r\n")
		testkit.Eventually(t, "the string is read", func() bool { return infoField(c, "keyspace_hits") > 0 })
		c.Do("BITOP", "NOT", "k", "k")
		if reader.Receive().Text != text || reader.Receive().Text != "PONG" {
			t.Error("the replies have changed")
		}
	})
}

func TestAClientThatHasClosedItsSideMayBeSlowToRead(t *testing.T) {
	text := strings.Repeat("x", stuckBytes)
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SET", "k", text)
		reader, reply := beginReading(t, addr, "GET", "k")
		if err := reader.Conn().(*net.TCPConn).CloseWrite(); err != nil {
			t.Fatal(err)
		}
		got := make([]byte, len(bulk(text)))
		for piece := range slices.Chunk(got, stuckBytes/16) {
			for range 100 { // turns, in which the socket stays full
				c.Do("PING")
			}
			if _, err := io.ReadFull(reply, piece); err != nil {
				t.Fatal(err)
			}
		}
		if string(got) != bulk(text) {
			t.Error("the reply differs from the string")
		}
	})
}
