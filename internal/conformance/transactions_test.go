package conformance

import (
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// transact returns the reply of EXEC.
func transact(c *testkit.Client, commands ...words) testkit.Reply {
	replies := pipeline(c, append(append([]words{{"MULTI"}}, commands...), words{"EXEC"}))
	return replies[len(replies)-1]
}

func TestFlashSaleSellsExactlyItsStock(t *testing.T) {
	const buyers = 200
	stock := max(*jobCount/100, 100)
	addr := servertest.Start(t, "auto", server.Options{})
	admin := testkit.Dial(t, addr)
	admin.Do("SET", "stock", strconv.Itoa(stock))
	var sold atomic.Int64
	var running sync.WaitGroup
	for buyer := range buyers {
		c := testkit.Dial(t, addr)
		running.Go(func() {
			for pipeline(c, []words{{"WATCH", "stock"}, {"GET", "stock"}})[1].Text != "0" && sold.Load() <= int64(stock) {
				if !transact(c, words{"DECR", "stock"}, words{"RPUSH", "orders", strconv.Itoa(buyer)}).Null {
					sold.Add(1)
				}
			}
		})
	}
	running.Wait()
	if orders, left := admin.Do("LLEN", "orders").Int(), admin.Do("GET", "stock").Text; sold.Load() != int64(stock) || orders != int64(stock) || left != "0" {
		t.Errorf("of %d: %d sold, %d orders, %s left", stock, sold.Load(), orders, left)
	}
}

// Some transfers cross databases, some have long work in the middle, and some run alone.
func TestTransfersKeepTheTotal(t *testing.T) {
	const accounts, transfers = 8, 300
	addr := servertest.Start(t, "auto", server.Options{})
	change := func(account, by int) []words {
		return []words{{"SELECT", strconv.Itoa(account % 2)}, {"INCRBY", "account" + strconv.Itoa(account), strconv.Itoa(by)}}
	}
	var writing, reading sync.WaitGroup
	var over atomic.Bool
	for _, between := range []words{{"PING"}, {"PING"}, {"SETRANGE", "large", "600000", "x"}, {"DEL", "large"}, {"DBSIZE"}, {"CONFIG", "GET", "hz"}} {
		c := testkit.Dial(t, addr)
		writing.Go(func() {
			for range transfers {
				amount := rand.IntN(100)
				if r := transact(c, append(append(change(rand.IntN(accounts), -amount), between), change(rand.IntN(accounts), amount)...)...); len(r.Items) != 5 {
					t.Errorf("with %v: %v", between, r)
				}
			}
		})
	}
	for range 3 {
		c := testkit.Dial(t, addr)
		reading.Go(func() {
			for last := false; !last && !t.Failed(); {
				last = over.Load()
				r := transact(c, words{"SELECT", "0"}, words{"MGET", "account0", "account2", "account4", "account6"},
					words{"SELECT", "1"}, words{"MGET", "account1", "account3", "account5", "account7"})
				total := 0
				for _, balance := range append(r.Items[1].Items, r.Items[3].Items...) {
					n, _ := strconv.Atoi(balance.Text) // an account that has not been used is null
					total += n
				}
				if total != 0 {
					t.Errorf("the total is %d: %v", total, r)
				}
			}
		})
	}
	writing.Wait()
	over.Store(true)
	reading.Wait()
}

func TestExpiryTripsAWatch(t *testing.T) {
	now := clockAt(time.UnixMilli(2_000_000_000_000))
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{Now: now.now}, "--hz", "1"))
	c.Do("SET", "k", "v", "PX", "10")
	c.Do("WATCH", "k")
	now.advance(11 * time.Millisecond)
	if r := transact(c, words{"PING"}); !r.Null {
		t.Errorf("after the key expired: %v", r)
	}
	c.Do("SET", "k", "v", "PX", "10")
	now.advance(11 * time.Millisecond)
	c.Do("WATCH", "k")
	if r := transact(c, words{"PING"}); r.Null {
		t.Error("a key that had already expired tripped the watch")
	}
}

func TestBlockedClientsAreServedAfterTheWholeTransaction(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{})
	s := &stage{t, addr, testkit.Dial(t, addr)}
	for _, between := range []words{{"PING"}, {"SETRANGE", "large", "5000000", "x"}, {"DBSIZE"}} {
		s.admin.Do("FLUSHALL")
		mover := s.block("BLMOVE q r LEFT LEFT 0")
		r := transact(s.admin, words{"RPUSH", "q", "a", "b"}, between, words{"LPOP", "q"})
		if moved := mover.Receive().Text; r.Items[2].Text != "a" || moved != "b" {
			t.Errorf("with %v: EXEC gave %v, and the waiter %q", between, r, moved)
		}
	}
}

func TestATransactionThatFollowsAScriptCanLeaveTheLoop(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	replies := pipeline(c, []words{{"EVAL", "return 1", "0"}, {"MULTI"}, {"INCR", "a"}, {"CONFIG", "GET", "hz"}, {"EXEC"}, {"GET", "a"}})
	if got, want := replies[4].String()+replies[5].String(), `[:1 ["hz" "10"]]"1"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADisconnectionEndsItsWatches(t *testing.T) {
	addr := servertest.Start(t, "auto", server.Options{})
	s, c := &stage{t, addr, testkit.Dial(t, addr)}, testkit.Dial(t, addr)
	c.Do("WATCH", "a", "b", "a")
	if clients, keys := s.info("watching_clients"), s.info("total_watched_keys"); clients != 1 || keys != 2 {
		t.Errorf("%d clients watch %d keys, want 1 and 2", clients, keys)
	}
	c.Close()
	testkit.Eventually(t, "nothing is watched", func() bool { return s.info("watching_clients")+s.info("total_watched_keys") == 0 })
}

func TestATransactionCountsTowardsTheQueryLimit(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{}, "--client-query-buffer-limit", "1mb"))
	c.Do("MULTI")
	for queued := range 200 {
		if _, err := c.TryDo("SET", "k", string(make([]byte, 10_000))); err != nil {
			if queued < 100 {
				t.Errorf("closed after only %d commands", queued)
			}
			return
		}
	}
	t.Error("2 MB were queued")
}
