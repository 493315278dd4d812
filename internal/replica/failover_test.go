package replica_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func startOldest(t *testing.T, flags ...string) node {
	return connect(t, testkit.StartPeer(t, testkit.OldestRedis, flags...))
}

func TestFailoverExchangesRolesAndLosesNothing(t *testing.T) {
	for name, starts := range map[string][2]func(*testing.T, ...string) node{
		"between Sorrels": {start, start}, "to Redis": {start, startRedis}, "from Redis": {startRedis, start},
		"from Redis 6.2": {startOldest, start},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old := starts[0](t)
			heir := starts[1](t).follow(old)
			writer, acknowledged := old.again(), make(chan int64)
			go func() {
				var count int64
				for reply, err := writer.TryDo("INCR", "n"); err == nil && !reply.IsError(); reply, err = writer.TryDo("INCR", "n") {
					count = reply.Int()
				}
				acknowledged <- count
			}()
			heir.eventually("EXISTS n", ":1")
			old.eventually("FAILOVER TO 127.0.0.1 "+heir.port, "+OK")
			count := <-acknowledged
			heir.eventually("INCR n", fmt.Sprint(":", count+1))
			old.CatchUp(heir.Client)
			old.expect("GET n", fmt.Sprintf(`"%d"`, count+1))
			old.shows("master_failover_state", "no-failover")
			heir.shows("sync_full", "0")
		})
	}
}

func TestAFailoverThatCannotFinishLeavesThePrimary(t *testing.T) {
	primary, replica := start(t), start(t)
	proxy, writer := replica.followThroughProxy(primary), primary.again()
	proxy.StallAfter(0)
	primary.expect("INCR n", ":1")
	primary.expect("FAILOVER TIMEOUT 10", "+OK")
	primary.expect("INCR n", ":2")
	primary.expect("FAILOVER", "+OK")
	writer.send("INCR n")
	primary.expect("CLIENT UNPAUSE", "+OK")
	primary.willShow("blocked_clients", "1")
	primary.shows("master_failover_state", "waiting-for-sync")
	primary.expect("REPLICAOF NO ONE", "-ERR REPLICAOF not allowed while failing over")
	primary.expect("FAILOVER ABORT", "+OK")
	writer.hears(":3")
	proxy.Mend()
	replica.expect("ACL SETUSER default -psync", "+OK")
	primary.expect("FAILOVER", "+OK")
	primary.willShow("master_failover_state", "no-failover")
	primary.expect("INCR n", ":4")
	replica.CatchUp(primary.Client)
	primary.shows("sync_full", "1")
}

func TestSentinelFailsOver(t *testing.T) {
	t.Parallel()
	primary, heir, other := start(t), start(t, "--replica-priority", "1"), start(t)
	heir.follow(primary)
	other.follow(primary)
	primary.expect("SET k 1", "+OK")
	primary.expect("WAIT 2 0", ":2")
	file := filepath.Join(t.TempDir(), "sentinel.conf")
	settings := "sentinel monitor m 127.0.0.1 " + primary.port + " 1\nsentinel down-after-milliseconds m 300\nsentinel failover-timeout m 1000\n"
	if err := os.WriteFile(file, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	sentinel := connect(t, testkit.StartSentinel(t, file))
	testkit.Eventually(t, "Sentinel knows both replicas", func() bool {
		return strings.Count(sentinel.do("SENTINEL REPLICAS m"), `"master-link-status" "ok"`) == 2
	})
	if err := primary.server.Close(); err != nil {
		t.Fatal(err)
	}
	sentinel.eventually("SENTINEL GET-MASTER-ADDR-BY-NAME m", `["127.0.0.1" "`+heir.port+`"]`)
	// Sentinel closes the clients of each server that it reconfigures.
	testkit.Eventually(t, "the other replica follows the new primary", func() bool {
		reply, err := other.again().TryDo("ROLE")
		return err == nil && strings.Contains(reply.String(), heir.port+` "connected"`)
	})
	heir = heir.again()
	heir.expect("INCR k", ":2")
	heir.expect("WAIT 1 0", ":1")
	heir.shows("sync_full", "0")
}
