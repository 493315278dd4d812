package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/script"
)

const errNoScript handler.Error = "NOSCRIPT No matching script. Please use EVAL."

// scriptRunners declares a command that runs a script, and its read-only form.
func scriptRunners(name, since, first, summary string, run func(*Call) error) []Command {
	const flags = spec.NoScript | spec.Stale | spec.SkipMonitor | spec.NoMandatoryKeys
	writer := Command{Run: onServer(run), Script: true, Spec: spec.Spec{Name: name, Arity: -3, Flags: flags | spec.MayReplicate, Group: spec.Scripting, Since: since,
		Keys:    []spec.KeySpec{spec.CountedKeys(2, spec.RW|spec.Access|spec.Update)},
		Syntax:  first + " numkeys:int [key...] [arg...]",
		Summary: summary + ".", Complexity: "That of the script"}}
	reader := writer
	reader.Name, reader.Flags, reader.Since, reader.Summary = name+"_ro", flags|spec.ReadOnly, "7.0.0", summary+", which may not write."
	reader.Keys = []spec.KeySpec{spec.CountedKeys(2, spec.RO|spec.Access)}
	return []Command{writer, reader}
}

func scriptCommands() []Command {
	return append(append(
		scriptRunners("eval", "2.6.0", "script", "Run a Lua script", eval),
		scriptRunners("evalsha", "2.6.0", "sha1", "Run a cached script", evalSHA)...),
		Command{Spec: spec.Spec{Name: "script", Arity: -2, Group: spec.Scripting, Since: "2.6.0",
			Summary: "Manage the script cache, and stop a script."}, Subcommands: []Command{
			{Run: onServer(scriptLoad), WholeKeyspace: true, Spec: spec.Spec{Name: "script|load", Arity: 3, Flags: spec.NoScript | spec.Stale, Group: spec.Scripting, Since: "2.6.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Syntax:  "script",
				Summary: "Compile and cache a script, and get its SHA-1 digest.", Complexity: "O(N) in the script's length"}},
			{Run: onServer(scriptExists), WholeKeyspace: true, Spec: spec.Spec{Name: "script|exists", Arity: -3, Flags: spec.NoScript, Group: spec.Scripting, Since: "2.6.0",
				Tips:    "request_policy:all_shards response_policy:agg_logical_and",
				Syntax:  "sha1...",
				Summary: "Tell which scripts are cached.", Complexity: "O(1) for each digest"}},
			{Run: onServer(scriptFlush), WholeKeyspace: true, Spec: spec.Spec{Name: "script|flush", Arity: -2, Flags: spec.NoScript, Group: spec.Scripting, Since: "2.6.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Syntax:  "[flush-type=(ASYNC | SYNC)@6.2]",
				Summary: "Empty the script cache.", Complexity: "O(1)"}},
			{Run: onServer(killer(false)), Spec: spec.Spec{Name: "script|kill", Arity: 2, Flags: spec.NoScript | spec.AllowBusy, Group: spec.Scripting, Since: "2.6.0",
				Tips:    "request_policy:all_shards response_policy:one_succeeded",
				Summary: "Stop the running script, unless it has written.", Complexity: "O(1)"}},
			{Run: onServer(scriptDebug), Spec: spec.Spec{Name: "script|debug", Arity: 3, Flags: spec.NoScript, Group: spec.Scripting, Since: "3.2.0",
				Syntax:  "mode=(YES | SYNC | NO)",
				Summary: "Only NO is accepted: Sorrel has no Lua debugger.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "script|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Scripting, Since: "5.0.0",
				Summary: "List the subcommands of SCRIPT.", Complexity: "O(1)"}},
		}})
}

// scriptArguments splits what follows a script into its keys and the rest.
func (c *Call) scriptArguments(notInteger handler.Error) (keys, args [][]byte, err error) {
	count, ok := number.ParseInt(c.Args[2])
	switch rest := c.Args[3:]; {
	case !ok:
		return nil, nil, notInteger
	case count > int64(len(rest)):
		return nil, nil, handler.Error("ERR Number of keys can't be greater than number of args")
	case count < 0:
		return nil, nil, handler.Error("ERR Number of keys can't be negative")
	default:
		return rest[:count], rest[count:], nil
	}
}

func eval(c *Call) error {
	keys, args, err := c.scriptArguments(handler.ErrNotInteger)
	if err != nil {
		return err
	}
	program, err := c.Instance().lua.Scripts.Compile(c.Args[1])
	if err != nil {
		return err
	}
	return c.runScript(program, keys, args)
}

func evalSHA(c *Call) error {
	if len(c.Args[1]) != script.DigestLen {
		return errNoScript
	}
	keys, args, err := c.scriptArguments(handler.ErrNotInteger)
	if err != nil {
		return err
	}
	program := c.Instance().lua.Scripts.Find(c.Args[1])
	if program == nil {
		return errNoScript
	}
	return c.runScript(program, keys, args)
}

func scriptLoad(c *Call) error {
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	program, err := c.Instance().lua.Scripts.Load(c.Args[2])
	if err != nil {
		return err
	}
	c.Reply.BulkString(program.Name)
	return nil
}

func scriptExists(c *Call) error {
	c.Reply.Array(len(c.Args) - 2)
	for _, digest := range c.Args[2:] {
		c.Reply.Flag(c.Instance().lua.Scripts.Has(digest))
	}
	return nil
}

// isFlushMode reports whether options are none, SYNC or ASYNC. The collector frees scripts, so they are all the same.
func isFlushMode(options [][]byte) bool {
	return len(options) == 0 || len(options) == 1 && (handler.Is(options[0], "sync") || handler.Is(options[0], "async"))
}

func scriptFlush(c *Call) error {
	if !isFlushMode(c.Args[2:]) {
		return handler.Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option")
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	c.Instance().lua.Scripts.Flush()
	c.Reply.OK()
	return nil
}

func scriptDebug(c *Call) error {
	switch mode := c.Args[2]; {
	case handler.Is(mode, "yes") || handler.Is(mode, "sync"):
		return handler.Error("ERR SCRIPT DEBUG is refused: Sorrel has no Lua debugger")
	case !handler.Is(mode, "no"):
		return handler.Error("ERR Use SCRIPT DEBUG YES/SYNC/NO")
	}
	c.Reply.OK()
	return nil
}
