package command

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/version"
)

func processCommands() []Command {
	return []Command{
		{Run: onServer(serverTime), Spec: spec.Spec{Name: "time", Arity: 1, Flags: spec.Loading | spec.Stale | spec.Fast, Group: spec.Server, Since: "2.6.0",
			Tips:    "nondeterministic_output",
			Summary: "Get the server's time, in seconds and microseconds.", Complexity: "O(1)"}},
		{Run: onServer(role), Spec: spec.Spec{Name: "role", Arity: 1, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.Fast, Group: spec.Server, Since: "2.8.12",
			ACL:     spec.CatAdmin | spec.CatDangerous,
			Summary: "Get the server's role in replication.", Complexity: "O(1)"}},
		{Run: onServer(lolwut), Spec: spec.Spec{Name: "lolwut", Arity: -1, Flags: spec.ReadOnly | spec.Fast, Group: spec.Server, Since: "5.0.0",
			Syntax:  "[VERSION version:int]",
			Summary: "Get the server's version, for people to read.", Complexity: "O(1)"}},
		{Run: onServer(shutdown), Spec: spec.Spec{Name: "shutdown", Arity: -1, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale | spec.NoMulti | spec.AllowBusy, Group: spec.Server, Since: "1.0.0",
			Syntax:  "[save-selector=(NOSAVE | SAVE)] [NOW@7.0] [FORCE@7.0] [ABORT@7.0]",
			Summary: "Stop the server, after a snapshot if one is due.", Complexity: "O(N) in the data with a snapshot, else in the clients"}},
		{Spec: spec.Spec{Name: "module", Arity: -2, Group: spec.Server, Since: "4.0.0",
			Summary: "Redis modules, which Sorrel does not load."}, Subcommands: []Command{
			{Run: onServer(moduleList), Spec: spec.Spec{Name: "module|list", Arity: 2, Flags: spec.Admin | spec.NoScript, Group: spec.Server, Since: "4.0.0",
				Tips:    "nondeterministic_output_order",
				Summary: "List the loaded modules: there are none.", Complexity: "O(1)"}},
			{Run: onServer(refuseModule), Spec: spec.Spec{Name: "module|load", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.NoAsyncLoading, Group: spec.Server, Since: "4.0.0",
				Syntax:  "path [arg...]",
				Summary: "Refused: Sorrel does not load modules.", Complexity: "O(1)"}},
			{Run: onServer(refuseModule), Spec: spec.Spec{Name: "module|loadex", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.NoAsyncLoading, Group: spec.Server, Since: "7.0.0",
				Syntax:  "path [(CONFIG configs=(name value))...] [ARGS args...]",
				Summary: "Refused: Sorrel does not load modules.", Complexity: "O(1)"}},
			{Run: onServer(refuseModule), Spec: spec.Spec{Name: "module|unload", Arity: 3, Flags: spec.Admin | spec.NoScript | spec.NoAsyncLoading, Group: spec.Server, Since: "4.0.0",
				Syntax:  "name",
				Summary: "Refused: Sorrel does not load modules.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "module|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "5.0.0",
				Summary: "List the subcommands of MODULE.", Complexity: "O(1)"}},
		}},
	}
}

func serverTime(c *Call) error {
	now := c.preciseNow()
	c.Reply.Array(2)
	c.Reply.BulkInt(now.Unix())
	c.Reply.BulkInt(int64(now.Nanosecond() / 1000))
	return nil
}

func role(c *Call) error {
	c.Instance().topology.Role(c.Reply)
	return nil
}

func lolwut(c *Call) error {
	if len(c.Args) >= 3 && handler.Is(c.Args[1], "version") {
		if _, err := c.Int(2); err != nil {
			return err
		}
	}
	c.Reply.Text("Sorrel " + version.Sorrel + ", standing in for Redis ver. " + version.Redis + "\n")
	return nil
}

func moduleList(c *Call) error {
	c.Reply.Array(0)
	return nil
}

func refuseModule(c *Call) error {
	return handler.Errorf("ERR MODULE %s is refused: Sorrel does not load Redis modules", bytes.ToUpper(c.Args[1]))
}
