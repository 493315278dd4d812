package command

import (
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/survey"
)

const (
	maxHotKeysListed  = 64
	maxHotKeysSeconds = 1_000_000
	lastSlot          = 16383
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

type hotOptions struct {
	cpu, net                bool
	listed, seconds, sample int64
}

// parseMetrics returns the arguments that follow the metrics.
func (o *hotOptions) parseMetrics(args [][]byte) ([][]byte, error) {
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
		case handler.Is(metric, "cpu") && o.cpu:
			return nil, handler.Error("ERR METRICS CPU defined more than once!")
		case handler.Is(metric, "net") && o.net:
			return nil, handler.Error("ERR METRICS NET defined more than once!")
		}
		o.cpu, o.net = o.cpu || handler.Is(metric, "cpu"), o.net || handler.Is(metric, "net")
	}
	if !o.cpu && !o.net {
		return nil, handler.Error("ERR METRICS no valid metrics passed. Supported: CPU|NET")
	}
	return args[count:], nil
}

func parseHotOptions(args [][]byte, inCluster bool) (o hotOptions, err error) {
	o.listed, o.sample = 10, 1
	for args, err = o.parseMetrics(args); err == nil && len(args) > 0; args = args[2:] {
		switch {
		case len(args) == 1:
			return o, handler.ErrSyntax
		case handler.Is(args[0], "count"):
			o.listed, err = handler.Between(1, maxHotKeysListed, args[1], "ERR COUNT must be between 1 and 64")
		case handler.Is(args[0], "duration"):
			o.seconds, err = handler.Between(1, maxHotKeysSeconds, args[1], "ERR DURATION must be between 1 and 1000000")
		case handler.Is(args[0], "sample"):
			o.sample, err = handler.Between(1, math.MaxInt32, args[1], "ERR SAMPLE ratio must be positive")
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
	h := &c.Instance().hot
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.active() {
		return handler.Error("ERR hotkey tracking session already in progress")
	}
	o, err := parseHotOptions(c.Args[2:], c.Routed())
	if err != nil {
		return err
	}
	c.Instance().startHotSession(o)
	c.Reply.OK()
	return nil
}

func hotKeysStop(c *Call) error {
	if in := c.Instance(); in.stopHotSession(in.hot.session.Load()) {
		c.Reply.OK()
	} else {
		c.Reply.Null()
	}
	return nil
}

func hotKeysReset(c *Call) error {
	h := &c.Instance().hot
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.active() {
		return handler.Error("ERR hotkey tracking session in progress, stop tracking first")
	}
	h.session.Store(nil)
	c.Reply.OK()
	return nil
}

func hotKeysGet(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	in := c.Instance()
	s := in.hot.session.Load()
	if s == nil {
		c.Reply.Null()
		return nil
	}
	end, sum := s.end.Load(), s.sum()
	c.Reply.Array(1)
	c.Reply.Map(7 + 3*oneIf(s.cpu) + 2*oneIf(s.net))
	c.replyIntField("tracking-active", int64(oneIf(end == nil)))
	if end == nil {
		end = in.readUsage()
	}
	c.replyIntField("sample-ratio", s.sample)
	c.Reply.BulkString("selected-slots")
	c.Reply.Array(1)
	c.Reply.Array(2)
	c.Reply.Int(0)
	c.Reply.Int(lastSlot)
	c.replyIntField("all-commands-all-slots-us", sum.spent.Microseconds())
	c.replyIntField("net-bytes-all-commands-all-slots", sum.bytes)
	c.replyIntField("collection-start-time-unix-ms", s.startedAt.UnixMilli())
	c.replyIntField("collection-duration-ms", (end.uptime - s.start.uptime).Milliseconds())
	if s.cpu {
		c.replyIntField("total-cpu-time-user-ms", (end.user - s.start.user).Milliseconds())
		c.replyIntField("total-cpu-time-sys-ms", (end.system - s.start.system).Milliseconds())
	}
	if s.net {
		c.replyIntField("total-net-bytes", sum.bytes)
	}
	if s.cpu {
		c.replyHottest("by-cpu-time-us", sum.byTime.Top(int(s.listed)), int64(time.Microsecond))
	}
	if s.net {
		c.replyHottest("by-net-bytes", sum.byBytes.Top(int(s.listed)), 1)
	}
	return nil
}

func (c *Call) replyHottest(field string, keys []survey.Share, unit int64) {
	c.Reply.BulkString(field)
	c.Reply.Array(2 * len(keys))
	for _, key := range keys {
		c.replyIntField(key.Name, (key.Weight+unit-1)/unit)
	}
}

func (r *infoReport) hotKeys() {
	if s := r.in.hot.session.Load(); s != nil {
		r.field("hotkeys-tracking-active", oneIf(s.end.Load() == nil))
	}
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}
