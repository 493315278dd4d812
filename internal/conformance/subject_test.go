package conformance

import (
	"flag"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var subject = flag.String("subject", "sorrel", `the server under test: "sorrel", or "redis" to test the harness`)

// startSubject starts the server under test.
func startSubject(t *testing.T, driver string) (addr string) {
	t.Helper()
	if *subject == "redis" {
		return startRedis(t)
	}
	return servertest.Start(t, driver, server.Options{})
}

// startRedis starts the oracle. It checks blocked clients' timeouts hz times a
// second, and SORT ALPHA would follow the environment's locale.
func startRedis(t *testing.T) (addr string) {
	t.Helper()
	return testkit.StartRedis(t, "--hz", "500", "--locale-collate", "C")
}

// eachDriver runs test against a new server on each driver.
func eachDriver(t *testing.T, test func(t *testing.T, driver, addr string)) {
	servertest.EachDriver(t, func(t *testing.T, driver string) { test(t, driver, startSubject(t, driver)) })
}

// startSubjects starts a server on each driver that works here, the best first.
func startSubjects(t *testing.T) (addrs []string) {
	t.Helper()
	if *subject == "redis" {
		return []string{startRedis(t)}
	}
	return servertest.StartAll(t)
}

// dialEmptied empties the server and returns a new connection that speaks p.
func dialEmptied(t *testing.T, addr string, p protocol) *testkit.Client {
	t.Helper()
	c := testkit.Dial(t, addr)
	setUp := []words{{"FLUSHALL"}}
	if p != resp2 {
		setUp = append(setUp, p.hello())
	}
	for _, command := range setUp {
		if reply := c.Do(command...); reply.IsError() {
			t.Fatalf("%v: %v", command, reply)
		}
	}
	return c
}

// dialAlone is dialEmptied once the server has noticed that the subscribers of earlier cases have left.
func dialAlone(t *testing.T, addr string, p protocol) *testkit.Client {
	t.Helper()
	c := dialEmptied(t, addr, p)
	testkit.Eventually(t, "no one is subscribed", func() bool {
		left := pipeline(c, []words{{"PUBSUB", "NUMPAT"}, {"PUBSUB", "CHANNELS"}, {"PUBSUB", "SHARDCHANNELS"}})
		return left[0].Int() == 0 && len(left[1].Items)+len(left[2].Items) == 0
	})
	return c
}

func declarationsOf(t *testing.T, addr string) declarations {
	t.Helper()
	all, err := readDeclarations(testkit.Dial(t, addr))
	if err != nil {
		t.Fatal(err)
	}
	return all
}
