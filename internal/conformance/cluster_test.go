package conformance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// startLoneNode is startSubject for a cluster's node that has every slot.
func startLoneNode(t *testing.T, driver string) (addr string) {
	t.Helper()
	if *subject == "redis" {
		return startLoneRedis(t)
	}
	return servertest.Start(t, driver, server.Options{}, "--cluster-enabled", "yes")
}

func startLoneRedis(t *testing.T) (addr string) {
	t.Helper()
	addr = testkit.StartRedis(t, "--hz", "500", "--locale-collate", "C", "--cluster-enabled", "yes", "--cluster-port", testkit.FreePort(t))
	c := testkit.Dial(t, addr)
	defer c.Close()
	c.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
	testkit.Eventually(t, "Redis serves its slots", func() bool { return !c.Do("GET", "k").IsError() })
	return addr
}

func TestClusterTranscripts(t *testing.T) {
	checkTranscripts(t, "testdata/cluster", startLoneRedis, startLoneNode)
}

func TestGeneratedInCluster(t *testing.T) {
	t.Parallel() // Redis takes two seconds to start serving
	redis, node := startLoneRedis(t), startLoneNode(t, "auto")
	all := declarationsOf(t, node)
	maps.DeleteFunc(all, func(name string, _ *declaration) bool {
		compared := slices.Contains([]string{"cluster|keyslot", "cluster|countkeysinslot"}, name)
		return strings.HasPrefix(name, "cluster") && !compared || name == "failover" || name == "hotkeys|start"
	})
	for _, d := range generate(t, redis, []string{node}, all, *commandCount/4, nil) {
		t.Error(d.report)
	}
}
