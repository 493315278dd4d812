package command

import (
	"errors"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/script"
)

const (
	// maxLibraryLoadTime bounds the code that registers a library's functions.
	maxLibraryLoadTime = 500 * time.Millisecond
	// A slow machine must not fail a library that has loaded once, yet a file from elsewhere must not hang the server.
	maxSavedLibraryLoadTime = time.Minute
)

func functionCommands() []Command {
	const toAllShards = "request_policy:all_shards response_policy:all_succeeded"
	return append(scriptRunners("fcall", "7.0.0", "function", "Call a function", functionCall),
		Command{Spec: spec.Spec{Name: "function", Arity: -2, Group: spec.Scripting, Since: "7.0.0",
			Summary: "Manage libraries of Lua functions."}, Subcommands: []Command{
			{Run: onServer(functionLoad), WholeKeyspace: true, Spec: spec.Spec{Name: "function|load", Arity: -3, Flags: spec.Write | spec.DenyOOM | spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Tips:    toAllShards,
				Syntax:  "[REPLACE] function-code",
				Summary: "Add or replace a library.", Complexity: "O(N) in the library's length"}},
			{Run: onServer(functionDelete), WholeKeyspace: true, Spec: spec.Spec{Name: "function|delete", Arity: 3, Flags: spec.Write | spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Tips:    toAllShards,
				Syntax:  "library-name",
				Summary: "Remove a library.", Complexity: "O(N) in its functions"}},
			{Run: onServer(functionFlush), WholeKeyspace: true, Spec: spec.Spec{Name: "function|flush", Arity: -2, Flags: spec.Write | spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Tips:    toAllShards,
				Syntax:  "[flush-type=(ASYNC | SYNC)]",
				Summary: "Remove every library.", Complexity: "O(1)"}},
			{Run: onServer(functionDump), WholeKeyspace: true, Spec: spec.Spec{Name: "function|dump", Arity: 2, Flags: spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Summary: "Get all the libraries, as a payload for FUNCTION RESTORE.", Complexity: "O(N) in the libraries' length"}},
			{Run: onServer(functionRestore), WholeKeyspace: true, Spec: spec.Spec{Name: "function|restore", Arity: -3, Flags: spec.Write | spec.DenyOOM | spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Tips:    toAllShards,
				Syntax:  "serialized-value [policy=(FLUSH | APPEND | REPLACE)]",
				Summary: "Load all the libraries of a payload, or none.", Complexity: "O(N) in the payload and the functions"}},
			{Run: onServer(functionList), WholeKeyspace: true, Spec: spec.Spec{Name: "function|list", Arity: -2, Flags: spec.NoScript, Group: spec.Scripting, Since: "7.0.0",
				Tips:    "nondeterministic_output_order",
				Syntax:  "[LIBRARYNAME library-name-pattern] [WITHCODE]",
				Summary: "Describe libraries and their functions.", Complexity: "O(N) in the functions"}},
			{Run: onServer(functionStats), Spec: spec.Spec{Name: "function|stats", Arity: 2, Flags: spec.NoScript | spec.AllowBusy, Group: spec.Scripting, Since: "7.0.0",
				Tips:    "nondeterministic_output request_policy:all_shards response_policy:special",
				Summary: "Describe the running function, and count the libraries.", Complexity: "O(1)"}},
			{Run: onServer(killer(true)), Spec: spec.Spec{Name: "function|kill", Arity: 2, Flags: spec.NoScript | spec.AllowBusy, Group: spec.Scripting, Since: "7.0.0",
				Tips:    "request_policy:all_shards response_policy:one_succeeded",
				Summary: "Stop the running function, unless it has written.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "function|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Scripting, Since: "7.0.0",
				Summary: "List the subcommands of FUNCTION.", Complexity: "O(1)"}},
		}})
}

// Libraries returns the source of every library. The caller must have a transaction.
func (in *Instance) Libraries() []string { return in.lua.Functions.Sources() }

// loadWatchdog returns the poll for a library's code.
func (c *Call) loadWatchdog() func() error {
	limit := maxLibraryLoadTime
	if c.Tx.Replaying() {
		limit = maxSavedLibraryLoadTime
	}
	var first time.Duration // of the polls, which leaves out the time to compile
	return func() error {
		if now := c.Instance().Uptime(); first == 0 {
			first = now
		} else if now-first > limit {
			return errors.New("FUNCTION LOAD timeout")
		}
		return nil
	}
}

func functionCall(c *Call) error {
	program := c.Instance().lua.Functions.Find(c.Args[1])
	if program == nil {
		return handler.Error("ERR Function not found")
	}
	keys, args, err := c.scriptArguments("ERR Bad number of keys provided")
	if err != nil {
		return err
	}
	return c.runScript(program, keys, args)
}

func functionLoad(c *Call) error {
	policy, last := script.Append, len(c.Args)-1
	for _, option := range c.Args[2:last] {
		if !handler.Is(option, "replace") {
			return handler.Errorf("ERR Unknown option given: %s", handler.UntilZero(option))
		}
		policy = script.Replace
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	library, err := c.Instance().lua.Functions.Load(string(c.Args[last]), policy, c.loadWatchdog())
	if err != nil {
		return err
	}
	c.Tx.ChangedServer()
	c.Reply.BulkString(library.Name)
	return nil
}

func functionDelete(c *Call) error {
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	if !c.Instance().lua.Functions.Delete(string(c.Args[2])) {
		return handler.Error("ERR Library not found")
	}
	c.Tx.ChangedServer()
	c.Reply.OK()
	return nil
}

func functionFlush(c *Call) error {
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	if !isFlushMode(c.Args[2:]) {
		return handler.Error("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	c.Instance().lua.Functions.Flush()
	c.Tx.ChangedServer()
	c.Reply.OK()
	return nil
}

func functionDump(c *Call) error {
	if err := c.Tx.AffordBytes(c.Instance().lua.Functions.Totals().Bytes); err != nil {
		return err
	}
	c.Reply.Bulk(rdb.AppendFunctions(nil, c.Instance().Libraries()))
	return nil
}

func functionRestore(c *Call) error {
	policy := script.Append
	switch options := c.Args[3:]; {
	case len(options) > 1:
		return c.ErrSubcommandUse()
	case len(options) == 0 || handler.Is(options[0], "append"):
	case handler.Is(options[0], "replace"):
		policy = script.Replace
	case handler.Is(options[0], "flush"):
		policy = script.Flush
	default:
		return handler.Error("ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.")
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	sources, err := rdb.ParseFunctions(c.Args[2])
	if err != nil {
		return payloadRefusal(err)
	}
	if err := c.Instance().lua.Functions.Restore(sources, policy, c.loadWatchdog()); err != nil {
		return err
	}
	c.Tx.ChangedServer()
	c.Reply.OK()
	return nil
}

func payloadRefusal(err error) error {
	switch {
	case errors.Is(err, rdb.ErrFooter):
		return handler.Error("ERR DUMP payload version or checksum are wrong")
	case errors.Is(err, rdb.ErrOldLibrary):
		return handler.Error("ERR Pre-GA function format not supported")
	case errors.Is(err, rdb.ErrNotLibrary):
		return handler.Error("ERR given type is not a function")
	}
	return handler.Error("ERR Failed loading library payload")
}
