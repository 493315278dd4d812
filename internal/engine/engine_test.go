package engine

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/testkit"
)

const startMillis = 1_800_000_000_000

type fixture struct {
	*testing.T
	*Engine
	millis atomic.Int64
}

func newFixture(t *testing.T) *fixture { return startFixture(t, false) }

func startFixture(t *testing.T, bySlot bool) *fixture {
	f := &fixture{T: t}
	f.millis.Store(startMillis)
	var err error
	f.Engine, err = New(Options{
		Databases: 2, Cores: 1, Workers: 4, MaxLong: 3, BySlot: bySlot,
		Hz: func() int { return 500 }, Now: func() time.Time { return time.UnixMilli(f.millis.Load()) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	return f
}

func (f *fixture) keys(write bool, names ...string) []Key {
	var keys []Key
	for _, name := range names {
		keys = append(keys, Key{Name: []byte(name), Hash: f.Hash([]byte(name)), Write: write})
	}
	return keys
}

// short runs work on worker 0, and returns the Retry of a busy key.
func (f *fixture) short(keys []Key, work func(*Tx)) *Retry {
	w := f.Worker(0)
	defer w.Leave()
	for !w.enter() { // the janitor can hold the share for a moment
	}
	tx, retry := w.Begin(Short, 0, keys)
	if retry == nil {
		work(tx)
		tx.Commit(nil)
	}
	return retry
}

// mustShort is short where nothing can be in the way.
func (f *fixture) mustShort(keys []Key, work func(*Tx)) {
	if f.short(keys, work) != nil {
		panic("the transaction could not begin")
	}
}

// begin starts a transaction that needs admitting, and returns it with the function that ends it.
func (f *fixture) begin(worker int, mode Mode, keys []Key) (*Tx, func()) {
	release := f.Admit(mode)
	tx, retry := f.Worker(worker).Begin(mode, 0, keys)
	if retry != nil {
		panic("the transaction could not begin")
	}
	return tx, func() {
		tx.Commit(nil)
		f.Worker(worker).Leave()
		release()
	}
}

func (f *fixture) set(name string, body []byte, expireAt int64) {
	keys := f.keys(true, name)
	if f.short(keys, func(tx *Tx) { tx.Write(&keys[0]).Set(keyspace.String, body, expireAt) }) != nil {
		f.Fatalf("%s is busy", name)
	}
}

func (f *fixture) get(name string) (body []byte) {
	keys := f.keys(false, name)
	if f.short(keys, func(tx *Tx) {
		if e := tx.Read(&keys[0]); e.Exists() {
			body = append([]byte{}, e.Bytes()...)
		}
	}) != nil {
		f.Fatalf("%s is busy", name)
	}
	return body
}

func (f *fixture) count() (n int, err error) {
	f.mustShort(nil, func(tx *Tx) { n, err = tx.Count() })
	return n, err
}

// neighbour returns another name in the same shard.
func (f *fixture) neighbour(name string) string {
	for i := 0; ; i++ {
		if other := strconv.Itoa(i); f.shardOf(f.Hash([]byte(other))) == f.shardOf(f.Hash([]byte(name))) {
			return other
		}
	}
}

func TestLongWorkDelaysOnlyThoseWhoNeedItsKeys(t *testing.T) {
	f := newFixture(t)
	_, end := f.begin(1, Long, append(f.keys(false, "read"), f.keys(true, "written")...))
	var waits []*Retry
	for _, tc := range []struct {
		name         string
		write, waits bool
	}{
		{"read", false, false}, {"read", true, true}, {"written", false, true}, {"written", true, true},
		{f.neighbour("written"), true, false},
	} {
		retry := f.short(f.keys(tc.write, tc.name), func(*Tx) {})
		if (retry != nil) != tc.waits {
			t.Errorf("%+v: got retry %v", tc, retry)
		}
		if retry != nil {
			waits = append(waits, retry)
		}
	}
	if _, retry := f.Worker(2).Begin(Long, 0, f.keys(false, "other", "read")); retry == nil {
		t.Fatal("a second long reader went ahead of a waiting writer")
	}
	f.set("other", nil, keyspace.NoExpiry) // the refused attempt left no mark
	end()
	for _, retry := range waits {
		retry.Wait()
	}
	f.set("read", nil, keyspace.NoExpiry)
	f.set("written", nil, keyspace.NoExpiry)
}

// Otherwise long work that cannot begin would be tried again and again, at the cost of a core.
func TestAWaitForABusyKeyEndsOnlyWithItsMark(t *testing.T) {
	f := newFixture(t)
	names := []string{"a", f.neighbour("a")}
	if f.Hash([]byte(names[0])) > f.Hash([]byte(names[1])) {
		slices.Reverse(names) // so that the refused attempt has a mark to take back
	}
	_, end := f.begin(1, Long, f.keys(true, names[1]))
	_, retry := f.Worker(2).Begin(Long, 0, f.keys(true, names...))
	var woken atomic.Bool
	go func() {
		retry.Wait()
		woken.Store(true)
	}()
	for range 1000 {
		_, endOther := f.begin(3, Long, f.keys(true, names[0]))
		endOther()
		runtime.Gosched()
	}
	if woken.Load() {
		t.Error("the wait ended while the key was busy")
	}
	end()
	testkit.Eventually(t, "the wait ends", woken.Load)
}

func TestAGrowingValueIsSeldomCopiedAndNeverUnannounced(t *testing.T) {
	f := newFixture(t)
	f.set("k", make([]byte, 100<<10), keyspace.NoExpiry)
	keys, moves, unannounced := f.keys(true, "k"), 0, 0
	tx, end := f.begin(1, Long, keys)
	defer end()
	for e := tx.Write(&keys[0]); len(e.Bytes()) < 1<<20; {
		before, n := &e.Bytes()[0], len(e.Bytes())+100
		if cost := e.ResizeCost(n); &e.Resize(n)[0] != before {
			if moves++; cost == 0 {
				unannounced++
			}
		}
	}
	if moves > 25 || unannounced > 0 {
		t.Errorf("it was copied %d times, %d of them unannounced", moves, unannounced)
	}
}

func TestAKeyThatExpiresUnderALongReaderIsHiddenButKept(t *testing.T) {
	f := newFixture(t)
	f.set("k", []byte("value"), startMillis+10)
	f.set("marker", nil, startMillis+10)
	keys := f.keys(false, "k")
	tx, end := f.begin(1, Long, keys)
	e := tx.Read(&keys[0])
	f.millis.Add(11)
	testkit.Eventually(t, "the marker expires", func() bool { return f.Counters().Expired == 1 })
	if got := f.get("k"); got != nil || string(e.Bytes()) != "value" {
		t.Errorf("others see %q and the reader %q", got, e.Bytes())
	}
	end()
	f.millis.Add(busyPostponeMillis)
	testkit.Eventually(t, "the key is reclaimed", func() bool { return f.Counters().Expired == 2 })
}

func TestCountNeverSeesHalfOfLongWork(t *testing.T) {
	f := newFixture(t)
	keys := f.keys(true, "a", "b")
	tx, end := f.begin(1, Long, keys)
	if n, err := f.count(); n != 0 || err != nil {
		t.Errorf("before the first change: %d, %v", n, err)
	}
	tx.Write(&keys[0]).Set(keyspace.String, nil, keyspace.NoExpiry)
	_, err := f.count()
	retry, ok := errors.AsType[*Retry](err)
	if !ok {
		t.Errorf("halfway: got %v, want a retry", err)
	}
	tx.Write(&keys[1]).Set(keyspace.String, nil, keyspace.NoExpiry)
	if end(); ok {
		retry.Wait()
	}
	if n, err := f.count(); n != 2 || err != nil {
		t.Errorf("afterwards: %d, %v", n, err)
	}
}

func TestTheGateWaitsForLongWorkBeforeItShutsOthersOut(t *testing.T) {
	f := newFixture(t)
	_, endLong := f.begin(1, Long, f.keys(false, "big"))
	closed := make(chan func())
	go func() {
		_, end := f.begin(2, Alone, nil)
		closed <- end
	}()
	testkit.Eventually(t, "the closer waits", func() bool { return len(f.gate.turnstile) == 1 })
	f.set("other", nil, keyspace.NoExpiry)
	endLong()
	open := <-closed
	_, retry := f.Worker(0).Begin(Short, 0, nil)
	if open(); retry == nil {
		t.Fatal("a transaction began while the gate was closed")
	}
	retry.Wait()
	f.set("other", nil, keyspace.NoExpiry)
}

func TestTimeNeverRunsBackwardsForAKey(t *testing.T) {
	f := newFixture(t)
	keys, stale := f.keys(true, "k"), f.Worker(1)
	for !stale.enter() {
	}
	defer stale.Leave()
	stale.Prepare(new(Key), 0, nil, false)
	stale.Start()
	f.millis.Add(5)
	f.set("k", nil, keyspace.NoExpiry)
	tx, _ := stale.Begin(Short, 0, keys)
	if now := tx.Now(); now != startMillis+5 {
		t.Errorf("a worker with an old reading ran at %d", now-startMillis)
	}
	tx.Commit(nil)

	f.millis.Store(startMillis - 1e9)
	f.mustShort(keys, func(tx *Tx) {
		if tx.Now() != startMillis-1e9 {
			t.Error("setting the system's clock back left a shard in the future")
		}
	})
}

func TestRecordsKeepTheirPartsThroughEveryChangeOfShape(t *testing.T) {
	f := newFixture(t)
	lengths := []int{0, 1, 62, 63, 64, 254, 255, 256, 1023, 1024, 70000, 300000}
	for _, keyBytes := range lengths {
		for _, from := range lengths {
			for _, to := range lengths {
				name, body := bytes.Repeat([]byte{'k'}, keyBytes), bytes.Repeat([]byte{'v'}, max(from, to))
				f.set(string(name), body[:from], keyspace.NoExpiry)
				keys := f.keys(true, string(name), "moved", "copied")
				f.mustShort(keys, func(tx *Tx) {
					e, moved, copied := tx.Write(&keys[0]), tx.Write(&keys[1]), tx.Write(&keys[2])
					e.SetExpireAt(startMillis + 7)
					copy(e.Resize(to)[min(from, to):], body)
					if err := e.MoveTo(moved); err != nil {
						t.Fatal(err)
					}
					moved.Changed("rename_to")
					if err := moved.CopyTo(copied); err != nil || copied.ExpireAt() != startMillis+7 {
						t.Fatalf("the copy has error %v and expiry %d", err, copied.ExpireAt())
					}
					moved.SetExpireAt(keyspace.NoExpiry)
				})
				if f.get(string(name)) != nil || !bytes.Equal(f.get("moved"), body[:to]) || !bytes.Equal(f.get("copied"), body[:to]) {
					t.Fatalf("a key of %d bytes was damaged going from %d bytes to %d", keyBytes, from, to)
				}
			}
		}
	}
	tx, end := f.begin(1, Alone, nil)
	tx.FlushAll()
	end()
	testkit.Eventually(t, "all memory is freed", func() bool {
		f.flushCaches()
		return f.Memory().Used == 0
	})
}

func TestHugeKeysAreFoundAfterTheirTablesGrow(t *testing.T) {
	f := newFixture(t)
	name := func(i int) string { return fmt.Sprintf("%0*d", 1020+i%8, i) }
	for _, expireAt := range []int64{keyspace.NoExpiry, startMillis + 1} {
		for i := range 10000 {
			f.set(name(i), []byte(name(i)), expireAt)
		}
	}
	for i := range 10000 {
		if string(f.get(name(i))) != name(i) {
			t.Fatalf("key %d is lost", i)
		}
	}
	f.millis.Add(2)
	testkit.Eventually(t, "all have expired", func() bool { return f.Counters().Expired == 10000 })
}

func TestMemoryIsGivenBackWhenMostKeysExpire(t *testing.T) {
	const keys = 100000
	f := newFixture(t)
	body := func(i int) []byte { return fmt.Appendf(nil, "%0*d", 100+i%3*100, i) }
	for i := range keys {
		expireAt := int64(startMillis + 1)
		if i%10 == 9 {
			expireAt = keyspace.NoExpiry
		}
		f.set(strconv.Itoa(i), body(i), expireAt)
	}
	full := f.Memory().Active
	f.millis.Add(2)
	testkit.Eventually(t, "memory falls to a quarter", func() bool {
		m := f.Memory()
		return m.Active+m.Retained < full/4 && f.Counters().Expired == keys*9/10
	})
	for i := 9; i < keys; i += 10 {
		if got := f.get(strconv.Itoa(i)); !bytes.Equal(got, body(i)) {
			t.Fatalf("key %d holds %q", i, got)
		}
	}
}
