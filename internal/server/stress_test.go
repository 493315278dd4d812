package server_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestAFieldMayExpireInAKeyThatAClientWaitsFor(t *testing.T) {
	var millis atomic.Int64
	millis.Store(1_800_000_000_000)
	now := func() time.Time { return time.UnixMilli(millis.Load()) }
	addr := servertest.Start(t, "net", server.Options{Now: now}, "--hz", "1")
	waiter, c := testkit.Dial(t, addr), testkit.Dial(t, addr)
	waiter.Write(request("BLPOP", "k", "0"))
	testkit.Eventually(t, "it waits", func() bool { return infoField(c, "blocked_clients") == 1 })
	c.Do("HSET", "k", "brief", "1", "lasting", "2")
	c.Do("HPEXPIRE", "k", "1", "FIELDS", "1", "brief")
	millis.Add(10)
	c.Write(request("HLEN", "k") + request("INCR", "other") + request("INCR", "another"))
	for range 3 {
		if reply := c.Receive(); reply.Int() != 1 {
			t.Errorf("got %s", reply)
		}
	}
}

// mixedCommands run in every mode. Their words are expanded by mixer.word.
const mixedCommands = `SET s V; SET s V PX ms; GET s; GETDEL s; MGET s s s; MSET s V s V; COPY s s REPLACE; RENAME s s; PEXPIRE s ms; PERSIST s;
	MSET pairs; DEL names; EXISTS names; MOVE s db; SELECT db; DBSIZE; RANDOMKEY; SCAN 0 COUNT 5000; KEYS n1*; INFO; MEMORY USAGE c;
	HSET c pairs; HSET c n n; HPEXPIRE c ms FIELDS 2 n n; HSETEX c PX ms FIELDS 1 n n; HGETALL c; HLEN c; HDEL c names;
	SADD c names; SREM c names; SUNIONSTORE c c c; SPOP c 2000; ZUNIONSTORE c 2 c c; ZRANGE c 0 -1; ZPOPMIN c 2000; BZPOPMIN c c 0.005;
	RPUSH c names; LPUSH c n; LPOP c 3000; LREM c 0 n; BLPOP c c 0.005; BLMOVE c c LEFT RIGHT 0.005; SORT c BY n* ALPHA LIMIT 0 5 STORE c;
	DEL c; DEL c c; COPY c c REPLACE; RENAME c c; PEXPIRE c ms; MOVE c db; SWAPDB db db`

type mixer struct{ *rand.Rand }

func (m mixer) word(word string) []string {
	numbered := func(prefix string, n int) string { return prefix + strconv.Itoa(m.IntN(n)) }
	switch word {
	case "s", "c":
		return []string{numbered(word, 8)}
	case "n":
		return []string{numbered(word, 20000)}
	case "db":
		return []string{numbered("", 2)}
	case "ms":
		return []string{numbered("1", 10)}
	case "V":
		return []string{strings.Repeat(numbered("", 10), 1+m.IntN(1<<m.IntN(21)))}
	case "names", "pairs":
		words := make([]string, 2+2*m.IntN(1<<m.IntN(13)))
		for i := range words {
			words[i] = numbered("n", 20000)
		}
		return words
	}
	return []string{word}
}

// This is most searching under -race and -tags memcheck.
func TestShortLongAndGateCommandsMixWithExpiryAndCompaction(t *testing.T) {
	const clients, rounds, pipeline = 6, 40, 8
	templates := strings.Split(mixedCommands, ";")
	eachDriver(t, func(t *testing.T, addr string) {
		var running sync.WaitGroup
		for range clients {
			c, m := testkit.Dial(t, addr), mixer{rand.New(rand.NewPCG(rand.Uint64(), 0))}
			running.Go(func() {
				for range rounds {
					var names [pipeline]string
					for i := range names {
						var args []string
						for word := range strings.FieldsSeq(templates[m.IntN(len(templates))]) {
							args = append(args, m.word(word)...)
						}
						names[i] = args[0]
						c.Send(args...)
					}
					if err := c.TryFlush(); err != nil {
						t.Error(err)
						return
					}
					for _, name := range names {
						reply, err := c.TryReceive()
						if err != nil || name == "GET" && reply.Text != "" && strings.Trim(reply.Text, reply.Text[:1]) != "" {
							t.Errorf("%s: got %.80q, %v", name, reply.Text, err)
							return
						}
					}
				}
			})
		}
		running.Wait()
		c := testkit.Dial(t, addr)
		c.Do("FLUSHALL")
		testkit.Eventually(t, "all is freed", func() bool {
			return infoField(c, "lazyfree_pending_objects") == 0 && infoField(c, "allocator_allocated") == 0
		})
	}, "--hz", "500")
}
