package conformance

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// These sorted sets have trees of three levels, and are too large for a loop.
func TestLargeSortedSets(t *testing.T) {
	redis, sorrel := testkit.Dial(t, startRedis(t)), testkit.Dial(t, servertest.Start(t, "auto", server.Options{}))
	both := func(command words) {
		if want, got := redis.Do(command...), sorrel.Do(command...); want.Raw != got.Raw {
			t.Fatalf("%.100v\n  Redis:  %.200v\n  Sorrel: %.200v", command, want, got)
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, key := range []string{"a", "b", "c"} {
		add := words{"ZADD", key}
		for range 12_000 {
			add = append(add, strconv.Itoa(rng.IntN(3000))+"e-1", strconv.Itoa(rng.IntN(20_000)))
		}
		both(add)
	}
	for _, text := range []string{
		"ZUNION 3 a b c WEIGHTS 0.1 3 7 WITHSCORES", "ZINTER 3 c b a WITHSCORES", "ZDIFF 3 b a c WITHSCORES", "ZINTERCARD 2 a b",
		"ZRANGE a 250 (10 BYSCORE REV LIMIT 700 5000", "ZRANGESTORE d a 100 -100 REV", "ZPOPMAX d 5000", "ZMPOP 1 d MIN COUNT 50",
		"ZUNIONSTORE d 2 d b AGGREGATE MIN", "ZREMRANGEBYSCORE d 20.5 (270", "ZINTERSTORE d 2 a c", "ZREMRANGEBYRANK d 3 -4",
		"ZUNIONSTORE d 1 a WEIGHTS 0", "ZLEXCOUNT d [15 (7", "ZREMRANGEBYLEX d (11 [8", "COPY b d REPLACE", "ZREMRANGEBYRANK d 0 -1",
	} {
		both(strings.Fields(text))
		both(words{"ZRANGE", "d", "0", "-1", "WITHSCORES"})
	}
}
