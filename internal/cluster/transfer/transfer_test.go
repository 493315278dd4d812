package transfer

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var elements = flag.Int("elements", 20_000, "in each large value; a string has 100 bytes for each")

const ballast = `r('SETRANGE', '{m}' .. i, 1000, 'x')`

// frameSizes is a tap that notes its largest frame.
type frameSizes struct{ largest atomic.Int64 }

func (f *frameSizes) Append(frame, _ []byte, _ int64) int64 {
	f.largest.Store(max(f.largest.Load(), int64(len(frame))))
	return 0
}

func (f *frameSizes) Kick() {}

func TestLargeValuesArriveExactlyAndInSmallFrames(t *testing.T) {
	s, n := newStage(t), *elements
	s.source.repeat(n, `r('RPUSH', '{m}list', i, 'element' .. i) r('SADD', '{m}set', i, 'member' .. i)
		r('ZADD', '{m}zset', i / 7, 'member' .. i) r('HSET', '{m}hash', 'field' .. i, i)
		if i % 3 == 0 then r('HPEXPIRE', '{m}hash', 1000000 + i, 'FIELDS', 1, 'field' .. i) end
		r('SETRANGE', '{m}text', i * 100, i) r('XADD', '{m}stream', i .. '-1', 'name' .. i % 3, i, 'other', 'value')`)
	longName := "{m}" + strings.Repeat("k", engine.ShortBytes)
	s.source.run("ZADD {m}zset -inf first inf last", "EXPIRE {m}list 500", "EXPIRE {m}text 600", "SET "+longName+" 1",
		"XGROUP CREATE {m}stream long 0", "XGROUP CREATE {m}stream short 0", "XGROUP CREATECONSUMER {m}stream short idle",
		"XREADGROUP GROUP long one COUNT 3000 STREAMS {m}stream >", "XREADGROUP GROUP short one COUNT 10 STREAMS {m}stream >")
	s.millis.Add(5000)
	s.source.run("XREADGROUP GROUP long two COUNT 3000 STREAMS {m}stream >", "XCLAIM {m}stream long two 0 7-1",
		"XNACK {m}stream long FAIL IDS 2 9-1 5-1", "XTRIM {m}stream MINID 100", "XDEL {m}stream 200-1",
		"XADD {m}stream IDMP producer message * a b")
	var journal frameSizes
	s.target.Engine().Alone(func(tx *engine.Tx) { tx.SetTap(&journal) })
	s.begin()
	s.flow()
	s.finish()
	if largest := journal.largest.Load(); largest > engine.ShortBytes+100 {
		t.Errorf("a frame of %d bytes was journalled", largest)
	}
	s.expectSame("KEYS *", "LRANGE {m}list 0 -1", "SMEMBERS {m}set", "ZRANGE {m}zset 0 -1 WITHSCORES", "HGETALL {m}hash",
		"HPEXPIRETIME {m}hash FIELDS 3 field1 field3 field9999", "GET {m}text", "GET "+longName, "PEXPIRETIME {m}list", "PEXPIRETIME {m}text",
		"XRANGE {m}stream - +", "XINFO GROUPS {m}stream", "XINFO CONSUMERS {m}stream short", "XPENDING {m}stream long - + 10000",
		"XPENDING {m}stream short - + 100", "XINFO STREAM {m}stream", "XADD {m}stream IDMP producer message * a b")
}

func TestWritesOnBothSidesOfTheWalkArrive(t *testing.T) {
	s := newStage(t)
	s.source.repeat(4000, ballast+` r('RPUSH', '{m}list' .. i % 500, i)`)
	s.source.run("SETRANGE {m}large 1000000 x", "SET stays 1")
	s.beginAndStall()
	blocked := testkit.Dial(t, s.source.addr)
	var checks []string
	for i := range 100 {
		s.source.run(fmt.Sprintf("APPEND {m}%d y", i+1), fmt.Sprintf("RENAME {m}%d {m}renamed%d", i+1000, i), fmt.Sprintf("PEXPIRE {m}%d 5", i+2000),
			fmt.Sprintf("LMOVE {m}list%d {m}list%d LEFT RIGHT", i, i+1), fmt.Sprintf("RPUSH {m}new%d a", i), "INCR stays")
		blocked.Send("BLMOVE", fmt.Sprint("{m}empty", i), fmt.Sprint("{m}list", i+200), "LEFT", "LEFT", "0")
		blocked.Flush()
		s.source.run(fmt.Sprintf("RPUSH {m}empty%d a", i))
		blocked.Receive()
		checks = append(checks, fmt.Sprintf("MGET {m}%d {m}renamed%d", i+1, i))
	}
	s.source.repeat(100, `r('COPY', '{m}list' .. i + 300, '{m}list' .. i + 399, 'REPLACE')`)
	s.millis.Add(10)
	s.flow()
	s.source.run("COPY {m}large {m}copy", "APPEND {m}large z", "SET {m}sent "+strings.Repeat("v", 3*maxCopiedBytes))
	s.finish()
	for i := range 500 {
		checks = append(checks, fmt.Sprintf("LRANGE {m}list%d 0 -1", i))
	}
	s.expectSame(append(checks, "KEYS {m}*", "MGET {m}large {m}copy {m}sent")...)
	if s.target.run("EXISTS stays").String() != ":0" {
		t.Error("a key of another slot has moved")
	}
}

func TestASlotThatEmptiesAndFillsBehindTheWalk(t *testing.T) {
	s := newStage(t)
	s.source.repeat(4000, ballast)
	s.beginAndStall()
	for i := range 4000 {
		s.source.Send("DEL", fmt.Sprint("{m}", i+1))
	}
	for i := range 1000 {
		s.source.Send("INCR", fmt.Sprint("{m}new", i))
	}
	s.source.Flush()
	for range 5000 {
		s.source.Receive()
	}
	s.flow()
	s.finish()
	s.expectSame("KEYS *")
}

func TestACautiousTransferHasOnlyScriptsWait(t *testing.T) {
	const script = "EVAL redis.call('APPEND','{m}one',1)redis.call('RENAME','{m}two','{m}three')redis.call('APPEND','{m}grown',1) "
	for caution, declared := range map[engine.Caution]string{engine.Wary: "1 {m}", engine.Certain: "0"} {
		s := newStage(t)
		s.caution = caution
		s.source.repeat(2000, ballast)
		s.source.run("SETRANGE {m}one 5000000 x", "SETRANGE {m}two 5000000 x")
		s.beginAndStall()
		scripted := testkit.Dial(t, s.source.addr)
		scripted.Send(strings.Fields(script + declared)...)
		scripted.Flush()
		s.source.run("SETRANGE {m}grown 500000 x", "INCR stays", "STRLEN {m}one")
		if caution == engine.Wary {
			s.source.run("EVAL return(redis.call('INCR',KEYS[1])) 1 stays")
		}
		s.flow()
		if reply := scripted.Receive(); reply.IsError() {
			t.Fatal(reply)
		}
		s.finish()
		s.expectSame("KEYS {m}*", "MGET {m}one {m}three {m}grown")
	}
}

func TestAScriptThatOnlyReadsSendsNothing(t *testing.T) {
	s := newStage(t)
	s.source.run("SETRANGE {m}one 5000000 x", "SETRANGE {m}two 5000000 x")
	s.beginAndStall()
	s.source.repeat(1, `r('STRLEN', '{m}one') r('EXISTS', '{m}one', '{m}two')`)
	s.source.run("EVAL_RO return(redis.call('STRLEN',KEYS[2])) 2 {m}one {m}two")
	if backlog := s.backlog(walk); backlog > 2*windowBytes {
		t.Errorf("%d bytes have been read while the server waited", backlog)
	}
	s.flow()
	s.finish()
	s.expectSame("KEYS *", "MGET {m}one {m}two")
}

func TestAScriptFindsThatWhatIsBeingSentHasExpired(t *testing.T) {
	s := newStage(t)
	s.source.run("SETRANGE {m}text 5000000 x", "PEXPIRE {m}text 5")
	s.source.repeat(100, `r('HSETEX', '{m}hash', 'PX', i, 'FIELDS', 1, i, ('x'):rep(50000))`)
	s.source.Engine().Freeze(true)
	s.beginAndStall()
	s.millis.Add(50)
	s.source.repeat(1, `r('STRLEN', '{m}text') r('HLEN', '{m}hash')`)
	s.flow()
	if err := <-s.walked; !errors.Is(err, engine.ErrUndeclared) {
		t.Errorf("CatchUp gave %v", err)
	}
}

// Some commands know their result before they have looked at every key.
func TestAScriptsWritesNameKeysThatTheyDoNotLookAt(t *testing.T) {
	s := newStage(t)
	s.source.repeat(4000, ballast+` r('SADD', '{m}set' .. i % 100, i) r('RPUSH', '{m}list' .. i % 100, i)`)
	s.beginAndStall()
	s.source.repeat(99, `local absent, set = '{m}absent' .. i, '{m}set' .. i
		r('SORT', '{m}list' .. i, 'LIMIT', 0, 2, 'GET', '{m}*', 'STORE', '{m}sorted')
		r('RENAME', '{m}sorted', '{m}list' .. i)
		r('SINTERSTORE', '{m}' .. i, absent, set) r('SDIFFSTORE', '{m}' .. i + 100, absent, set)
		r('ZINTERSTORE', '{m}' .. i + 200, 2, absent, set) r('ZDIFFSTORE', '{m}' .. i + 300, 2, absent, set)`)
	s.flow()
	s.finish()
	s.expectSame("KEYS *")
	for i := range 100 {
		s.expectSame(fmt.Sprintf("LRANGE {m}list%d 0 -1", i))
	}
}

func TestABusyTargetStillReads(t *testing.T) {
	s := newStage(t)
	s.begin()
	s.flow()
	testkit.Eventually(t, "the walk is over", func() bool { return len(s.walked) > 0 })
	s.target.Engine().Alone(func(*engine.Tx) {
		s.source.run("SET {m}small 1", "SET {m}large "+strings.Repeat("v", 2*maxInFlightBytes))
		testkit.Eventually(t, "all that may be in flight has been sent", func() bool { return s.sent.Load() >= maxInFlightBytes })
	})
	s.finish()
	s.expectSame("MGET {m}small {m}large")
}

func TestCompactionWaitsForABulkyTransfer(t *testing.T) {
	s := newStage(t)
	s.source.run("SETRANGE {m}large 34000000 x")
	s.begin()
	s.flow()
	testkit.Eventually(t, "compaction is put off", s.target.Instance().PutsOffCompaction)
	s.sender.Close()
	if s.outcome() == nil || s.target.Instance().PutsOffCompaction() {
		t.Error("compaction is still put off after a failure")
	}
}

func TestEvictionsArrive(t *testing.T) {
	s := newStage(t)
	s.source.repeat(4000, ballast+` if i % 2 == 0 then r('EXPIRE', '{m}' .. i, 1000) end`)
	s.beginAndStall()
	s.source.run("CONFIG SET maxmemory-policy volatile-random maxmemory 1")
	testkit.Eventually(t, "the keys are evicted", func() bool { return s.source.run("DBSIZE").String() == ":2000" })
	s.source.run("CONFIG SET maxmemory 0")
	s.flow()
	s.finish()
	s.expectSame("KEYS *")
}

func TestTheTargetIsSilentAndExpiresNothing(t *testing.T) {
	s := newStage(t)
	s.target.run("CONFIG SET notify-keyspace-events KEAn", "FUNCTION FLUSH")
	listener := testkit.Dial(t, s.target.addr)
	listener.Do("PSUBSCRIBE", "*")
	library := func(name, result string) string {
		return fmt.Sprintf("#!lua name=%s\nredis.register_function('%[1]s', function() return '%s' end)", name, result)
	}
	s.source.Do("FUNCTION", "LOAD", library("both", "old"))
	s.source.Do("FUNCTION", "LOAD", library("one", "sent"))
	s.target.Do("FUNCTION", "LOAD", library("both", "new"))
	s.source.Engine().Freeze(true)
	s.source.run("SET {m}key 1 PX 5", "HSETEX {m}hash PX 5 FIELDS 1 a b")
	s.millis.Add(1000)
	s.begin()
	s.flow()
	testkit.Eventually(t, "the walk is over", func() bool { return len(s.walked) > 0 })
	s.millis.Add(-1000)
	s.source.run("PERSIST {m}key", "HPERSIST {m}hash FIELDS 1 a")
	s.finish()
	s.millis.Add(1000)
	s.expectSame("GET {m}key", "HGETALL {m}hash", "FCALL one 0")
	if got := s.target.run("FCALL both 0").Text; got != "new" {
		t.Errorf("the target's own library gave %q", got)
	}
	s.target.run("PUBLISH end 1")
	if got := listener.Receive().String(); !strings.Contains(got, `"end"`) {
		t.Errorf("a subscriber got %s", got)
	}
}

func TestWritersThatOutrunTheTargetArePaced(t *testing.T) {
	const clients, valueBytes = 4, 50_000
	s := newStage(t)
	s.source.repeat(4000, ballast)
	s.beginAndStall()
	var (
		writing sync.WaitGroup
		stop    atomic.Bool
	)
	for i := range clients {
		c := testkit.Dial(t, s.source.addr)
		writing.Go(func() {
			for value := strings.Repeat("v", valueBytes); !stop.Load(); {
				if reply, err := c.TryDo("MSET", fmt.Sprint("{m}hot", i), value, "{m}other", "1"); err != nil || reply.IsError() {
					t.Error(reply, err)
					return
				}
			}
		})
	}
	testkit.Eventually(t, "the writers wait", s.sender.sink.Paced)
	s.source.run("SET elsewhere 1", "GET {m}other")
	if backlog := s.backlog(writers); backlog > windowBytes+2*clients*valueBytes {
		t.Errorf("the writers are %d bytes ahead", backlog)
	}
	s.flow()
	testkit.Eventually(t, "the tail is short", func() bool { return len(s.walked) > 0 })
	stop.Store(true)
	writing.Wait()
	s.finish()
	s.expectSame("KEYS {m}*", "MGET {m}hot0 {m}hot3")
}

func TestWhatEndsATransfer(t *testing.T) {
	depose := func(n node) {
		n.Engine().Alone(func(tx *engine.Tx) {
			tx.SetFollower(true)
			tx.SetFollower(false) // and it leads again
		})
	}
	for name, c := range map[string]struct {
		happen func(*stage)
		want   string
	}{
		"FLUSHALL":           {func(s *stage) { s.source.run("FLUSHALL") }, engine.ErrFlushed.Error()},
		"FLUSHALL of a part": {func(s *stage) { s.source.serve(moving); s.source.run("FLUSHALL") }, engine.ErrFlushed.Error()},
		"a deposed source":   {func(s *stage) { depose(s.source) }, engine.ErrJournalChanged.Error()},
		"a deposed target":   {func(s *stage) { depose(s.target) }, engine.ErrJournalChanged.Error()},
		"a full target":      {func(s *stage) { s.target.run("CONFIG SET maxmemory 1") }, "OOM"},
		"nothing to evict":   {func(s *stage) { s.target.run("CONFIG SET maxmemory 1 maxmemory-policy allkeys-lru") }, "OOM"},
		"an undeclared key":  {func(s *stage) { s.source.repeat(1, `r('APPEND', '{m}large', 1)`) }, engine.ErrUndeclared.Error()},
		"a broken link":      {func(s *stage) { _ = s.sender.stream.Close() }, "link"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.source.run("SETRANGE {m}large 5000000 x")
			s.beginAndStall()
			testkit.Eventually(t, "the receiver has begun", func() bool { return s.reports.Load() > 0 })
			c.happen(s)
			s.flow()
			if err := <-s.walked; err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("CatchUp gave %v, not %q", err, c.want)
			}
			if s.sender.Drain() == nil || s.outcome() == nil {
				t.Error("the transfer succeeded")
			}
			s.source.run("APPEND {m}large y")
		})
	}
}

func TestServedSlotsAreNotOverwritten(t *testing.T) {
	s := newStage(t)
	s.target.serve(slot.Every())
	s.source.run("SET {m} 1")
	s.begin()
	s.flow()
	if err := s.outcome(); !errors.Is(err, errServed) || <-s.walked == nil || s.target.run("DBSIZE").String() != ":0" {
		t.Errorf("Receive gave %v", err)
	}
}

func TestWhatCannotWaitIsBounded(t *testing.T) {
	o, huge := newOutbox(), make([]byte, maxPartWeight)
	for range maxOutboxBytes/maxPartWeight + 1 {
		must(t, o.add(writers, huge))
	}
	if err := o.add(writers, []byte("more")); !errors.Is(err, errOutrun) {
		t.Errorf("a full outbox gave %v", err)
	}
}
