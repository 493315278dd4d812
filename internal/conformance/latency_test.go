package conformance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestLatencyKeepsASpikeForEachSecond(t *testing.T) {
	now := clockAt(time.Unix(2_000_000_000, 0))
	c := testkit.Dial(t, servertest.Start(t, "auto", server.Options{Now: now.now}))
	fill := words{"RPUSH", "list"}
	for i := range 100_000 {
		fill = append(fill, fmt.Sprint(i*7919%100_003))
	}
	c.Do(fill...)
	slowCommand := func() { c.Do("SORT", "list", "ALPHA", "STORE", "sorted") }
	slowCommand()
	expectReply(t, c, "LATENCY LATEST", "[]")

	c.Do("CONFIG", "SET", "latency-monitor-threshold", "1")
	slowCommand()
	slowCommand()
	now.advance(5 * time.Second)
	slowCommand()
	c.Do("CONFIG", "SET", "latency-monitor-threshold", "0")
	history := c.Do("LATENCY", "HISTORY", "command").Items
	if len(history) != 2 || history[0].Items[0].Int() != 2_000_000_000 || history[1].Items[0].Int() != 2_000_000_005 {
		t.Fatalf("the history is %v", history)
	}
	first, last := history[0].Items[1].Int(), history[1].Items[1].Int()
	longest := max(first, last)
	if got, want := c.Do("LATENCY", "LATEST").Items[0].String(), fmt.Sprintf(`["command" :2000000005 :%d :%d]`, last, longest); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if graph := c.Do("LATENCY", "GRAPH", "command").Text; !strings.HasPrefix(graph, fmt.Sprintf("command - high %d ms, low %d ms", longest, min(first, last))) {
		t.Errorf("the graph is\n%s", graph)
	}
	if report := c.Do("LATENCY", "DOCTOR").Text; !strings.Contains(report, "command: 2 latency spikes") {
		t.Errorf("the report is\n%s", report)
	}
	expectReply(t, c, "LATENCY RESET command command other", ":1")
	expectReply(t, c, "LATENCY HISTORY command", "[]")
}

func TestLatencyHistogramAddsUpToTheCalls(t *testing.T) {
	c := testkit.Dial(t, startSubject(t, "auto"))
	pipeline(c, []words{{"GET", "k"}, {"GET", "k"}, {"CONFIG", "GET", "port"}, {"GET", "k"}})
	reply := c.Do("LATENCY", "HISTOGRAM", "GET", "nosuch", "set", "config")
	for name, calls := range map[string]int64{"get": 3, "config|get": 1} {
		buckets := reply.Field(name).Field("histogram_usec").Items
		if len(reply.Items) != 4 || reply.Field(name).Field("calls").Int() != calls || buckets[len(buckets)-1].Int() != calls {
			t.Errorf("for %s, got %v", name, reply)
		}
	}
}
