package command

import "github.com/sorreldb/sorrel/internal/command/spec"

func connectionCommands() []Command {
	return []Command{
		{Run: ping, Spec: spec.Spec{Name: "ping", Arity: -1, Flags: spec.Fast, Group: spec.Connection, Since: "1.0.0",
			Tips:    "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[message]",
			Summary: "Check that the server answers.", Complexity: "O(1)"}},
	}
}

func ping(c *Call) error {
	switch len(c.Args) {
	case 1:
		c.Reply.Status("PONG")
	case 2:
		c.Reply.Bulk(c.Args[1])
	default:
		return errArity(c.Name())
	}
	return nil
}
