package persist_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func TestACommandDuringTheLoadExpiresNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start()
	n.play("SET k kept EX 100; SAVE; PERSIST k", "")
	s = s.afterPowerCut()
	s.advance(time.Hour)
	reached, release := make(chan struct{}), make(chan struct{})
	var once sync.Once
	s.files.SetHook(func(op vfs.Op, name string) error {
		if op == vfs.OpRead && strings.Contains(name, "journal-") {
			once.Do(func() { close(reached) })
			<-release
		}
		return nil
	})
	n, err := s.launch()
	must(t, err)
	<-reached
	n.expect("WATCH k", "+OK")
	close(release)
	must(t, n.server.AwaitLoaded(t.Context()))
	n.expect("GET k", `"kept"`)
}

func TestAReplayDoesNotDependOnTheSettings(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.play("SETRANGE long 2000000 x; APPEND long y; SETBIT bits 16000000 1; SADD set c a b; SORT set BY tied:* ALPHA STORE sorted", "")
	const read = "STRLEN long; BITPOS bits 1; LRANGE sorted 0 -1"
	n2 := s.afterPowerCut().start("--proto-max-bulk-len", "1mb", "--set-max-listpack-entries", "0")
	if got, want := n2.play(read, ""), n.play(read, ""); got != want {
		t.Errorf("after a restart:\n%s\nbefore:\n%s", got, want)
	}
}

// fillDisk writes until that is refused.
func (n *node) fillDisk(s site) {
	s.files.SetCapacity(1)
	for !n.Do("SET", "padding", strings.Repeat("x", 500)).IsError() {
	}
}

func TestReadsOfExpiredKeysNeedNoRoomOnTheDisk(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.expect("DEBUG SET-ACTIVE-EXPIRE 0", "+OK")
	const keys = 8
	name := func(i int) string { return fmt.Sprint(i, strings.Repeat("k", segmentBytes/2)) }
	for i := range keys {
		n.play("SET @ v EX 100; HSET h lasting 1; HSETEX h EX 100 FIELDS 1 @ v", name(i))
	}
	n.fillDisk(s)
	s.advance(time.Hour)
	for i := range keys {
		n.expect("GET "+name(i), "$nil")
	}
	n.expect("HKEYS h", `["lasting"]`)
	s.files.SetCapacity(0)
	n.eventually("RPUSH "+name(0)+" new", ":1")
	if strings.Contains(n.log.String(), "The journal has failed") {
		t.Errorf("reads made the journal fail:\n%s", n.log)
	}
	s.afterPowerCut().start().expect("LLEN "+name(0), ":1")
}

func TestABlockedClientClaimsNothingWhileWritesAreRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start("--hz", "500")
	n.play("XADD s 1 a 1; XGROUP CREATE s g 0; XREADGROUP GROUP g first STREAMS s >; XGROUP CREATECONSUMER s g second", "")
	waiter := testkit.Dial(t, n.addr)
	waiter.Write("XREADGROUP GROUP g second BLOCK 0 CLAIM 100000 STREAMS s >\r\n")
	n.eventually("INFO clients", "blocked_clients:1")
	n.fillDisk(s)
	s.advance(time.Hour)
	time.Sleep(50 * time.Millisecond) // for the janitor to do wrong
	n.expect("XPENDING s g", `[:1 "1-0" "1-0" [["first"`)
	s.files.SetCapacity(0)
	waiter.Receive()
	s.afterPowerCut().start().expect("XPENDING s g", `[:1 "1-0" "1-0" [["second"`)
}

// The next journal's syncs pass the lost write's position, so WAITAOF would vouch for it.
func TestAClientWhoseUnsyncedWriteIsLostIsDropped(t *testing.T) {
	s := newSite(t)
	n := s.start("--appendfsync", "no")
	writer := testkit.Dial(t, n.addr)
	writer.Do("SET", "k", "lost")
	repair := failSyncs(s)
	n.Write("SET other 1\r\nWAITAOF 1 0 0\r\n")
	testkit.Eventually(t, "the journal fails", func() bool { return strings.Contains(n.log.String(), "The journal has failed") })
	repair()
	n.Client = testkit.Dial(t, n.addr)
	n.eventually("SET other 2", "+OK")
	n.expect("GET k", "$nil")
	if reply, err := writer.TryDo("WAITAOF", "1", "0", "0"); err == nil {
		t.Errorf("WAITAOF gave %s", reply)
	}
}
