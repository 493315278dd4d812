package conformance

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

const (
	readNew     = "XREADGROUP GROUP g c BLOCK 0 STREAMS s >"
	groupIsGone = `-NOGROUP No such key 's' or consumer group 'g' in XREADGROUP with GROUP option`
)

// entryOf is the reply that gives one entry of one stream.
func entryOf(key, id string) string { return fmt.Sprintf(`[[%q [[%q ["a" "1"]]]]]`, key, id) }

func (s *stage) add(key, id string) {
	s.Helper()
	s.expect("XADD "+key+" "+id+" a 1", `"`+id+`"`)
}

// run sends commands, with semicolons between them, that must not fail.
func (s *stage) run(commands string) {
	s.Helper()
	for command := range strings.SplitSeq(commands, ";") {
		if reply := s.admin.Do(strings.Fields(command)...); reply.IsError() {
			s.Fatalf("%s: %v", command, reply)
		}
	}
}

var streamScenarios = map[string]func(*stage){
	"every reader gets an entry, and one consumer of each group": func(s *stage) {
		s.run("XGROUP CREATE s g $ MKSTREAM; XGROUP CREATE s h $")
		first, second, other := s.block(readNew), s.block(readNew), s.block("XREADGROUP GROUP h c BLOCK 0 NOACK STREAMS s >")
		ahead, a, b := s.block("XREAD BLOCK 0 STREAMS s 1-1"), s.block("XREAD BLOCK 0 STREAMS none s $ $"), s.block("XREAD BLOCK 0 STREAMS s +")
		if all, needed := s.info("total_blocking_keys"), s.info("total_blocking_keys_on_nokey"); all != 2 || needed != 1 {
			s.Errorf("%d keys are waited for, and %d needed; want 2 and 1", all, needed)
		}
		s.add("s", "1-1")
		for _, w := range []waiter{first, other, a, b} {
			w.gets(entryOf("s", "1-1"))
		}
		s.add("s", "2-1")
		second.gets(entryOf("s", "2-1"))
		ahead.gets(entryOf("s", "2-1"))
		s.expect("XPENDING s g", `[:2 "1-1" "2-1" [["c" "2"]]]`)
	},
	"a reader outlasts its key": func(s *stage) {
		s.add("s", "5-0")
		w := s.block("XREAD BLOCK 0 STREAMS s $")
		s.run("DEL s; SET s text; FLUSHALL; RPUSH s x; DEL s; XADD s 5-0 a 1; XADD s MAXLEN 0 6-0 a 1")
		s.add("other", "7-0")
		s.run("RENAME other s")
		w.gets(entryOf("s", "7-0"))
	},
	"a consumer does not": func(s *stage) {
		for _, loss := range []string{
			"DEL s", "UNLINK s", "XGROUP DESTROY s g", "FLUSHDB", "FLUSHALL", "SWAPDB 0 1", "MOVE s 2", "RENAME s t", "PEXPIRE s 1",
			"XADD u * a 1; RENAME u s", "MULTI; XADD s * a 1; DEL s; EXEC",
		} {
			s.run("XGROUP CREATE s g $ MKSTREAM")
			w := s.block(readNew)
			s.run(loss)
			w.gets(groupIsGone)
		}
		s.run("XGROUP CREATE s g $ MKSTREAM")
		w := s.block(readNew)
		s.run("SET s text")
		w.gets(`-WRONGTYPE Operation against a key holding the wrong kind of value`)
	},
	"a consumer outlasts a group that is made again at once, and its own removal": func(s *stage) {
		s.run("XGROUP CREATE s g $ MKSTREAM")
		w := s.block(readNew)
		s.run("MULTI; DEL s; XGROUP CREATE s g $ MKSTREAM; EXEC; XGROUP DELCONSUMER s g c")
		s.add("s", "1-0")
		w.gets(entryOf("s", "1-0"))
	},
	"a transaction is read whole": func(s *stage) {
		s.run("XGROUP CREATE s g $ MKSTREAM; XGROUP CREATE t g $ MKSTREAM")
		a, b := s.block("XREAD BLOCK 0 COUNT 2 STREAMS s t $ $"), s.block("XREADGROUP GROUP g c BLOCK 0 COUNT 2 STREAMS s t > >")
		s.run("MULTI; XADD t 1 a 1; XADD s 1 a 1; XADD s 2 a 1; XADD s 3 a 1; EXEC")
		const both = `[["s" [["1-0" ["a" "1"]] ["2-0" ["a" "1"]]]] ["t" [["1-0" ["a" "1"]]]]]`
		a.gets(both)
		b.gets(both)
	},
	"a released entry is claimed": func(s *stage) {
		s.run("XGROUP CREATE s g $ MKSTREAM; XADD s 1 a 1; " + readNew)
		w := s.block("XREADGROUP GROUP g d BLOCK 0 CLAIM 1000000 STREAMS s >")
		s.run("XNACK s g FAIL IDS 1 1")
		w.Receive()
		s.expect("XPENDING s g", `[:1 "1-0" "1-0" [["d" "1"]]]`)
	},
	"a large entry is served": func(s *stage) {
		w, text := s.block("XREAD BLOCK 0 STREAMS s $"), strings.Repeat("x", 600_000)
		s.run("XADD other 1 a " + text + "; COPY other s")
		w.gets(`[["s" [["1-0" ["a" "` + text + `"]]]]]`)
	},
	"a wait times out": func(s *stage) {
		s.run("XGROUP CREATE s g $ MKSTREAM")
		s.expect("XREAD BLOCK 1 STREAMS s $", "*nil")
		s.expect("XREADGROUP GROUP g c BLOCK 1 CLAIM 5 STREAMS s >", "*nil")
	},
}

func TestEachEntryReachesOneConsumer(t *testing.T) {
	const clients, each = 6, 300
	eachDriver(t, func(t *testing.T, _, addr string) {
		s := &stage{t, addr, dialEmptied(t, addr, resp2)}
		s.run("XGROUP CREATE s g $ MKSTREAM; XGROUP CREATE t g $ MKSTREAM")
		var running sync.WaitGroup
		var acknowledged atomic.Int64
		for i := range clients {
			producer, consumer := testkit.Dial(t, addr), testkit.Dial(t, addr)
			running.Go(func() {
				for n := range each {
					producer.Do("XADD", []string{"s", "t"}[n%2], "ACKED", "MAXLEN", "9", "*", "a", strings.Repeat("x", n%100/99*100_000))
				}
			})
			running.Go(func() {
				for acknowledged.Load() < clients*each && !t.Failed() {
					for _, read := range consumer.Do("XREADGROUP", "GROUP", "g", fmt.Sprint(i), "BLOCK", "5", "STREAMS", "s", "t", ">", ">").Items {
						for _, entry := range read.Items[1].Items {
							if acknowledged.Add(1); consumer.Do("XACK", read.Items[0].Text, "g", entry.Items[0].Text).Int() != 1 {
								t.Errorf("%v was not pending", entry.Items[0])
							}
						}
					}
				}
			})
		}
		running.Wait()
		s.expect("XPENDING s g", "[:0 $nil $nil *nil]")
		s.expect("XREADGROUP GROUP g c STREAMS s t > >", "*nil")
	})
}
