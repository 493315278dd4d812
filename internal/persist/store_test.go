package persist_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func TestByDefaultAnAcknowledgedWriteOutlastsAPowerCut(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.logged("loses no acknowledged write")
	n.expect("RPUSH list a b", ":2")
	n.expect("SET brief 1 EX 100", "+OK")
	n.expect("INCR brief", ":2")
	n.expect("PERSIST brief", ":1")
	s.advance(time.Hour)

	n = s.afterPowerCut().start()
	n.logged("The last stop was not clean")
	n.expect("LRANGE list 0 -1", `["a" "b"]`)
	n.expect("GET brief", `"2"`)
}

func TestAPureCacheWritesNothingUntilAsked(t *testing.T) {
	s := newSite(t)
	n := s.start(pureCache()...)
	n.logged("Nothing is persisted")
	n.expect("SET k 1", "+OK")
	n.stop()
	if names, _ := s.files.List(s.dir); len(names) > 0 {
		t.Errorf("it wrote %q", names)
	}
	n, late := s.start(pureCache()...), s.start(pureCache()...)
	n.expect("SET k 2", "+OK")
	n.expect("SAVE", "+OK")
	n.stop()
	late.expect("SAVE", "-ERR Cannot take the snapshot: another server has stored data")
	s.start(pureCache()...).expect("GET k", `"2"`)
}

func TestNoChangeOfSettingsOverlooksTheData(t *testing.T) {
	s := newSite(t)
	modes := [][]string{{"--save", ""}, {"--appendonly", "no"}, {"--dbfilename", "other.rdb"}, {"--appendfsync", "no"}}
	count := 0
	for _, first := range modes {
		for _, second := range modes {
			for _, flags := range [][]string{first, second} {
				n := s.start(flags...)
				count++
				n.expect("INCR count", fmt.Sprint(":", count))
				n.stop()
				s = s.afterPowerCut()
			}
		}
		n := s.start(pureCache()...)
		n.expect("INCR count", fmt.Sprint(":", count+1))
		n.stop()
	}
}

func TestTheJournalIsTurnedOnAndOffWhileRunning(t *testing.T) {
	s := newSite(t)
	n := s.start(pureCache()...)
	for round := range 3 {
		n.expect("INCR count", fmt.Sprint(":", 2*round+1))
		n.expect("WAITAOF 1 0 0", "-ERR WAITAOF cannot be used")
		n.expect("CONFIG SET appendonly yes", "+OK")
		n.expect("INCR count", fmt.Sprint(":", 2*round+2))
		s.afterPowerCut().start().expect("GET count", fmt.Sprintf(`"%d"`, 2*round+2))
		n.expect("CONFIG SET appendonly no", "+OK")
	}
	n.expect("MULTI", "+OK")
	n.expect("CONFIG SET appendonly yes appendfsync no", "+QUEUED")
	n.expect("EXEC", "[+OK]")
	n.expect("INCR count", ":7")
	n.expect("WAITAOF 1 0 0", "[:1 :0]")
	s.afterPowerCut().start().expect("GET count", `"7"`)
	n.expect("INCR count", ":8")
	n.expect("WAITAOF 1 0 0", "[:1 :0]")
	s.afterPowerCut().start().expect("GET count", `"8"`)
	n.expect("WAITAOF 1 1 1", "[:1 :0]")
}

func TestASecondServerIsKeptOut(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.start()
	s.refuses("locked by another process", persist.DirName)
}

func TestAnUnwritableDirNamesThePureCacheFlags(t *testing.T) {
	s := newSite(t)
	s.files.SetHook(func(op vfs.Op, _ string) error {
		if op == vfs.OpMkdir {
			return fs.ErrPermission
		}
		return nil
	})
	s.refuses(s.dir, `--save "" --appendonly no`)
	s.start(pureCache()...).expect("SET k v", "+OK")
}

func TestSnapshotsFollowTheSaveSetting(t *testing.T) {
	s := newSite(t)
	n := s.start("--appendonly", "no", "--save", "100 2")
	n.expect("MSET a 1 b 2", "+OK")
	n.eventually("INFO persistence", "rdb_changes_since_last_save:2")
	before := n.Do("LASTSAVE").Int()
	s.advance(100 * time.Second)
	n.eventually("INFO persistence", "rdb_saves:1")
	if n.Do("LASTSAVE").Int() < before+100 {
		t.Error("LASTSAVE has not moved")
	}
	n.expect("SET c 3", "+OK")
	n.expect("BGSAVE", "+Background saving started")
	n.expect("SET d 4", "+OK")
	n.eventually("INFO persistence", "rdb_saves:2")
	n.kill()
	s.start().expect("EXISTS a b c d", ":3")
}

func TestCompactionBoundsTheDisk(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start("--auto-aof-rewrite-min-size", "20kb")
	for i := range 500 {
		n.expect(fmt.Sprint("SET k ", strings.Repeat("x", 1000), i), "+OK")
	}
	testkit.Eventually(t, "the files shrink", func() bool { return s.files.Used() < 5*segmentBytes+40<<10 })
	s.afterPowerCut().start().expect("GETRANGE k -3 -1", `"499"`)
}

func TestBackupFlushAllRestore(t *testing.T) {
	s := newSite(t)
	n := s.start()
	n.expect("SET k backed-up", "+OK")
	n.expect("SAVE", "+OK")
	backup := s.read("dump.rdb")
	must(t, s.files.Rename(s.path("dump.rdb"), s.path("moved")))
	s.afterPowerCut().start().expect("GET k", `"backed-up"`)
	n.expect("FLUSHALL", "+OK")
	n.expect("SET later 1", "+OK")
	n.stop()

	s.write("dump.rdb", backup)
	s.refuses("sorrel restore " + s.path("dump.rdb"))
	var aside string
	must(t, s.offline(func(store *persist.Store) (err error) {
		aside, err = store.Restore(s.path("dump.rdb"))
		return err
	}))
	s = s.afterPowerCut()
	n = s.start()
	n.expect("KEYS *", `["k"]`)
	n.stop()
	if !bytes.Equal(s.read("dump.rdb.kept-1"), backup) {
		t.Error("the user's file was not kept")
	}

	must(t, s.files.Remove(s.path("dump.rdb")))
	must(t, s.files.Rename(aside, s.path(persist.DirName)))
	s.start().expect("KEYS *", `["later"]`)
}

func TestTheFirstStartLoadsRedissFilesAndKeepsThem(t *testing.T) {
	source := newSite(t)
	n := source.start()
	n.expect("SET from snapshot", "+OK")
	n.stop()
	dump := source.read("dump.rdb")

	for want, flags := range map[string][]string{"snapshot": nil, "log": {"--appendonly", "yes"}} {
		s := newSite(t)
		s.write("appendonly.aof", []byte("*3\r\n$3\r\nSET\r\n$4\r\nfrom\r\n$3\r\nlog\r\n*2\r\n$4\r\nINCR\r\n$4\r\nfrom\r\n"))
		s.write("dump.rdb", dump)
		n := s.start(flags...)
		n.logged("Not loaded")
		n.expect("APPEND from !", ":")
		if s = s.afterPowerCut(); !bytes.Equal(s.read("dump.rdb"), dump) {
			t.Error("dump.rdb has changed")
		}
		n = s.start(flags...)
		n.expect("GET from", `"`+want+`!"`)
		if n.stop(); !bytes.Equal(s.read("dump.rdb.kept-1"), dump) {
			t.Error("dump.rdb was not kept")
		}
	}
}

func TestAnImportOfRedissFilesLeavesNoSecondCopy(t *testing.T) {
	s := newSite(t)
	s.write("appendonly.aof", []byte("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n"))
	must(t, s.offline(func(store *persist.Store) error {
		err := store.Import()
		if changes := store.Status().Changes; changes != 1 {
			t.Errorf("it made %d changes", changes)
		}
		return err
	}))
	if files := s.named(""); files != nil {
		t.Errorf("it wrote %v", files)
	}
}

func TestClientsAreTurnedAwayWhileLoading(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	n := s.start()
	n.expect("SET k v", "+OK")
	n.stop()
	release := make(chan struct{})
	s.files.SetHook(func(op vfs.Op, name string) error {
		if op == vfs.OpOpen && strings.Contains(name, "snapshot-") {
			<-release
		}
		return nil
	})
	n, err := s.launch()
	must(t, err)
	n.expect("GET k", "-LOADING ")
	n.eventually("INFO persistence", "loading:1")
	close(release)
	n.eventually("GET k", `"v"`)
}

func TestDebug(t *testing.T) {
	s := newSite(t)
	s.start(append(pureCache(), "--enable-debug-command", "no")...).expect("DEBUG RELOAD", "-ERR DEBUG command not allowed")
	n := s.start()
	n.expect("RPUSH list a", ":1")
	n.expect("LPOP list", `"a"`)
	waiter := testkit.Dial(t, n.addr)
	waiter.Write("BLPOP list 0\r\n")
	n.eventually("INFO clients", "blocked_clients:1")
	n.expect("DEBUG LOADAOF", "+OK")
	n.expect("RPUSH list b", ":1")
	if got := waiter.Receive().String(); got != `["list" "b"]` {
		t.Errorf("a blocked client got %s", got)
	}

	n.expect("DEBUG SET-ACTIVE-EXPIRE 0", "+OK")
	n.expect("SET brief 1 EX 10", "+OK")
	n.expect("DEBUG RELOAD", "+OK")
	s.advance(time.Minute)
	n.expect("DEBUG SLEEP 0.15", "+OK")
	n.expect("DBSIZE", ":1")
	n.expect("DEBUG SET-ACTIVE-EXPIRE 1", "+OK")
	n.eventually("DBSIZE", ":0")

	n.expect("CONFIG SET appendonly no", "+OK")
	n.expect("SET unsaved 1", "+OK")
	n.expect("DEBUG RELOAD NOSAVE", "+OK")
	n.expect("EXISTS unsaved", ":0")
}
