package image_test

import (
	"flag"
	"fmt"
	"net"
	"slices"
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var generatedKeys = flag.Int("keys", 72, "how many keys of generated data go between the servers")

const library = "#!lua name=lib\nredis.register_function('one', function() return 1 end)"

func TestDataGoesFromPeersAndBack(t *testing.T) {
	all := []testkit.Peer{testkit.Redis, testkit.OldRedis, testkit.Valkey}
	for _, c := range []struct {
		from           testkit.Peer
		holds, written rdb.Version
		to             []testkit.Peer
	}{
		{testkit.OldRedis, 11, 11, all},
		{testkit.Redis, 12, 12, all[:1]},
		{testkit.Redis, 13, 13, all[:1]},
		{testkit.Redis, 14, 14, all[:1]},
		{testkit.Valkey, rdb.ValkeyVersion, 12, all[:1]},
	} {
		t.Run(fmt.Sprint(c.holds), func(t *testing.T) {
			source, dir := startPeer(t, c.from, nil)
			fill(t, source, c.holds, *generatedKeys)
			source.Do("FUNCTION", "LOAD", library)
			want := contents(source)
			first, info := load(t, savedBy(source, dir))
			if info.Keys != len(want) || info.Chunked || !slices.Equal(info.Libraries, []string{library}) {
				t.Errorf("loaded %+v, want %d keys and the library", info, len(want))
			}
			snapshot, _ := first.save(t, info.Facts)
			second, info := load(t, snapshot)
			expectContents(t, "Sorrel", second.Client, want)
			if snapshot, info = second.save(t, info.Facts); info.Version != c.written {
				t.Errorf("wrote version %d, want %d", info.Version, c.written)
			}
			for _, peer := range c.to {
				target, _ := startPeer(t, peer, map[string]string{"dump.rdb": string(snapshot)}, "--sanitize-dump-payload", "yes")
				expectContents(t, string(peer), target, want)
				if r := target.Do("FCALL", "one", "0"); r.Int() != 1 {
					t.Errorf("the function in %s gave %s", peer, r)
				}
			}
		})
	}
}

// moveAll moves every key to another server with MIGRATE, which is DUMP at one end and RESTORE at the other.
func moveAll(t *testing.T, from, to *testkit.Client) {
	t.Helper()
	host, port, _ := net.SplitHostPort(to.Conn().RemoteAddr().String())
	for _, db := range []string{"15", "3", "0"} {
		from.Do("SELECT", db)
		keys := from.Do("KEYS", "*").Strings()
		if r := from.Do(append([]string{"MIGRATE", host, port, "", db, "30000", "KEYS"}, keys...)...); r.Text != "OK" {
			t.Fatalf("MIGRATE: %s", r)
		}
		if left := from.Do("DBSIZE").Int(); left != 0 {
			t.Errorf("%d keys are left", left)
		}
		// The servers' clocks are read at different moments.
		to.Do("SELECT", db)
		for _, key := range keys {
			if to.Do("PERSIST", key).Int() == 1 {
				to.Do("PEXPIREAT", key, strconv.Itoa(farFuture))
			}
		}
	}
}

func TestKeysMigrateFromPeersAndBack(t *testing.T) {
	for _, c := range []struct {
		from, to testkit.Peer
		holds    rdb.Version
	}{
		{testkit.Redis, testkit.Redis, 14},
		{testkit.Valkey, testkit.Redis, rdb.ValkeyVersion},
		{testkit.OldRedis, testkit.Valkey, 11},
	} {
		t.Run(fmt.Sprint(c.holds), func(t *testing.T) {
			source, _ := startPeer(t, c.from, nil)
			twin, _ := startPeer(t, c.from, nil)
			fill(t, twin, c.holds, *generatedKeys)
			moveAll(t, twin, source)
			want, s := contents(source), startSorrel(t)
			moveAll(t, source, s.Client)
			target, _ := startPeer(t, c.to, nil, "--sanitize-dump-payload", "yes")
			moveAll(t, s.Client, target)
			expectContents(t, string(c.to), target, want)
		})
	}
}

// These are the two ways that docs/migrating.md gives.
func TestWayBackToARedisWithALog(t *testing.T) {
	s := startSorrel(t)
	fill(t, s.Client, 14, 36)
	want := contents(s.Client)
	snapshot, _ := s.save(t, image.Facts{})

	ignoring, _ := startPeer(t, testkit.Redis, map[string]string{"dump.rdb": string(snapshot)}, "--appendonly", "yes")
	expectContents(t, "a Redis with a log and only dump.rdb", ignoring, nil)

	renamed, _ := startPeer(t, testkit.Redis, map[string]string{"appendonly.aof": string(snapshot)}, "--appendonly", "yes")
	expectContents(t, "a Redis that was given the snapshot as its log", renamed, want)

	switched, dir := startPeer(t, testkit.Redis, map[string]string{"dump.rdb": string(snapshot)})
	switched.Do("CONFIG", "SET", "appendonly", "yes")
	awaitRewrite(t, switched)
	restarted, _ := startPeer(t, testkit.Redis, nil, "--dir", dir, "--appendonly", "yes")
	expectContents(t, "a Redis whose log was switched on later", restarted, want)
}
