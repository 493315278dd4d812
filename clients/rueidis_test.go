package clients

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var cacheRounds = flag.Int("cache-rounds", 30, "bursts of writes that rueidis's cache must follow")

// Readers fill the cache while writers change the keys. After each burst the cache must come to agree with the
// server. Its entries last an hour, so only invalidations can bring that about.
func TestRueidisNeverKeepsAStaleValue(t *testing.T) {
	for name, mode := range map[string]struct {
		tracking  []string
		tableKeys string
	}{
		"optin":         {nil, "1000000"},
		"a small table": {nil, "3"},
		"broadcast":     {[]string{"PREFIX", "key", "BCAST"}, "1000000"},
	} {
		t.Run(name, func(t *testing.T) {
			addr := loopback(startServer(t))
			testkit.Dial(t, addr).Do("CONFIG", "SET", "tracking-table-max-keys", mode.tableKeys)
			client, err := rueidis.NewClient(rueidis.ClientOption{
				InitAddress: []string{addr}, ForceSingleClient: true, DisableRetry: true, ClientTrackingOptions: mode.tracking,
				PipelineMultiplex: -1, // one connection, so one cache
			})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			followWrites(t, addr, client)
		})
	}
}

func followWrites(t *testing.T, addr string, client rueidis.Client) {
	const keys, readers, writesPerBurst = 6, 3, 8
	var hits atomic.Int64
	cached := func(key int) string {
		result := client.DoCache(t.Context(), client.B().Get().Key(fmt.Sprint("key", key)).Cache(), time.Hour)
		text, err := result.ToString()
		if err != nil && !rueidis.IsRedisNil(err) {
			t.Error(err)
		}
		if result.IsCacheHit() {
			hits.Add(1)
		}
		return text
	}
	writers := []*testkit.Client{testkit.Dial(t, addr), testkit.Dial(t, addr)}
	for round := 0; round < *cacheRounds && !t.Failed(); round++ {
		var reading, writing sync.WaitGroup
		var written atomic.Bool
		for reader := range readers {
			reading.Go(func() {
				for key := reader; !written.Load(); key++ {
					cached(key % keys)
				}
			})
		}
		for w, writer := range writers {
			writing.Go(func() {
				for i := range writesPerBurst {
					if _, err := writer.TryDo(someWrite((round+w+i)%keys, round*100+w*10+i)...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		writing.Wait()
		written.Store(true)
		reading.Wait()
		// Whatever was pushed before this PING's reply has been applied to the cache when that arrives.
		if err := client.Do(t.Context(), client.B().Ping().Build()).Error(); err != nil {
			t.Fatal(err)
		}
		for key := range keys {
			if got, want := cached(key), writers[0].Do("GET", fmt.Sprint("key", key)).Text; got != want {
				t.Fatalf("round %d: key%d is cached as %.20q, but is %.20q", round, key, got, want)
			}
		}
	}
	if hits.Load() == 0 {
		t.Error("nothing was ever read from the cache")
	}
}

// someWrite returns the nth of a variety of changes to a key. The first key's values are too large to read on a loop.
func someWrite(key, n int) []string {
	name, text := fmt.Sprint("key", key), strconv.Itoa(n)
	if key == 0 {
		text += strings.Repeat("x", 300_000)
	}
	switch n % 23 {
	case 0:
		return []string{"FLUSHALL"}
	case 1, 2:
		return []string{"DEL", name}
	case 3, 4:
		return []string{"RENAME", name, "key1"}
	case 5, 6, 7:
		return []string{"APPEND", name, "+"}
	case 8, 9, 10:
		return []string{"MSET", name, text, "key2", text}
	}
	return []string{"SET", name, text}
}
