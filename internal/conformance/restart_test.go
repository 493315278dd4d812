package conformance

import (
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// A durable is a server with a journal, on a disk in memory.
type durable struct {
	*server.Server
	addr, dir string
	files     *vfs.Mem
	clock     *clock
	flags     []string
}

// startOn starts another server in the same dir, on some disk. It sweeps no expired keys until it is thawed.
func (d durable) startOn(t *testing.T, files *vfs.Mem) durable {
	options := server.Options{Now: d.clock.now, Disk: persist.Disk{Files: files, SegmentBytes: 16 * vfs.BlockBytes}}
	flags := append([]string{"--dir", d.dir, "--appendonly", "yes", "--hz", "500"}, d.flags...)
	d.Server, d.files = servertest.New(t, "auto", options, flags...), files
	d.Engine().Freeze(true)
	must(t, d.Start())
	must(t, d.AwaitLoaded(t.Context()))
	d.addr = servertest.Serve(t, d.Server)
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A restart must give the keyspace that the server had, though the clock has passed most times that the journal
// names, the settings differ, and snapshots were taken while the commands ran.
func TestRestart(t *testing.T) {
	for n := range uint64(max(*commandCount/episodeCommands, 1)) {
		t.Run(fmt.Sprint("seed", *firstSeed+n), func(t *testing.T) { restartEpisode(t, *firstSeed+n) })
	}
}

func restartEpisode(t *testing.T, seed uint64) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	source := durable{dir: dir, clock: clockAt(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}.startOn(t, vfs.NewMem(dir))
	g, client, admin := newGenerator(seed, resp2, declarationsOf(t, source.addr)), testkit.Dial(t, source.addr), testkit.Dial(t, source.addr)
	for _, threshold := range thresholds {
		if seed%2 == 0 {
			admin.Do("CONFIG", "SET", threshold.name, pick(g, threshold.small))
		}
	}
	for check := range episodeCommands / batchCommands / batchesPerCheck {
		source.Engine().Freeze(false)
		// Every third episode has only its journal.
		savingBatch := g.IntN(batchesPerCheck)
		for batch := range batchesPerCheck {
			stop := keepSaving(admin, batch == savingBatch && seed%3 != 0)
			runThroughTime(g, client, source.clock)
			must(t, stop())
		}
		source.Engine().Freeze(true)
		admin.Do("SET", "after-the-last-sweep", "1")
		if !t.Run(fmt.Sprint("restart", check), func(t *testing.T) { expectSameData(t, source, source.startOn(t, source.files.PowerCut(nil))) }) {
			return
		}
	}
	t.Run("backup", func(t *testing.T) { expectSameData(t, source, restoredCopy(t, source)) })
}

// keepSaving takes one snapshot after another, if it is to, until stop is called.
func keepSaving(c *testkit.Client, saves bool) (stop func() error) {
	var (
		stopped atomic.Bool
		saving  sync.WaitGroup
		err     error
	)
	saving.Go(func() {
		for saves && err == nil && !stopped.Load() {
			var reply testkit.Reply
			if reply, err = c.TryDo("SAVE"); reply.IsError() {
				err = fmt.Errorf("SAVE: %v", reply)
			}
		}
	})
	return func() error {
		stopped.Store(true)
		saving.Wait()
		return err
	}
}

// restoredCopy backs up a copy of a server, flushes it, and restores the backup.
func restoredCopy(t *testing.T, source durable) durable {
	d := source.startOn(t, source.files.PowerCut(nil))
	c, backup := testkit.Dial(t, d.addr), filepath.Join(d.dir, "backup.rdb")
	c.Do("SAVE")
	must(t, vfs.Replace(d.files, backup, func(w io.Writer) error { return vfs.Contents(d.files, filepath.Join(d.dir, "dump.rdb"))(w) }))
	pipeline(c, []words{{"FLUSHALL"}, {"FUNCTION", "FLUSH"}, {"SAVE"}, {"SET", "since-the-backup", "1"}})
	must(t, d.Close())
	settings, err := config.Load([]string{"--dir", d.dir}, nil)
	must(t, err)
	must(t, server.Offline(settings, slog.New(slog.DiscardHandler), persist.Disk{Files: d.files}, func(store *persist.Store) error {
		_, err := store.Restore(backup)
		return err
	}))
	return d.startOn(t, d.files.PowerCut(nil))
}

// expectSameData compares everything but what depends on the form of values, or on when a consumer was last seen.
func expectSameData(t *testing.T, source, other durable) {
	p := &pair{redis: testkit.Dial(t, source.addr), subject: testkit.Dial(t, other.addr)}
	exchanges, err := p.readKeyspaces()
	must(t, err)
	functions, err := p.run([]step{stepOf("FUNCTION", "LIST", "WITHCODE")})
	must(t, err)
	for _, x := range append(exchanges, functions...) {
		same := x.want.Raw == x.got.Raw
		switch x.command.name() {
		case "object":
			same = true
		case "keys", "smembers", "function":
			same = slices.Equal(sortedGroups(x.want, 1), sortedGroups(x.got, 1))
		case "hgetall":
			same = slices.Equal(sortedGroups(x.want, 2), sortedGroups(x.got, 2))
		case "zrange": // as in Redis, only the large form keeps the sign of a zero
			same = strings.ReplaceAll(x.want.String(), `"-0"`, `"0"`) == strings.ReplaceAll(x.got.String(), `"-0"`, `"0"`)
		case "xinfo":
			same = alikeInStream(x.want, x.got, func(name string, _, _ int64) bool {
				return strings.HasPrefix(name, "radix-tree-") || name == "seen-time" || name == "active-time"
			})
		}
		if !same {
			t.Fatalf("%v\nbefore: %.2000s\nafter:  %.2000s", x.command, x.want, x.got)
		}
	}
}

// sortedGroups returns a reply's items, in groups of some size, sorted.
func sortedGroups(r testkit.Reply, size int) (groups []string) {
	for group := range slices.Chunk(r.Items, size) {
		groups = append(groups, fmt.Sprint(group))
	}
	slices.Sort(groups)
	return groups
}
