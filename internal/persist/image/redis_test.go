package image_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

func usualSettings(dir string) image.RedisSettings {
	return image.RedisSettings{
		Dir: dir, DBFilename: "dump.rdb", AppendFilename: "appendonly.aof", AppendDirname: "appendonlydir", AppendOnly: true, LoadTruncated: true,
	}
}

func moveIn(t *testing.T, settings image.RedisSettings) (sorrel, *image.RedisData, error) {
	s := startSorrel(t)
	data, err := image.FindRedis(vfs.OS{}, settings)
	if data == nil {
		return s, nil, err
	}
	replayer := s.server.Instance().NewReplayer()
	defer replayer.Pause()
	_, err = data.Load(t.Context(), s.engine, options(), image.Replay{Library: func(string) error { return nil }, Command: replayer.Command})
	return s, data, err
}

func awaitRewrite(t *testing.T, c *testkit.Client) {
	testkit.Eventually(t, "Redis rewrites its log", func() bool {
		info := c.Do("INFO", "persistence").Text
		return strings.Contains(info, "aof_rewrite_in_progress:0") && strings.Contains(info, "aof_rewrite_scheduled:0")
	})
}

func TestLogsThatPeersWrote(t *testing.T) {
	for _, c := range []struct {
		peer     testkit.Peer
		holds    rdb.Version
		preamble string
	}{{testkit.Redis, 14, "yes"}, {testkit.Redis, 14, "no"}, {testkit.OldRedis, 11, "no"}, {testkit.Valkey, rdb.ValkeyVersion, "yes"}} {
		t.Run(fmt.Sprint(c.holds, c.preamble), func(t *testing.T) {
			source, dir := startPeer(t, c.peer, nil, "--appendonly", "yes", "--appendfsync", "no", "--aof-use-rdb-preamble", c.preamble,
				"--aof-timestamp-enabled", "yes", "--appendfilename", "a log", "--appenddirname", "logs")
			fill(t, source, c.holds, 30)
			source.Do("BGREWRITEAOF")
			awaitRewrite(t, source)
			source.Do("SWAPDB", "0", "1")
			source.Do("SWAPDB", "3", "4")
			source.Do("SWAPDB", "15", "14")
			fill(t, source, c.holds, 36)
			source.Do("CONFIG", "SET", "appendonly", "no")
			settings := usualSettings(dir)
			settings.AppendFilename, settings.AppendDirname = "a log", "logs"
			s, _, err := moveIn(t, settings)
			if err != nil {
				t.Fatal(err)
			}
			// A log does not keep all of a consumer's times, so the peer's own reading of it is what counts.
			restarted, _ := startPeer(t, c.peer, nil, "--dir", dir, "--appendonly", "yes", "--appendfilename", "a log", "--appenddirname", "logs")
			expectAlike(t, contents(s.Client), contents(restarted), withoutConsumerTimes)
		})
	}
}

func commands(lines ...string) (text string) {
	for _, line := range lines {
		words := strings.Fields(line)
		text += fmt.Sprintf("*%d\r\n", len(words))
		for _, word := range words {
			text += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
		}
	}
	return text
}

// Where a case has keys, they are what real Redis loads from the same files.
func TestDirectories(t *testing.T) {
	const (
		single, manifest = "appendonly.aof", "appendonlydir/appendonly.aof.manifest"
		twoFiles         = "# a comment\nfile gone seq 1 type h\nfile i seq 2 type i startoffset 0\ntype b seq 2 file \"b\"\n"
	)
	type files = map[string]string
	snapshot, a, b := "REDIS0003\xfe\x00\x00\x01s\x011\xff", commands("SET a 1"), commands("SET b 1")
	for name, c := range map[string]struct {
		files       files
		change      func(*image.RedisSettings)
		flags       string
		keys, fails string
		dropped     int
	}{
		"nothing":            {},
		"the log":            {files: files{single: a, "dump.rdb": snapshot}, keys: "a"},
		"the snapshot":       {files: files{single: a, "dump.rdb": snapshot}, change: func(s *image.RedisSettings) { s.AppendOnly = false }, flags: "--appendonly no", keys: "s"},
		"only a snapshot":    {files: files{"dump.rdb": snapshot}, flags: "--appendonly no", keys: "s"},
		"a preamble":         {files: files{single: snapshot + "#TS:1\r\n" + a}, keys: "a s"},
		"a manifest":         {files: files{single: b, manifest: twoFiles, "appendonlydir/b": snapshot, "appendonlydir/i": a}, keys: "a s"},
		"each file's db":     {files: files{manifest: twoFiles, "appendonlydir/b": commands("SELECT 1") + b, "appendonlydir/i": a}, keys: "a"},
		"half an upgrade":    {files: files{single: a, manifest: "file appendonly.aof seq 1 type b\n"}, keys: "a"},
		"a cut command":      {files: files{single: a + b[:len(b)-1]}, keys: "a", dropped: len(b) - 1},
		"a whole MULTI":      {files: files{single: commands("MULTI") + a + commands("SELECT 1", "EXEC") + b}, keys: "a"},
		"an open MULTI":      {files: files{single: a + commands("MULTI") + b}, keys: "a", dropped: len(commands("MULTI") + b)},
		"an allowed tail":    {files: files{single: a + "junk\r\n"}, change: func(s *image.RedisSettings) { s.CorruptTailBytes = 7 }, flags: "--aof-load-corrupt-tail-max-size 7", keys: "a", dropped: 6},
		"a damaged tail":     {files: files{single: a + "junk\r\n"}, fails: "appendonly.aof: at offset 27: what is there is not a command"},
		"a cut not allowed":  {files: files{single: a + "*3"}, change: func(s *image.RedisSettings) { s.LoadTruncated = false }, fails: "aof-load-truncated"},
		"a cut first file":   {files: files{manifest: twoFiles, "appendonlydir/b": a[:9], "appendonlydir/i": b}, fails: "ends too soon"},
		"a cut preamble":     {files: files{single: snapshot[:14]}, fails: "ends too soon"},
		"a missing file":     {files: files{manifest: twoFiles, "appendonlydir/i": a}, fails: "no such file"},
		"an unknown command": {files: files{single: a + commands("JSON.SET k $ 1")}, fails: "at offset 27: ERR unknown command 'JSON.SET'"},
		"a path":             {files: files{manifest: "file ../x seq 1 type b\n"}, fails: "is a path"},
		"two bases":          {files: files{manifest: "file a seq 1 type b\nfile b seq 2 type b\n"}, fails: "line 2"},
		"a newer version":    {files: files{"dump.rdb": "REDIS0015\xff"}, fails: "version is 15"},
	} {
		t.Run(name, func(t *testing.T) {
			settings := usualSettings(writeFiles(t, c.files))
			if c.change != nil {
				c.change(&settings)
			}
			s, data, err := moveIn(t, settings)
			if c.fails != "" || err != nil {
				if c.fails == "" || err == nil || !strings.Contains(err.Error(), c.fails) {
					t.Errorf("got %v, want %q", err, c.fails)
				}
				return
			}
			if data != nil && data.Dropped != int64(c.dropped) {
				t.Errorf("dropped %d bytes, want %d", data.Dropped, c.dropped)
			}
			expectKeys := func(who string, client *testkit.Client) {
				if keys := slices.Sorted(slices.Values(client.Do("KEYS", "*").Strings())); strings.Join(keys, " ") != c.keys {
					t.Errorf("%s loaded %q, want %q", who, keys, c.keys)
				}
			}
			expectKeys("Sorrel", s.Client)
			redis, _ := startPeer(t, testkit.Redis, c.files, strings.Fields("--appendonly yes "+c.flags)...)
			expectKeys("Redis", redis)
		})
	}
}

func TestOutsideFiles(t *testing.T) {
	dir := os.Getenv("SORREL_OUTSIDE_TESTS")
	if dir == "" {
		testkit.Missing(t, "SORREL_OUTSIDE_TESTS is not set")
	}
	const hash = "map[0 hash:hash -1 map[f1:v1 f2:v2]]"
	for name, want := range map[string]string{
		"encodings.rdb":      "",
		"hash-zipmap.rdb":    hash,
		"hash-ziplist.rdb":   hash,
		"list-quicklist.rdb": "map[0 list:list -1 [7] 0 x:string -1 7]",
		"zset-ziplist.rdb":   "map[0 zset:zset -1 [one 1 two 2]]",
		"scriptbackup.rdb":   "map[]",
		"rdb-preamble.aof":   "map[0 k1:string -1 v1 0 k2:string -1 v2 0 k3:string -1 v3]",
	} {
		t.Run(name, func(t *testing.T) {
			settings := image.RedisSettings{Dir: filepath.Join(dir, "rdb"), DBFilename: name, AppendFilename: "none"}
			if strings.HasSuffix(name, ".aof") {
				settings.DBFilename, settings.AppendFilename = "none", name
			}
			s, data, err := moveIn(t, settings)
			if data == nil || err != nil {
				t.Fatalf("found %v: %v", data, err)
			}
			if got := contents(s.Client); want == "" && len(got) == 13 {
				redis, _ := startPeer(t, testkit.Redis, map[string]string{"dump.rdb": string(must(os.ReadFile(data.Files[0])))})
				expectContents(t, "Sorrel", s.Client, contents(redis))
			} else if fmt.Sprint(got) != want {
				t.Errorf("got %v, want %s", got, want)
			}
		})
	}
}

func TestKeysThatSorrelCannotHoldAreNamed(t *testing.T) {
	redis, dir := startPeer(t, testkit.Redis, nil)
	for _, command := range []string{"SET a 1", "VADD vectors VALUES 2 1 2 e", "ARSET array 9 x 12 1.5 " + strings.Repeat("y", 40), "ARINSERT array q", "SET b 1"} {
		if r := redis.Do(strings.Fields(command)...); r.IsError() {
			t.Fatalf("%s: %s", command, r)
		}
	}
	data, o := savedBy(redis, dir), options()
	if _, err := check(t, data, o); !errors.As(err, new(rdb.Unsupported)) {
		t.Errorf("got %v", err)
	}
	var listed []string
	o.Skipped = func(e *rdb.Error) { listed = append(listed, fmt.Sprintf("%s: %v", e.Key, e.Err)) }
	info := must(check(t, data, o))
	slices.Sort(listed)
	want := []string{"array: Sorrel cannot hold an array", "vectors: Sorrel cannot hold a value of the module type vectorset"}
	if !slices.Equal(listed, want) || info.Keys != 2 {
		t.Errorf("listed %q, and counted %d keys", listed, info.Keys)
	}
}
