package command

import "github.com/sorreldb/sorrel/internal/command/spec"

func keyCommands() []Command {
	return []Command{
		{Run: del, Spec: spec.Spec{Name: "del", Arity: -2, Flags: spec.Write, Group: spec.Generic, Since: "1.0.0",
			Tips:    "request_policy:multi_shard response_policy:agg_sum",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RM|spec.Delete)},
			Syntax:  "key...",
			Summary: "Remove keys.", Complexity: "O(N) in the keys"}},
	}
}

func del(c *Call) error {
	removed := 0
	for i := range c.Keys {
		if e := c.Tx.Write(&c.Keys[i]); e.Exists() {
			e.Delete()
			e.Changed("del")
			removed++
		}
	}
	c.Reply.Count(removed)
	return nil
}
