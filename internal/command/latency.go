package command

import (
	"fmt"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/stats"
)

func latencyCommands() []Command {
	const (
		flags = spec.Admin | spec.NoScript | spec.Loading | spec.Stale
		tips  = "nondeterministic_output request_policy:all_nodes response_policy:special"
	)
	return []Command{
		{Spec: spec.Spec{Name: "latency", Arity: -2, Group: spec.Server, Since: "2.8.13",
			Summary: "Read what has taken long."}, Subcommands: []Command{
			{Run: onServer(latencyLatest), Spec: spec.Spec{Name: "latency|latest", Arity: 2, Flags: flags, Group: spec.Server, Since: "2.8.13", Tips: tips,
				Summary: "Get each event's latest and longest spike.", Complexity: "O(1)"}},
			{Run: onServer(latencyHistory), Spec: spec.Spec{Name: "latency|history", Arity: 3, Flags: flags, Group: spec.Server, Since: "2.8.13", Tips: tips,
				Syntax:  "event",
				Summary: "Get the times and lengths of an event's spikes.", Complexity: "O(1)"}},
			{Run: onServer(latencyGraph), Spec: spec.Spec{Name: "latency|graph", Arity: 3, Flags: flags, Group: spec.Server, Since: "2.8.13", Tips: tips,
				Syntax:  "event",
				Summary: "Draw an event's spikes as text.", Complexity: "O(1)"}},
			{Run: onServer(latencyDoctor), Spec: spec.Spec{Name: "latency|doctor", Arity: 2, Flags: flags, Group: spec.Server, Since: "2.8.13", Tips: tips,
				Summary: "Sum up the spikes in words, with advice.", Complexity: "O(1)"}},
			{Run: onServer(latencyReset), Spec: spec.Spec{Name: "latency|reset", Arity: -2, Flags: flags, Group: spec.Server, Since: "2.8.13",
				Tips:    "request_policy:all_nodes response_policy:agg_sum",
				Syntax:  "[event...]",
				Summary: "Forget the spikes of some events, or of all.", Complexity: "O(1)"}},
			{Run: onServer(latencyHistogram), Spec: spec.Spec{Name: "latency|histogram", Arity: -2, Flags: flags, Group: spec.Server, Since: "7.0.0", Tips: tips,
				Syntax:  "[command...]",
				Summary: "Count the calls of some commands, or of all, by how long they took.", Complexity: "O(N) in the commands"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "latency|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.13",
				Summary: "List the subcommands of LATENCY.", Complexity: "O(1)"}},
		}},
	}
}

// NoteLatency tells LATENCY how long an event took. The names of events must be few.
func (in *Instance) NoteLatency(event string, took time.Duration) {
	if threshold := in.config.Current().LatencyMonitorThreshold; threshold > 0 && took.Milliseconds() >= threshold {
		in.spikes.Add(event, stats.Spike{UnixSeconds: in.engine.Now().Unix(), Millis: took.Milliseconds()})
	}
}

func (in *Instance) noteCommandLatency(command *row, took time.Duration) {
	if command.Flags&spec.Fast != 0 {
		in.NoteLatency(fastCommandEvent, took)
	} else {
		in.NoteLatency(slowCommandEvent, took)
	}
}

const (
	slowCommandEvent = "command"
	fastCommandEvent = "fast-command"
)

func latencyLatest(c *Call) error {
	all := c.Instance().spikes.All()
	c.Reply.Array(len(all))
	for _, s := range all {
		latest := s.Spikes[len(s.Spikes)-1]
		c.Reply.Array(4)
		c.Reply.BulkString(s.Event)
		c.Reply.Int(latest.UnixSeconds)
		c.Reply.Int(latest.Millis)
		c.Reply.Int(s.LongestMillis)
	}
	return nil
}

func latencyHistory(c *Call) error {
	spikes := c.Instance().spikes.Of(string(c.Args[2])).Spikes
	c.Reply.Array(len(spikes))
	for _, s := range spikes {
		c.Reply.Array(2)
		c.Reply.Int(s.UnixSeconds)
		c.Reply.Int(s.Millis)
	}
	return nil
}

func latencyGraph(c *Call) error {
	series := c.Instance().spikes.Of(string(c.Args[2]))
	if len(series.Spikes) == 0 {
		return handler.Errorf("ERR No samples available for event '%s'", handler.UntilZero(c.Args[2]))
	}
	c.Reply.Text(series.Graph(c.Instance().engine.Now()))
	return nil
}

func latencyDoctor(c *Call) error {
	var text strings.Builder
	all, threshold := c.Instance().spikes.All(), c.Config().LatencyMonitorThreshold
	switch {
	case len(all) > 0:
		text.WriteString("These events have reached latency-monitor-threshold:\n\n")
	case threshold == 0:
		text.WriteString("Latency monitoring is off. Turn it on with CONFIG SET latency-monitor-threshold <milliseconds>.\n")
	default:
		fmt.Fprintf(&text, "Nothing has taken %d ms or longer.\n", threshold)
	}
	for i, s := range all {
		fmt.Fprintf(&text, "%d. %s: %d latency spikes (average %d ms). Worst all time event %d ms.\n   %s\n",
			i+1, s.Event, len(s.Spikes), s.MeanMillis(), s.LongestMillis, spikeAdvice(s.Event))
	}
	c.Reply.Text(text.String())
	return nil
}

func spikeAdvice(event string) string {
	switch event {
	case slowCommandEvent:
		return "SLOWLOG GET names the commands. A long one delays only the clients that need its keys, unless it is a script."
	case fastCommandEvent:
		return "These commands do little work, so look for huge values, or for a machine that is short of CPU or is swapping."
	}
	return "Look at the disk's load."
}

func latencyReset(c *Call) error {
	c.Reply.Count(c.Instance().spikes.Forget(argStrings(c.Args[2:])))
	return nil
}

func latencyHistogram(c *Call) error {
	// Leaving also ends the loop's batch, which publishes the figures of the commands before this one.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	table, totals := c.Instance().table, c.Instance().commandTotals()
	start, count := c.Reply.Mark(), 0
	describe := func(wanted func(*row) bool) {
		for id, calls := range totals {
			if calls.Latencies != nil && wanted(table.all[id]) {
				c.Reply.BulkString(table.all[id].Name)
				c.replyHistogram(calls.Latencies)
				count++
			}
		}
	}
	if len(c.Args) == 2 {
		describe(func(*row) bool { return true })
	}
	for _, name := range c.Args[2:] {
		describe(func(command *row) bool {
			parent, _, _ := strings.Cut(command.Name, "|")
			return handler.Is(name, command.Name) || handler.Is(name, parent)
		})
	}
	c.Reply.InsertAt(start, func() { c.Reply.Map(count) })
	return nil
}

func (c *Call) replyHistogram(h *stats.Histogram) {
	steps := h.Steps()
	c.Reply.Map(2)
	c.Reply.IntField("calls", steps[len(steps)-1].Calls)
	c.Reply.BulkString("histogram_usec")
	c.Reply.Map(len(steps))
	for _, step := range steps {
		c.Reply.Int(step.Micros)
		c.Reply.Int(step.Calls)
	}
}
