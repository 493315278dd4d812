package image_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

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
