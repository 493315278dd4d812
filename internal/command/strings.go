package command

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

func stringCommands() []Command {
	return []Command{
		{Run: get, Spec: spec.Spec{Name: "get", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get a key's string.", Complexity: "O(1)"}},
		{Run: mget, Spec: spec.Spec{Name: "mget", Arity: -2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "1.0.0",
			Tips:    "request_policy:multi_shard",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO|spec.Access)},
			Syntax:  "key...",
			Summary: "Get the strings of several keys, at one instant.", Complexity: "O(N) in the keys"}},
		{Run: set, Spec: spec.Spec{Name: "set", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update).Without(spec.OW|spec.Update, 3, "GET")},
			Syntax:  "key value [EX seconds:int]",
			Summary: "Give a key a string, whatever it held.", Complexity: "O(1)"}},
	}
}

// replyString replies with a key's string, or null if there is no key.
func (c *Call) replyString(e *engine.Entry) error {
	if !e.Exists() {
		c.Reply.Null()
		return nil
	}
	text := e.Bytes()
	if err := c.Tx.AffordBytes(len(text)); err != nil {
		return err
	}
	c.Reply.Bulk(text)
	return nil
}

func get(c *Call) error {
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	return c.replyString(e)
}

func mget(c *Call) error {
	c.Reply.Array(len(c.Keys))
	for i := range c.Keys {
		if e := c.Tx.Read(&c.Keys[i]); e.Exists() && !e.Kind().IsString() {
			c.Reply.Null()
		} else if err := c.replyString(e); err != nil {
			return err
		}
	}
	return nil
}

func set(c *Call) error {
	expireAt := int64(keyspace.NoExpiry)
	if len(c.Args) > 3 {
		if len(c.Args) != 5 || !is(c.Args[3], "ex") {
			return errSyntax
		}
		seconds, err := c.Int(4)
		if err != nil {
			return err
		}
		expireAt = c.Tx.Now() + seconds*1000
		c.Tx.Effect("SET").Arg(c.Args[1]).Arg(c.Args[2]).Word("PXAT").Int(expireAt)
	}
	e := c.Tx.Write(&c.Keys[0])
	e.Set(keyspace.String, c.Args[2], expireAt)
	if e.Changed("set"); expireAt != keyspace.NoExpiry {
		e.Changed("expire")
	}
	c.Reply.OK()
	return nil
}
