package sorrel_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sorreldb/sorrel"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func open(t testing.TB, o sorrel.Options) *sorrel.DB {
	t.Helper()
	db, err := sorrel.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

// result is what a call has returned.
type result struct {
	value any
	err   error
}

func of[T any](value T, err error) result {
	if reply, ok := any(value).(sorrel.Reply); ok {
		return result{reply.Value(), err}
	}
	return result{value, err}
}

func (r result) is(t testing.TB, want any) {
	t.Helper()
	if r.err != nil || !reflect.DeepEqual(r.value, want) {
		t.Errorf("got %#v, %v; want %#v", r.value, r.err, want)
	}
}

// fails takes an error, or part of its text.
func (r result) fails(t testing.TB, want any) {
	t.Helper()
	if sentinel, ok := want.(error); r.err == nil || ok && !errors.Is(r.err, sentinel) || !strings.Contains(r.err.Error(), fmt.Sprint(want)) {
		t.Errorf("got %#v, %v; want the error %v", r.value, r.err, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func awaitBlocked(t *testing.T, db *sorrel.DB) {
	t.Helper()
	testkit.Eventually(t, "a call blocks", func() bool {
		info, _ := db.Do(t.Context(), "INFO", "clients")
		return strings.Contains(info.String(), "\nblocked_clients:1\r")
	})
}

func TestDataOutlivesClose(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	o, ctx := sorrel.Options{Dir: filepath.Join("new", "data")}, t.Context()
	db := open(t, o)
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if _, err := db.IncrBy(ctx, "count", 1); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	of(sorrel.Open(o)).fails(t, "locked")
	t.Chdir(t.TempDir()) // the DB does not follow
	must(t, db.Close())
	o.Dir = filepath.Join(home, o.Dir)
	of(open(t, o).Get(ctx, "count")).is(t, "20")
}

func TestInMemoryLeavesTheProcessAlone(t *testing.T) {
	dir, procs, ctx := t.TempDir(), runtime.GOMAXPROCS(0), t.Context()
	t.Chdir(dir)
	must(t, os.WriteFile("dump.rdb", []byte("not to be loaded"), 0o600))
	db := open(t, sorrel.Options{})
	of(db.Do(ctx, "SAVE")).fails(t, "ERR")
	of(db.Do(ctx, "CONFIG", "SET", "appendonly", "yes")).fails(t, "without a directory")
	must(t, db.Set(ctx, "k", "v", 0))

	before, _ := db.Do(ctx, "INFO", "memory")
	ballast := make([]byte, 64<<20)
	runtime.GC()
	after, _ := db.Do(ctx, "INFO", "memory")
	if runtime.KeepAlive(ballast); strings.Fields(before.String())[2] != strings.Fields(after.String())[2] {
		t.Errorf("the program's heap counts as the DB's:\n%.60s\n%.60s", before, after)
	}

	must(t, db.Close())
	if files, _ := os.ReadDir(dir); len(files) != 1 || runtime.GOMAXPROCS(0) != procs {
		t.Errorf("the directory has %v, and GOMAXPROCS is %d", files, runtime.GOMAXPROCS(0))
	}
}

func TestOpenRefuses(t *testing.T) {
	for name, want := range map[string]string{"dir": "Options.Dir", "daemonize": "process", "appendonly": "without a directory", "group": "sorrel program", "nonsense": "nonsense"} {
		of(sorrel.Open(sorrel.Options{Settings: map[string]string{name: "yes"}})).fails(t, want)
	}
	of(sorrel.Open(sorrel.Options{User: "nobody"})).fails(t, `"nobody"`)
}

func TestClientsShareTheDataButNeedThePassword(t *testing.T) {
	port := testkit.FreePort(t)
	db := open(t, sorrel.Options{Settings: map[string]string{"requirepass": "open sesame", "port": port}})
	must(t, db.Set(t.Context(), "k", "v", 0))
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	served := make(chan error)
	go func() { served <- db.Serve(l) }()
	for _, addr := range []string{l.Addr().String(), "127.0.0.1:" + port} {
		c := testkit.Dial(t, addr)
		if got := fmt.Sprint(c.Do("GET", "k"), c.Do("AUTH", "open sesame"), c.Do("GET", "k")); got != `-NOAUTH Authentication required. +OK "v"` {
			t.Error(got)
		}
	}

	of(db.Do(t.Context(), "SHUTDOWN")).fails(t, sorrel.ErrInterrupted)
	<-db.Done()
	must(t, <-served)
	of(db.Get(t.Context(), "k")).fails(t, sorrel.ErrClosed)
	of(db.Dial(t.Context(), "", "")).fails(t, sorrel.ErrClosed)
	of(db.Conn()).fails(t, sorrel.ErrClosed)
}

func TestCallsShareNoState(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	of(db.Do(ctx, "ACL", "SETUSER", "guest", "on", "nopass")).is(t, "OK")
	must(t, db.Set(ctx, "k", "v", 0))
	for _, line := range []string{
		"SELECT 1", "MULTI", "WATCH k", "SUBSCRIBE news", "MONITOR", "HELLO 2", "RESET", "AUTH guest x",
		"CLIENT REPLY OFF", "CLIENT REPLY SKIP", "CLIENT TRACKING ON", "CLIENT SETNAME me", "CLIENT NO-TOUCH ON", "CLIENT NO-EVICT ON",
	} {
		of(db.Do(ctx, strings.Fields(line))).fails(t, sorrel.ErrNeedsConn)
		_, err := db.Batch(ctx, sorrel.Command{strings.Fields(line)})
		must(t, err)
		of(db.Get(ctx, "k")).is(t, "v")
		if info, _ := db.Do(ctx, "CLIENT", "INFO"); !strings.Contains(info.String(), " name= ") || !strings.Contains(info.String(), " flags=N db=0 sub=0 ") {
			t.Errorf("after %s: %s", line, info)
		}
	}
	of(db.Do(ctx, "QUIT")).is(t, "OK")
	of(db.Do(ctx, "CLIENT", "KILL", "SKIPME", "no")).is(t, int64(1))
	of(db.Get(ctx, "k")).is(t, "v")
}

func TestConnKeepsState(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	c, err := db.Conn()
	must(t, err)
	of(c.Do(ctx, "SELECT", 3)).is(t, "OK")
	of(c.Do(ctx, "CLIENT", "TRACKING", "ON")).is(t, "OK")
	of(c.Get(ctx, "k")).fails(t, sorrel.ErrNotFound)
	must(t, db.Set(ctx, "k", "in database 0", 0))
	of(c.Receive(ctx)).is(t, []any{"invalidate", []any{"k"}})
	of(c.Exists(ctx, "k")).is(t, false)
	of(c.Do(ctx, "SUBSCRIBE", "a", "b")).is(t, []any{[]any{"subscribe", "a", int64(1)}, []any{"subscribe", "b", int64(2)}})

	// A transaction that cannot be sent leaves none open.
	of(c.Transaction(ctx, sorrel.Command{"SET", "k", struct{}{}})).fails(t, "struct")
	of(c.Do(ctx, "PING")).is(t, "PONG")

	go func() {
		awaitBlocked(t, db)
		c.Close()
	}()
	of(c.Do(ctx, "BLPOP", "list", 0)).fails(t, sorrel.ErrInterrupted)
	of(c.Receive(ctx)).fails(t, sorrel.ErrClosed)
}

func TestAContextEndsTheWaitForABusyConn(t *testing.T) {
	db := open(t, sorrel.Options{})
	c, err := db.Conn()
	must(t, err)
	var popper sync.WaitGroup
	defer popper.Wait()
	defer c.Close()
	popper.Go(func() { of(c.Do(t.Context(), "BLPOP", "list", 0)).fails(t, sorrel.ErrInterrupted) })
	awaitBlocked(t, db)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	of(c.Get(ctx, "k")).fails(t, context.DeadlineExceeded)
}

func TestAContextEndsAWatchDuringAPause(t *testing.T) {
	db := open(t, sorrel.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	of(0, db.Watch(ctx, []string{"k"}, func(*sorrel.Conn) error {
		of(db.Do(ctx, "CLIENT", "PAUSE", time.Hour.Milliseconds())).is(t, "OK")
		cancel()
		return ctx.Err()
	})).fails(t, context.Canceled)
}

func TestCancelledPopsLoseNothing(t *testing.T) {
	const elements = 500
	db := open(t, sorrel.Options{})
	var pusher sync.WaitGroup
	defer pusher.Wait()
	pusher.Go(func() {
		for i := range elements {
			of(db.Do(t.Context(), "EVAL", "redis.call('rpush', 'q', ARGV[1])", 0, i)).is(t, nil)
			runtime.Gosched()
		}
	})
	for next, tries := 0, 0; next < elements; tries++ {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(tries%50)*time.Microsecond)
		_, element, err := db.BLPop(ctx, "q")
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			of(element, err).is(t, fmt.Sprint(next))
			next++
		}
	}
}

func TestCloseBesideCalls(t *testing.T) {
	db, ctx := open(t, sorrel.Options{}), t.Context()
	news, err := db.PSubscribe(ctx, "n*")
	must(t, err)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			var err error
			for err == nil {
				_, err = db.Transaction(ctx, sorrel.Command{"INCR", "n"}, sorrel.Command{"PUBLISH", "news", "more"})
			}
			if !errors.Is(err, sorrel.ErrClosed) && !errors.Is(err, sorrel.ErrInterrupted) {
				t.Error(err)
			}
		})
	}
	for range 100 {
		of(news.Receive(ctx)).is(t, sorrel.Message{Pattern: "n*", Channel: "news", Payload: "more"})
	}
	must(t, db.Close())
	callers.Wait()
	of(news.Receive(ctx)).fails(t, sorrel.ErrClosed)
}
