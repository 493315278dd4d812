package sorrel_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sorreldb/sorrel"
	"github.com/sorreldb/sorrel/sorreltest"
)

func TestStringsAndKeys(t *testing.T) {
	db, ctx := sorreltest.Start(t), t.Context()
	of(db.SetNX(ctx, "a", 1, time.Minute)).is(t, true)
	of(db.SetNX(ctx, "a", 2, time.Minute)).is(t, false)
	of(db.SetNX(ctx, "b", "", 0)).is(t, true)
	of(db.IncrBy(ctx, "a", 4)).is(t, int64(5))
	of(db.MGet(ctx, "a", "missing", "b")).is(t, map[string]string{"a": "5", "b": ""})
	of(db.TTL(ctx, "a")).is(t, time.Minute)
	of(db.Persist(ctx, "a")).is(t, true)
	of(db.TTL(ctx, "a")).is(t, time.Duration(0))
	of(db.Expire(ctx, "a", time.Nanosecond)).is(t, true)
	of(db.Exists(ctx, "a")).is(t, true)
	db.Advance(2 * time.Millisecond)
	of(db.TTL(ctx, "a")).fails(t, sorrel.ErrNotFound)
	of(db.Del(ctx, "a", "b")).is(t, int64(1))
	of(0, db.Set(ctx, "a", 1, -time.Second)).fails(t, "invalid expire time")

	of(db.SetBit(ctx, "bits", 9, true)).is(t, false)
	of(db.GetBit(ctx, "bits", 9)).is(t, true)
	of(db.BitCount(ctx, "bits")).is(t, int64(1))
	of(db.PFAdd(ctx, "seen", "x", "y", "x")).is(t, true)
	of(db.PFCount(ctx, "seen")).is(t, int64(2))
	_, err := db.LLen(ctx, "bits")
	if reply, _ := errors.AsType[sorrel.Error](err); reply.Code() != "WRONGTYPE" {
		t.Errorf("a list command on a string gave %v", err)
	}
}

func TestCollections(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		db, ctx := sorreltest.StartWith(t, sorrel.Options{Now: func() time.Time { return time.UnixMilli(7) }}), t.Context()
		c, err := db.Conn()
		must(t, err)
		_, err = c.Do(ctx, "HELLO", protocol)
		must(t, err)

		of(c.HSet(ctx, "h", "a", 1, "b", "x")).is(t, int64(2))
		of(c.HIncrBy(ctx, "h", "a", 2)).is(t, int64(3))
		of(c.HGetAll(ctx, "h")).is(t, map[string]string{"a": "3", "b": "x"})
		of(c.HDel(ctx, "h", "a")).is(t, int64(1))
		of(c.HGet(ctx, "h", "a")).fails(t, sorrel.ErrNotFound)

		of(c.RPush(ctx, "l", "c", "d")).is(t, int64(2))
		of(c.LPush(ctx, "l", "b", "a")).is(t, int64(4))
		of(c.LPop(ctx, "l")).is(t, "a")
		of(c.RPop(ctx, "l")).is(t, "d")
		of(c.LRange(ctx, "l", 0, -1)).is(t, []string{"b", "c"})

		of(c.SAdd(ctx, "s", "a", "b")).is(t, int64(2))
		of(c.SRem(ctx, "s", "a")).is(t, int64(1))
		of(c.SIsMember(ctx, "s", "b")).is(t, true)
		of(c.SMembers(ctx, "s")).is(t, []string{"b"})
		of(c.SCard(ctx, "s")).is(t, int64(1))

		low, high := sorrel.Scored{Member: "low", Score: 0.1}, sorrel.Scored{Member: "high", Score: math.Inf(1)}
		of(c.ZAdd(ctx, "z", high.Member, high.Score)).is(t, true)
		of(c.ZIncrBy(ctx, "z", low.Member, low.Score)).is(t, low.Score)
		of(c.ZScore(ctx, "z", "high")).is(t, high.Score)
		of(c.ZRank(ctx, "z", "high")).is(t, int64(1))
		of(c.ZRange(ctx, "z", 0, -1)).is(t, []sorrel.Scored{low, high})
		of(c.ZRevRange(ctx, "z", 0, 0)).is(t, []sorrel.Scored{high})
		of(c.ZRangeByScore(ctx, "z", math.Inf(-1), 1)).is(t, []sorrel.Scored{low})
		of(c.ZRem(ctx, "z", "low")).is(t, int64(1))
		of(c.ZRank(ctx, "z", "low")).fails(t, sorrel.ErrNotFound)
		of(c.ZCard(ctx, "z")).is(t, int64(1))
		of(c.GeoAdd(ctx, "g", "Greenwich", 0, 51.48)).is(t, true)
		of(c.GeoSearch(ctx, "g", 0.01, 51.48, 1000)).is(t, []string{"Greenwich"})

		entries := []sorrel.Entry{{ID: "7-0", Fields: map[string]string{"n": "1"}}}
		go func() {
			awaitBlocked(t, db.DB)
			_, _ = db.XAdd(ctx, "x", "n", 1) // XRead shows the outcome
		}()
		of(c.XRead(ctx, "x", "$", 10)).is(t, entries)
		of(c.XRange(ctx, "x", "-", "+", 10)).is(t, entries)
		of(c.XLen(ctx, "x")).is(t, int64(1))
	}
}

func TestArguments(t *testing.T) {
	db, ctx := open(t, sorrel.Options{Settings: map[string]string{"proto-max-bulk-len": "1mb"}}), t.Context()
	type id string
	of(db.Eval(ctx, "return ARGV", nil, id("x"), json.RawMessage("{}"), []byte{0, 255}, uint8(7), -1, float32(0.1), true, []string{"a", "b"})).
		is(t, []any{"x", "{}", "\x00\xff", "7", "-1", "0.1", "1", "a", "b"})
	of(db.Eval(ctx, "redis.setresp(3) return {true, {double=1.5}, {map={a=1}}}", nil)).is(t, []any{true, 1.5, map[string]any{"a": int64(1)}})
	of(db.Do(ctx)).fails(t, "needs a name")
	of(db.Do(ctx, "ECHO", nil)).fails(t, "cannot be")
	of(db.Do(ctx, "EXPIRE", "k", time.Second)).fails(t, "time.Duration")
	of(db.Do(ctx, "ECHO", make([]byte, 1<<20+1))).fails(t, "proto-max-bulk-len")
	ended, cancel := context.WithCancel(ctx)
	cancel()
	of(0, db.Set(ended, "k", "v", 0)).fails(t, context.Canceled)
	of(db.Exists(ctx, "k")).is(t, false)
}

func TestBatchKeepsItsOrderThroughLongWork(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	large, many := strings.Repeat("x", 1<<20), make([]string, 5000)
	var commands []sorrel.Command
	for i := range many {
		many[i] = strconv.Itoa(i)
		commands = append(commands, sorrel.Command{"SET", "key:" + many[i], i})
	}
	replies, err := db.Batch(ctx, append(commands,
		sorrel.Command{"SET", "large", large}, sorrel.Command{"GET", "large"}, sorrel.Command{"INCR", "large"},
		sorrel.Command{"RPUSH", "list", many}, sorrel.Command{"EVAL", "return redis.call('llen', 'list')", 0},
		sorrel.Command{"BLPOP", "none", 0.001}, sorrel.Command{"GET", "key:4999"})...)
	of(0, err).fails(t, "not an integer")
	for i, want := range []any{"OK", large, err, int64(5000), int64(5000), nil, "4999"} {
		of(replies[len(many)+i], nil).is(t, want)
	}
	removed := 0
	for key, err := range db.Scan(ctx, "key:*") {
		must(t, err)
		of(db.Del(ctx, key)).is(t, int64(1))
		removed++
	}
	of(removed, nil).is(t, len(many))
}

func TestTransactionThatIsRefusedRunsNothing(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	of(db.Transaction(ctx, sorrel.Command{"SET", "k", 1}, sorrel.Command{"GET"})).fails(t, "wrong number of arguments")
	of(db.Do(ctx, "ACL", "SETUSER", "default", "-multi")).is(t, "OK")
	of(db.Transaction(ctx, sorrel.Command{"SET", "k", 1})).fails(t, "NOPERM")
	of(db.Exists(ctx, "k")).is(t, false)
}

func TestWatchLosesNoUpdate(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	must(t, db.Set(ctx, "marks", "", 0))
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			var lent *sorrel.Conn
			first := true
			of(0, db.Watch(ctx, []string{"marks"}, func(c *sorrel.Conn) error {
				marks, err := c.Get(ctx, "marks")
				if lent = c; first { // make sure of a conflict
					first = false
					_, err = db.Do(ctx, "APPEND", "marks", "x")
				}
				if err == nil {
					_, err = c.Transaction(ctx, sorrel.Command{"SET", "marks", marks + "x"})
				}
				return err
			})).is(t, 0)
			of(lent.Get(ctx, "marks")).fails(t, sorrel.ErrClosed)
		})
	}
	writers.Wait()
	of(db.Get(ctx, "marks")).is(t, strings.Repeat("x", 16))
}
