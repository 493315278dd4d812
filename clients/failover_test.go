package clients

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// TestGoRedisFailsOver kills each leader in turn under a client that has only its Sentinel settings.
func TestGoRedisFailsOver(t *testing.T) {
	if strings.Contains(*server, "-server") {
		t.Skip("only Sorrel has groups")
	}
	var ports, nodes, sentinels []string
	for range 3 {
		ports, nodes, sentinels = append(ports, testkit.FreePort(t)), append(nodes, testkit.FreePort(t)), append(sentinels, testkit.FreePort(t))
	}
	onLoopback := func(ports []string) (addrs []string) {
		for _, port := range ports {
			addrs = append(addrs, loopback(port))
		}
		return addrs
	}
	dirs, kills := []string{t.TempDir(), t.TempDir(), t.TempDir()}, make([]func(), len(ports))
	start := func(i int) {
		kills[i] = launch(t, ports[i], "--dir", dirs[i], "--requirepass", "for data",
			"--group", strings.Join(onLoopback(nodes), ","), "--group-port", nodes[i], "--group-secret", "sixteen or more characters",
			"--group-sentinel-port", sentinels[i], "--group-sentinel-password", "for sentinel")
	}
	for i := range ports {
		start(i)
	}
	ctx := t.Context()
	c := redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "mymaster", SentinelAddrs: onLoopback(sentinels), Password: "for data", SentinelPassword: "for sentinel",
	})
	defer c.Close()

	written := 0
	write := func() {
		written++
		testkit.Eventually(t, "a write is acknowledged", func() bool { return c.SAdd(ctx, "written", strconv.Itoa(written)).Err() == nil })
	}
	for range 3 {
		var info string
		testkit.Eventually(t, "the leader has both followers", func() bool {
			write()
			info = c.Info(ctx, "server", "replication").Val()
			return strings.Contains(info, "group_voters_reachable:3")
		})
		leader := slices.IndexFunc(ports, func(port string) bool { return strings.Contains(info, "tcp_port:"+port+"\r") })
		killed := time.Now()
		kills[leader]()
		write()
		t.Logf("writes resumed %v after the leader was killed", time.Since(killed).Round(time.Millisecond))
		start(leader)
	}
	if count, err := c.SCard(ctx, "written").Result(); err != nil || count != int64(written) {
		t.Errorf("%d of %d writes are there: %v", count, written, err)
	}
}
