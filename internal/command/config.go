package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/config"
)

func configCommands() []Command {
	return []Command{
		{Spec: spec.Spec{Name: "config", Arity: -2, Group: spec.Server, Since: "2.0.0",
			Summary: "Read and change the settings."}, Subcommands: []Command{
			{Run: onServer(configGet), Spec: spec.Spec{Name: "config|get", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.0.0",
				Syntax:  "parameter...",
				Summary: "Get the settings whose names match patterns.", Complexity: "O(N) in the settings, for each pattern"}},
			{Run: onServer(configSet), Spec: spec.Spec{Name: "config|set", Arity: -4, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.0.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Syntax:  "data=(parameter value)...",
				Summary: "Change settings: all of those given, or none.", Complexity: "O(N) in the settings given"}},
			{Run: onServer(configRewrite), Spec: spec.Spec{Name: "config|rewrite", Arity: 2, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Summary: "Write the current settings to the configuration file.", Complexity: "O(N) in the size of the file"}},
			{Run: onServer(configResetStat), Spec: spec.Spec{Name: "config|resetstat", Arity: 2, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.0.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Summary: "Set the statistics of INFO back to zero.", Complexity: "O(N) in the commands"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "config|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "5.0.0",
				Summary: "List the subcommands of CONFIG.", Complexity: "O(1)"}},
		}},
	}
}

func configGet(c *Call) error {
	if err := c.leaveLoopForPatterns(c.Args[2:]); err != nil {
		return err
	}
	pairs := c.Instance().config.Get(argStrings(c.Args[2:])...)
	c.Reply.Map(len(pairs))
	for _, p := range pairs {
		c.Reply.Field(p.Name, p.Value)
	}
	return nil
}

// leaveLoopForPatterns is LeaveLoop if matching the patterns against some hundreds of names could take long.
func (c *Call) leaveLoopForPatterns(patterns [][]byte) error {
	const maxPatterns, maxBytes = 2, 64
	for i, pattern := range patterns {
		if i >= maxPatterns || len(pattern) > maxBytes {
			return c.LeaveLoop()
		}
	}
	return nil
}

func configSet(c *Call) error {
	if len(c.Args)%2 != 0 {
		return handler.ErrSyntax
	}
	// A change may open a listener or a file.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	if c.backFromErrand() {
		return c.replyOKAfter(nil)
	}
	var pairs []config.Pair
	for i := 2; i < len(c.Args); i += 2 {
		pairs = append(pairs, config.Pair{Name: string(c.Args[i]), Value: string(c.Args[i+1])})
	}
	apply := c.Instance().config.Set
	if c.Client.Local {
		apply = c.Instance().config.SetLocal
	}
	journalled := c.Config().AppendOnly
	if err := apply(pairs); err != nil {
		return handler.Errorf("ERR %v", err)
	}
	if !c.Nested() {
		_ = c.executor.makeRoom() // so that a lower limit shows at once; the janitor does the rest
	}
	if c.Config().AppendOnly != journalled && !c.Nested() {
		store := c.Instance().store
		return c.replyOKAfter(func() error {
			store.AwaitSettings()
			return nil
		})
	}
	c.Client.awaitUsers() // requirepass is one of their rules
	c.Reply.OK()
	return nil
}

func configRewrite(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	if err := c.Instance().config.Rewrite(c.Instance().userDirectives()...); err != nil {
		return handler.Errorf("ERR %v", err)
	}
	c.Instance().logger.Info("Rewrote the configuration file", "file", c.Instance().config.File())
	c.Reply.OK()
	return nil
}

func configResetStat(c *Call) error {
	// Leaving ends the loop's batch, or the commands before this one would be counted after it.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	c.Instance().resetStats()
	c.Reply.OK()
	return nil
}
