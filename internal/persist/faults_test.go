package persist_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

var stride = flag.Int64("stride", 7, "crash or fail at every so-manyth file operation; 1 tries them all")

// life is what a server goes through: a first start, writes over several segments, snapshots, and a stop.
// It counts the increments that were sent, and keeps the highest count that was acknowledged.
type life struct{ sent, acknowledged atomic.Int64 }

func (l *life) live(s site) {
	n, err := s.tryStart()
	if err != nil {
		return
	}
	for step := range 24 {
		l.sent.Add(1)
		n.Write("MULTI\r\nINCR count\r\nSET padding " + strings.Repeat("x", 2000) + "\r\nINCR twin\r\nEXEC\r\n")
		var reply testkit.Reply
		for i := 0; i < 5 && err == nil; i++ {
			reply, err = n.TryReceive()
		}
		if len(reply.Items) == 3 {
			l.acknowledged.Store(reply.Items[0].Int())
		} else {
			n.Client, err = testkit.Dial(s.t, n.addr), nil
			n.eventually("SET padding x", "+OK")
		}
		if step%10 == 9 {
			_, _ = n.TryDo("SAVE")
		}
	}
	_ = n.server.Close() // a fault may fall here too
}

// verify starts a server, which must have all that was acknowledged, and no half of a transaction.
func verify(s site, atLeast, atMost int64, when string) {
	n, err := s.tryStart()
	if err != nil {
		s.t.Fatalf("%s: %v", when, err)
	}
	defer n.kill()
	if count, twin := n.Do("GET", "count").Int(), n.Do("GET", "twin").Int(); count != twin || count < atLeast || count > atMost {
		s.t.Fatalf("%s: the counts are %d and %d, want from %d to %d\n%s", when, count, twin, atLeast, atMost, n.log)
	}
}

func TestACrashAtAnyOperationLosesNothing(t *testing.T) {
	s, l, random := newSite(t), &life{}, rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	var checks []func()
	count := int64(0)
	s.files.SetHook(func(op vfs.Op, name string) error {
		mu.Lock()
		defer mu.Unlock()
		if count++; count%*stride == 0 {
			atLeast, when := l.acknowledged.Load(), fmt.Sprint("before ", op, " ", name)
			killed, cut := s.files.Kill(), s.files.PowerCut(random)
			atMost := l.sent.Load()
			checks = append(checks, func() {
				verify(s.on(killed), atLeast, atMost, "killed "+when)
				verify(s.on(cut), atLeast, atMost, "cut "+when)
			})
		}
		return nil
	})
	l.live(s)
	if l.acknowledged.Load() != 24 {
		t.Fatalf("%d writes were acknowledged", l.acknowledged.Load())
	}
	for _, check := range checks {
		check()
	}
}

func TestAFaultAtAnyOperationLosesNothing(t *testing.T) {
	for fault, reached := int64(1), true; reached; fault += *stride {
		s, l := newSite(t), &life{}
		var count atomic.Int64
		s.files.SetHook(func(vfs.Op, string) error {
			if count.Add(1) == fault {
				return syscall.EIO
			}
			return nil
		})
		l.live(s)
		reached = count.Load() >= fault
		verify(s.afterPowerCut(), l.acknowledged.Load(), l.sent.Load(), fmt.Sprint("fault ", fault))
	}
}

func failSyncs(s site) (repair func()) {
	s.files.SetHook(func(op vfs.Op, _ string) error {
		if op == vfs.OpSync {
			return syscall.EIO
		}
		return nil
	})
	return func() { s.files.SetHook(nil) }
}

func TestAFailedSyncIsNeverBelieved(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.expect("MSET k durable brief 1", "+OK")
	n.expect("EXPIRE brief 10", ":1")
	repair := failSyncs(s)
	if reply, err := n.TryDo("SET", "k", "lost"); err == nil {
		t.Fatalf("the write was answered with %s", reply)
	}
	n.eventually("GET k", `"durable"`)
	n.expect("SET k refused", "-MISCONF Errors writing to the journal: input/output error")
	n.eventually("INFO persistence", "aof_last_write_status:err")

	// The journal that takes over must hear of what expired meanwhile.
	s.advance(time.Minute)
	n.expect("GET brief", "$nil")
	repair()
	n.eventually("RPUSH brief new", ":1")
	n = s.afterPowerCut().start()
	n.expect("GET k", `"durable"`)
	n.expect("LLEN brief", ":1")
}

func TestAFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	s := newSite(t)
	s.files.SetCapacity(4 * segmentBytes)
	n := s.start()
	count, reply := int64(0), testkit.Reply{}
	for ; !reply.IsError(); reply = n.Do("RPUSH", "list", strings.Repeat("x", 500)) {
		count = reply.Int()
	}
	if !strings.Contains(reply.Text, "MISCONF Errors writing to the journal: no space left on device") {
		t.Fatal(reply)
	}
	n.expect("LLEN list", fmt.Sprint(":", count))

	s.files.SetCapacity(s.files.Used())
	s = s.afterPowerCut()
	n = s.start()
	n.expect("LLEN list", fmt.Sprint(":", count))
	n.expect("LPOP list", "-MISCONF")
	n.expect("SAVE", "-ERR Cannot take the snapshot: no space left on device")
	s.files.SetCapacity(0)
	n.eventually("RPUSH list x", fmt.Sprint(":", count+1))
}

func TestWithoutAJournalAFailedSnapshotStopsWritesAndTheShutdown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start("--appendonly", "no")
	n.expect("SET k 1", "+OK")
	repair := failSyncs(s)
	n.expect("SHUTDOWN", "-ERR Errors trying to SHUTDOWN")
	n.expect("SET k 2", "+OK")
	n.expect("BGSAVE", "+Background saving started")
	n.eventually("SET k 2", "-MISCONF")
	n.expect("GET k", `"2"`)
	repair()
	n.eventually("SET k 3", "+OK")
	if reply, err := n.TryDo("SHUTDOWN"); err == nil {
		t.Fatal(reply)
	}
	s.afterPowerCut().start().expect("GET k", `"3"`)
}

func TestAStopKeepsTheDataThatAJournalWasToFollow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start(pureCache()...)
	n.expect("SET k 1", "+OK")
	repair := failSyncs(s)
	n.Do("CONFIG", "SET", "appendonly", "yes")
	n.expect("SHUTDOWN", "-ERR Errors trying to SHUTDOWN")
	repair()
	n.stop()
	s.afterPowerCut().start().expect("GET k", `"1"`)
}

func TestAWaitForAStalledDiskEndsWithItsContext(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start("--appendfsync", "no")
	stalled := make(chan struct{})
	defer close(stalled)
	s.files.SetHook(func(op vfs.Op, _ string) error {
		if op == vfs.OpSync {
			<-stalled
		}
		return nil
	})
	n.expect("SET k 1", "+OK")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := n.server.Instance().Keeper().AwaitDurable(ctx, 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the wait ended with %v", err)
	}
}

func TestDamageStopsTheStartUntilItIsRepaired(t *testing.T) {
	whole := newSite(t)
	n := whole.start("--save", "")
	n.expect("SET saved 1", "+OK")
	n.expect("SAVE", "+OK")
	n.expect("SET early 1", "+OK")
	n.expect("SET late 1", "+OK")
	n.stop()

	flip := func(marker string) func(site, string) {
		return func(s site, name string) {
			data := s.read(name)
			data[strings.Index(string(data), marker)] ^= 1
			s.write(name, data)
		}
	}
	remove := func(s site, name string) { must(t, s.files.Remove(s.path(name))) }
	for _, c := range []struct {
		file   string
		damage func(site, string)
		kept   string
	}{
		{"journal-", flip("late"), `["1" "1" $nil]`},
		{"journal-", remove, `["1" $nil $nil]`},
		{"snapshot-", flip("saved"), `[$nil "1" "1"]`},
		{"snapshot-", remove, `[$nil "1" "1"]`},
		{"manifest", flip("position"), `["1" "1" "1"]`},
		{"manifest", remove, `["1" "1" "1"]`},
	} {
		s := whole.afterPowerCut()
		name := s.named(c.file)[0]
		c.damage(s, name)
		s.refuses(s.path(name), "offset", "sorrel check --repair")
		must(t, s.offline(func(store *persist.Store) error {
			report, err := store.Check()
			if !report.Damaged || !strings.Contains(report.Problems[0], s.path(name)) {
				t.Errorf("%s: %+v", name, report)
			}
			must(t, err)
			aside, err := store.Repair()
			if names, _ := s.files.List(aside); len(names) < 2 {
				t.Errorf("%s holds %q", aside, names)
			}
			return err
		}))
		s.afterPowerCut().start().expect("MGET saved early late", c.kept)
	}
}
