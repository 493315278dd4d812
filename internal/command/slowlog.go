package command

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/slowlog"
)

const errSlowlogCount handler.Error = "ERR count should be greater than or equal to -1"

func slowlogCommands() []Command {
	return []Command{
		{Spec: spec.Spec{Name: "slowlog", Arity: -2, Group: spec.Server, Since: "2.2.12",
			Summary: "Read the log of slow commands."}, Subcommands: []Command{
			{Run: onServer(slowlogGet), Spec: spec.Spec{Name: "slowlog|get", Arity: -2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes nondeterministic_output",
				Syntax:  "[count:int]",
				Summary: "Get the latest slow commands: 10, or a count, or all for -1.", Complexity: "O(N) in the entries returned"}},
			{Run: onServer(slowlogLen), Spec: spec.Spec{Name: "slowlog|len", Arity: 2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes response_policy:agg_sum nondeterministic_output",
				Summary: "Count the entries of the slow log.", Complexity: "O(1)"}},
			{Run: onServer(slowlogReset), Spec: spec.Spec{Name: "slowlog|reset", Arity: 2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Summary: "Empty the slow log.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "slowlog|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "6.2.0",
				Summary: "List the subcommands of SLOWLOG.", Complexity: "O(1)"}},
		}},
	}
}

// noteSlow logs a call that the meter found slow.
func (in *Instance) noteSlow(client *Client, command *row, args [][]byte, spent time.Duration) {
	cfg := in.config.Current()
	// The call may itself have raised the threshold.
	if command.Flags&spec.SkipSlowlog != 0 || cfg.SlowlogLogSlowerThan < 0 || spent.Microseconds() < cfg.SlowlogLogSlowerThan {
		return
	}
	in.slow.Add(&slowlog.Entry{
		UnixSeconds: in.engine.Now().Unix(), Spent: spent, Command: command.Name, Addr: client.Addr, ClientName: client.seen().name,
	}, withoutSecrets(command, args), cfg, in.logger)
}

func slowlogGet(c *Call) error {
	const defaultCount = 10
	count := int64(defaultCount)
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	if len(c.Args) == 3 {
		var ok bool
		if count, ok = number.ParseInt(c.Args[2]); !ok || count < -1 {
			return errSlowlogCount
		}
	}
	// The settings allow entries of any number and size.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	entries := c.Instance().slow.UpTo(c.Config().SlowlogMaxLen)
	if count >= 0 && count < int64(len(entries)) {
		entries = entries[len(entries)-int(count):]
	}
	c.Reply.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		c.Reply.Array(6)
		c.Reply.Int(entry.ID)
		c.Reply.Int(entry.UnixSeconds)
		c.Reply.Int(entry.Spent.Microseconds())
		c.Reply.Array(len(entry.Args))
		for _, arg := range entry.Args {
			c.Reply.BulkString(arg)
		}
		c.Reply.BulkString(entry.Addr)
		c.Reply.BulkString(entry.ClientName)
	}
	return nil
}

func slowlogLen(c *Call) error {
	c.Reply.Count(len(c.Instance().slow.UpTo(c.Config().SlowlogMaxLen)))
	return nil
}

func slowlogReset(c *Call) error {
	c.Instance().slow.UpTo(0)
	c.Reply.OK()
	return nil
}
