package server_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func eachDriver(t *testing.T, test func(t *testing.T, addr string), flags ...string) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		test(t, servertest.Start(t, driver, server.Options{}, flags...))
	})
}

func bulk(s string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(s), s) }

func request(args ...string) string {
	out := fmt.Sprintf("*%d\r\n", len(args))
	for _, arg := range args {
		out += bulk(arg)
	}
	return out
}

func randomText(random *rand.Rand, n int) string {
	var seed [32]byte
	seed[0], seed[1] = byte(random.Uint32()), byte(random.Uint32())
	text := make([]byte, n)
	_, _ = rand.NewChaCha8(seed).Read(text) // never fails
	return string(text)
}

// rest returns all that the server sends until it closes the connection.
func rest(t *testing.T, c *testkit.Client) string {
	t.Helper()
	all, err := io.ReadAll(c.Conn())
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection is still open, after %.80q", all)
	}
	return string(all)
}

func infoField(c *testkit.Client, name string) int {
	for line := range strings.Lines(c.Do("INFO").Text) {
		if value, ok := strings.CutPrefix(line, name+":"); ok {
			n, _ := strconv.Atoi(strings.TrimSpace(value))
			return n
		}
	}
	panic("INFO has no " + name)
}

// Sizes on both sides of every limit, cut at random places, share keys with another client's long commands.
func TestRepliesKeepTheirOrderHoweverRequestsAreCut(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		var clients sync.WaitGroup
		for seed := range uint64(4) {
			c, random := testkit.Dial(t, addr), rand.New(rand.NewPCG(seed, 0))
			var input, want strings.Builder
			key := fmt.Sprint("key", seed)
			for i := range 150 {
				text := randomText(random, random.IntN(1<<random.IntN(22)))
				input.WriteString(request("SET", key, text) + request("SET", "shared", text) + "INCR n" + key + "\r\n" + request("GET", key))
				fmt.Fprintf(&want, "+OK\r\n+OK\r\n:%d\r\n%s", i+1, bulk(text))
			}
			clients.Go(func() {
				for left := input.String(); left != ""; {
					n := min(len(left), 1+random.IntN(1<<random.IntN(20)))
					if _, err := io.WriteString(c.Conn(), left[:n]); err != nil {
						t.Error(err)
						return
					}
					left = left[n:]
				}
				if err := c.Conn().(*net.TCPConn).CloseWrite(); err != nil {
					t.Error(err)
				}
			})
			clients.Go(func() {
				if got, err := io.ReadAll(c.Conn()); err != nil || string(got) != want.String() {
					at, all := 0, want.String()
					for at < min(len(got), len(all)) && got[at] == all[at] {
						at++
					}
					t.Errorf("seed %d: got %d bytes of replies, want %d; error %v; from byte %d got %.60q, want %.60q",
						seed, len(got), len(all), err, at, got[at:], all[at:])
				}
			})
		}
		clients.Wait()
	})
}

// Clients that send at once use up the ring's buffers, and pass the memory of long requests and replies to one another.
func TestLongValuesComeBackWhole(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		random := rand.New(rand.NewPCG(1, 0))
		clients, texts := make([]*testkit.Client, 6), make([]string, 6)
		for i := range clients {
			clients[i] = testkit.Dial(t, addr)
		}
		for _, size := range []int{20 << 10, 100 << 10, 300 << 10, 1 << 20, 3 << 20, 3 << 20, 10} {
			for i, c := range clients {
				texts[i] = randomText(random, size+random.IntN(size/10))
				c.Write(request("SET", strconv.Itoa(i), texts[i]))
			}
			for i, c := range clients {
				c.Receive()
				c.Write(request("GET", strconv.Itoa(i)))
			}
			for i, c := range clients {
				if got := c.Receive().Text; got != texts[i] {
					t.Fatalf("got %d bytes, want %d other ones", len(got), len(texts[i]))
				}
			}
		}
	}, "--appendonly", "no")
}

func TestAClientMayWriteAWholePipelineBeforeItReads(t *testing.T) {
	const commands = 200000
	eachDriver(t, func(t *testing.T, addr string) {
		c, text := testkit.Dial(t, addr), strings.Repeat("x", 100)
		c.Write(strings.Repeat(request("PING", text), commands) + "QUIT\r\n")
		if got := rest(t, c); got != strings.Repeat(bulk(text), commands)+"+OK\r\n" {
			t.Errorf("got %d bytes of replies", len(got))
		}
	})
}

func TestAClientThatDoesNotReadStopsBeingRun(t *testing.T) {
	const gets = 2000
	eachDriver(t, func(t *testing.T, addr string) {
		deaf, other := testkit.Dial(t, addr), testkit.Dial(t, addr)
		other.Do("SET", "k", strings.Repeat("x", 100000))
		input := strings.Repeat("GET k\r\nINCR done\r\n", gets)
		deaf.Write(input)
		testkit.Eventually(t, "its input is read", func() bool { return infoField(other, "total_net_input_bytes") > 100000+len(input) })
		if done := other.Do("INCRBY", "done", "0").Int(); done > gets/4 {
			t.Errorf("%d replies of 100 KB are being held", done)
		}
		for i := range gets {
			if deaf.Receive(); deaf.Receive().Int() != int64(i+1) {
				t.Fatalf("reply %d is wrong", i)
			}
		}
	})
}

func TestABadRequestClosesThatConnectionAlone(t *testing.T) {
	big := request("SET", "k", strings.Repeat("x", 300000))
	eachDriver(t, func(t *testing.T, addr string) {
		other := testkit.Dial(t, addr)
		for input, want := range map[string]string{
			"PING\r\n*1\r\n$-3\r\nPING\r\n":      "+PONG\r\n-ERR Protocol error: invalid bulk length\r\n",
			big + "*x\r\n":                       "+OK\r\n-ERR Protocol error: invalid multibulk length\r\n",
			"*1\r\n$1048577\r\n":                 "-ERR Protocol error: invalid bulk length\r\n",
			"*1\r\n\r\n":                         "-ERR Protocol error: expected '$', got ' '\r\n",
			"SET a \"b\r\nSET after 1\r\n":       "-ERR Protocol error: unbalanced quotes in request\r\n",
			"POST / HTTP/1.1\r\nSET after 1\r\n": "",
			"QUIT\r\nSET after 1\r\n":            "+OK\r\n",
		} {
			c := testkit.Dial(t, addr)
			if c.Write(input); rest(t, c) != want {
				t.Errorf("%.40q did not get %q", input, want)
			}
		}
		if n := other.Do("DEL", "after").Int(); n != 0 {
			t.Error("a command after the end of a connection was run")
		}
	}, "--proto-max-bulk-len", "1mb")
}

func TestInputPastTheQueryBufferLimitClosesTheConnection(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		_, _ = io.WriteString(c.Conn(), request("SET", "k", strings.Repeat("x", 2<<20))) // it may be cut short
		if got := rest(t, c); got != "" {
			t.Errorf("got %q", got)
		}
		if n := infoField(testkit.Dial(t, addr), "client_query_buffer_limit_disconnections"); n != 1 {
			t.Errorf("counted %d disconnections", n)
		}
	}, "--client-query-buffer-limit", "1mb")
}

func TestADeclaredLengthReservesNoMemory(t *testing.T) {
	const clients, input = 50, "*2147483647\r\n$536870912\r\nabc"
	eachDriver(t, func(t *testing.T, addr string) {
		other := testkit.Dial(t, addr)
		before, _ := mem.ResidentBytes()
		for range clients {
			testkit.Dial(t, addr).Write(input)
		}
		testkit.Eventually(t, "all is read", func() bool {
			return strings.Count(other.Do("CLIENT", "LIST").String(), " qbuf="+strconv.Itoa(len(input))+" ") == clients
		})
		if after, _ := mem.ResidentBytes(); after-before > 64<<20 {
			t.Errorf("resident memory grew by %d bytes", after-before)
		}
	})
}

// More connections are active at once than io_uring has buffers.
func TestManyConnectionsAreAllServedAndAllForgotten(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		clients := make([]*testkit.Client, 900)
		for i := range clients {
			clients[i] = testkit.Dial(t, addr)
		}
		for round := range int64(3) {
			for i, c := range clients {
				c.Write(request("INCR", strconv.Itoa(i)))
			}
			for _, c := range clients {
				if got := c.Receive().Int(); got != round+1 {
					t.Fatalf("got %d in round %d", got, round)
				}
			}
		}
		for _, c := range clients[1:] {
			c.Close()
		}
		testkit.Eventually(t, "one client is left", func() bool { return infoField(clients[0], "connected_clients") == 1 })
	})
}

func TestCloseEndsConnectionsInEveryState(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		srv := servertest.New(t, driver, server.Options{})
		addr := servertest.Serve(t, srv)
		var clients []*testkit.Client
		for _, input := range []string{
			"", "*3\r\n$3\r\nSET", request("SET", "k", strings.Repeat("x", 3<<20)), strings.Repeat("GET k\r\n", 100), "FLUSHALL\r\n",
		} {
			c := testkit.Dial(t, addr)
			c.Do("PING")
			c.Write(input)
			clients = append(clients, c)
		}
		if err := srv.Close(); err != nil {
			t.Fatal(err)
		}
		for _, c := range clients {
			rest(t, c)
		}
	})
}
