package command

import "github.com/sorreldb/sorrel/internal/command/spec"

func databaseCommands() []Command {
	return []Command{
		{Run: dbsize, WholeKeyspace: true, Spec: spec.Spec{Name: "dbsize", Arity: 1, Flags: spec.ReadOnly | spec.Fast, Group: spec.Server, ACL: spec.CatKeyspace, Since: "1.0.0",
			Tips:    "request_policy:all_shards response_policy:agg_sum",
			Summary: "Count the keys in the database.", Complexity: "O(1)"}},
		{Run: flushall, WholeKeyspace: true, Spec: spec.Spec{Name: "flushall", Arity: -1, Flags: spec.Write, Group: spec.Server, ACL: spec.CatKeyspace | spec.CatDangerous, Since: "1.0.0",
			Tips:    "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[flush-type=(ASYNC@4.0 | SYNC@6.2)]",
			Summary: "Remove every key from every database.", Complexity: "O(1); memory is freed in the background"}},
	}
}

func dbsize(c *Call) error {
	count, err := c.Tx.Count()
	c.Reply.Count(count)
	return err
}

func flushall(c *Call) error {
	if len(c.Args) > 2 || len(c.Args) == 2 && !is(c.Args[1], "sync") && !is(c.Args[1], "async") {
		return errSyntax
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	c.Tx.FlushAll()
	c.Reply.OK()
	return nil
}
