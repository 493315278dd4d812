package command

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/hotkeys"
)

const (
	maxHotKeysListed  = 64
	maxHotKeysSeconds = 1_000_000

	errHotKeysActive handler.Error = "ERR hotkey tracking session already in progress"
)

func hotKeysCommands() []Command {
	const flags = spec.Admin | spec.NoScript
	return []Command{
		{Spec: spec.Spec{Name: "hotkeys", Arity: -2, Group: spec.Server, Since: "8.6.0",
			Summary: "Find the keys that take the most time or traffic."}, Subcommands: []Command{
			{Run: onServer(hotKeysStart), Spec: spec.Spec{Name: "hotkeys|start", Arity: -2, Flags: flags, Group: spec.Server, Since: "8.6.0",
				Tips:    "request_policy:special",
				Syntax:  "METRICS metrics=(count:int [CPU] [NET]) [COUNT k:int] [DURATION seconds:int] [SAMPLE ratio:int] [SLOTS slots=(count:int slot:int...)]",
				Summary: "Start adding up each key's time, traffic or both.", Complexity: "O(1)"}},
			{Run: onServer(hotKeysStop), Spec: spec.Spec{Name: "hotkeys|stop", Arity: 2, Flags: flags, Group: spec.Server, Since: "8.6.0",
				Tips:    "request_policy:special",
				Summary: "Stop adding up, and keep the figures.", Complexity: "O(1)"}},
			{Run: onServer(hotKeysGet), Spec: spec.Spec{Name: "hotkeys|get", Arity: 2, Flags: flags, Group: spec.Server, Since: "8.6.0",
				Tips:    "nondeterministic_output request_policy:special response_policy:special",
				Summary: "List the hottest keys so far.", Complexity: "O(N) in the event loops"}},
			{Run: onServer(hotKeysReset), Spec: spec.Spec{Name: "hotkeys|reset", Arity: 2, Flags: flags, Group: spec.Server, Since: "8.6.0",
				Tips:    "request_policy:special",
				Summary: "Forget the figures of a session that has stopped.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "hotkeys|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "8.6.1",
				Summary: "List the subcommands of HOTKEYS.", Complexity: "O(1)"}},
		}},
	}
}

// parseHotMetrics returns the arguments that follow the metrics.
func parseHotMetrics(o *hotkeys.Options, args [][]byte) ([][]byte, error) {
	if len(args) < 2 || !handler.Is(args[0], "metrics") {
		return nil, handler.Error("ERR METRICS parameter is required")
	}
	count, err := handler.Between(1, 2, args[1], "ERR METRICS count must be > 0 and <= 2")
	if err != nil {
		return nil, err
	}
	if args = args[2:]; len(args) < int(count) {
		return nil, handler.Error("ERR METRICS count does not match number of metric types provided")
	}
	for _, metric := range args[:count] {
		switch {
		case handler.Is(metric, "cpu") && o.CPU:
			return nil, handler.Error("ERR METRICS CPU defined more than once!")
		case handler.Is(metric, "net") && o.Net:
			return nil, handler.Error("ERR METRICS NET defined more than once!")
		}
		o.CPU, o.Net = o.CPU || handler.Is(metric, "cpu"), o.Net || handler.Is(metric, "net")
	}
	if !o.CPU && !o.Net {
		return nil, handler.Error("ERR METRICS no valid metrics passed. Supported: CPU|NET")
	}
	return args[count:], nil
}

func parseHotOptions(args [][]byte, inCluster bool) (o hotkeys.Options, err error) {
	o.Listed, o.Sample = 10, 1
	for args, err = parseHotMetrics(&o, args); err == nil && len(args) > 0; args = args[2:] {
		switch {
		case len(args) == 1:
			return o, handler.ErrSyntax
		case handler.Is(args[0], "count"):
			o.Listed, err = handler.Between(1, maxHotKeysListed, args[1], "ERR COUNT must be between 1 and 64")
		case handler.Is(args[0], "duration"):
			o.Seconds, err = handler.Between(1, maxHotKeysSeconds, args[1], "ERR DURATION must be between 1 and 1000000")
		case handler.Is(args[0], "sample"):
			o.Sample, err = handler.Between(1, math.MaxInt32, args[1], "ERR SAMPLE ratio must be positive")
		case handler.Is(args[0], "slots") && inCluster:
			err = handler.Error("ERR SLOTS is not supported: a session watches all the slots of its node")
		case handler.Is(args[0], "slots"):
			err = handler.Error("ERR SLOTS parameter cannot be used in non-cluster mode")
		default:
			err = handler.ErrSyntax
		}
	}
	return o, err
}

func hotKeysStart(c *Call) error {
	in := c.Instance()
	switch o, err := parseHotOptions(c.Args[2:], c.Routed()); {
	case in.hot.Latest().Active():
		return errHotKeysActive
	case err != nil:
		return err
	case !in.hot.Start(o, len(in.executors), in.engine.Now()):
		return errHotKeysActive
	}
	c.Reply.OK()
	return nil
}

func hotKeysStop(c *Call) error {
	if c.Instance().hot.Stop() {
		c.Reply.OK()
	} else {
		c.Reply.Null()
	}
	return nil
}

func hotKeysReset(c *Call) error {
	if !c.Instance().hot.Reset() {
		return handler.Error("ERR hotkey tracking session in progress, stop tracking first")
	}
	c.Reply.OK()
	return nil
}

func hotKeysGet(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	if s := c.Instance().hot.Latest(); s != nil {
		s.Report(c.Reply)
	} else {
		c.Reply.Null()
	}
	return nil
}
