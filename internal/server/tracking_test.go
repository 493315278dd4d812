package server_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A read races with a write. If it got the old value, the invalidation must come after it.
func TestAnInvalidationNeverOvertakesItsReply(t *testing.T) {
	for name, read := range map[string][][]string{
		"on the loop":      {{"GETRANGE", "k", "0", "7"}},
		"off the loop":     {{"GET", "k"}},
		"in a transaction": {{"MULTI"}, {"GETRANGE", "k", "0", "7"}, {"BITCOUNT", "k"}, {"EXEC"}},
	} {
		t.Run(name, func(t *testing.T) {
			eachDriver(t, func(t *testing.T, addr string) {
				reader, writer := dialRESP3(t, addr), testkit.Dial(t, addr)
				writer.Do("SETRANGE", "k", "300000", "x")
				reader.Do("CLIENT", "TRACKING", "ON")
				for round := range 100 {
					fresh := fmt.Sprintf("%08d", round)
					for _, command := range read {
						reader.Send(command...)
					}
					reader.Flush()
					writer.Do("SETRANGE", "k", "0", fresh)
					cached := ""
					for m := reader.Do("PING"); m.Text != "PONG"; m = reader.Receive() {
						switch m.Type {
						case '>':
							cached = ""
						case '*':
							cached = m.Items[0].Text
						case '$':
							cached = m.Text[:len(fresh)]
						}
					}
					if cached != "" && cached != fresh {
						t.Fatalf("round %d: %q is still cached", round, cached)
					}
				}
			})
		})
	}
}

func TestABlockedReadIsTrackedWhenItIsServed(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		reader, writer := dialRESP3(t, addr), testkit.Dial(t, addr)
		reader.Do("CLIENT", "TRACKING", "ON")
		reader.Write(request("XREAD", "BLOCK", "0", "STREAMS", "s", "$"))
		testkit.Eventually(t, "it blocks", func() bool { return infoField(writer, "blocked_clients") == 1 })
		writer.Send("XADD", "s", "1", "f", "v")
		writer.Send("XADD", "s", "2", "f", "v")
		const invalidation = `>["invalidate" ["s"]]`
		expectNext(t, writer, `"1-0"`, `"2-0"`)
		expectNext(t, reader, `{"s": [["1-0" ["f" "v"]]]}`, invalidation, invalidation)
	})
}

func TestTheTrackingTableIsBounded(t *testing.T) {
	const keys = 300
	eachDriver(t, func(t *testing.T, addr string) {
		c, operator := dialRESP3(t, addr), testkit.Dial(t, addr)
		c.Do("CLIENT", "TRACKING", "ON")
		for i := range keys {
			c.Send("GET", strconv.Itoa(i))
		}
		dropped := map[string]bool{}
		for _, limit := range []int{100, 10} {
			operator.Do("CONFIG", "SET", "tracking-table-max-keys", strconv.Itoa(limit))
			for m := c.Do("PING"); m.Text != "PONG"; m = c.Receive() {
				if m.Type == '>' {
					dropped[m.Items[1].Items[0].Text] = true
				}
			}
			if kept, items := infoField(operator, "tracking_total_keys"), infoField(operator, "tracking_total_items"); kept != limit || items != limit || len(dropped) != keys-limit {
				t.Errorf("with a limit of %d: %d keys and %d items are kept, and %d were invalidated", limit, kept, items, len(dropped))
			}
		}
	})
}

func TestManyInvalidationsAllArriveBeforeTheWritersNextReply(t *testing.T) {
	const keys = 2000
	eachDriver(t, func(t *testing.T, addr string) {
		c, broadcast := dialRESP3(t, addr), dialRESP3(t, addr)
		c.Do("CLIENT", "TRACKING", "ON")
		broadcast.Do("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", "k")
		read, write := []string{"MGET"}, []string{"MSET"}
		for i := range keys {
			read, write = append(read, fmt.Sprint("k", i)), append(write, fmt.Sprint("k", i), "v")
		}
		c.Do(read...)
		c.Send(write...)
		c.Send("PING")
		expectNext(t, c, "+OK")
		for _, key := range read[1:] {
			expectNext(t, c, `>["invalidate" ["`+key+`"]]`)
		}
		expectNext(t, c, "+PONG")
		if got := broadcast.Receive().Items[1].Items; len(got) != keys {
			t.Errorf("%d keys were broadcast", len(got))
		}
	})
}

func TestABrokenRedirectionIsReported(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c, target := dialRESP3(t, addr), testkit.Dial(t, addr)
		id := target.Do("CLIENT", "ID").Text
		c.Do("CLIENT", "TRACKING", "ON", "REDIRECT", id)
		c.Do("GET", "k")
		c.Do("CLIENT", "KILL", "ID", id)
		c.Send("SET", "k", "v")
		expectNext(t, c, "+OK", `>["tracking-redir-broken" :`+id+`]`)
		if info := c.Do("CLIENT", "TRACKINGINFO").String(); !strings.Contains(info, "broken_redirect") {
			t.Errorf("got %s", info)
		}
	})
}

func TestSwappingDatabasesInvalidatesEverything(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := dialRESP3(t, addr)
		c.Do("CLIENT", "TRACKING", "ON")
		c.Send("SWAPDB", "0", "1")
		c.Send("PING")
		expectNext(t, c, "+OK", `>["invalidate" nil]`, "+PONG")
	})
}
