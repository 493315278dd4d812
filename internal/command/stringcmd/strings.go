package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/hll"
)

// stringCommands read whole strings. Those that write them are in assignCommands.
func stringCommands() []handler.Command {
	return []handler.Command{
		{Run: get, Spec: spec.Spec{Name: "get", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get a key's string.", Complexity: "O(1)"}},
		{Run: mget, Spec: spec.Spec{Name: "mget", Arity: -2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "1.0.0",
			Tips:    "request_policy:multi_shard",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO|spec.Access)},
			Syntax:  "key...",
			Summary: "Get the strings of several keys, at one instant.", Complexity: "O(N) in the keys"}},
		{Run: getdel, Spec: spec.Spec{Name: "getdel", Arity: 2, Flags: spec.Write | spec.Fast, Group: spec.String, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key",
			Summary: "Get a key's string and remove the key.", Complexity: "O(1)"}},
		{Run: getex, Spec: spec.Spec{Name: "getex", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.String, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key [expiration=(EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time | PERSIST)]",
			Summary: "Get a key's string and change its expiry.", Complexity: "O(1)"}},
		{Run: strlen, Spec: spec.Spec{Name: "strlen", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.String, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key",
			Summary: "Get the length of a string, in bytes.", Complexity: "O(1)"}},
	}
}

// replyString replies with a key's string, or null if there is no key.
func replyString(c *handler.Call, e *engine.Entry) error {
	if !e.Exists() {
		c.Reply.Null()
		return nil
	}
	text := e.Bytes()
	if len(text) >= engine.MinLoanBytes && lend(c, e) {
		return nil
	}
	if err := c.Tx.AffordCopy(len(text)); err != nil {
		return err
	}
	c.Reply.Bulk(text)
	return nil
}

// lend replies with a key's long string without copying it, and reports whether it could. A transaction's reply
// may yet move to another buffer. What passes for a sketch is changed in place even by PFCOUNT.
func lend(c *handler.Call, e *engine.Entry) bool {
	if _, sketch := hll.Open(e); sketch || c.Server.Nested() || !c.Reply.MayBorrow() {
		return false
	}
	c.Reply.BulkOnLoan(e.Bytes(), e.Lend())
	return true
}

// editString looks up the first key in order to change its string in place, or to create one.
func editString(c *handler.Call) (*engine.Entry, error) {
	e, err := c.Write(0, keyspace.String)
	if err != nil {
		return nil, err
	}
	return e, e.Reclaim()
}

// stringOf returns a key's string, which is empty if there is no key.
func stringOf(e *engine.Entry) []byte {
	if !e.Exists() {
		return nil
	}
	return e.Bytes()
}

// getString replies with the string of the first key, and returns that key.
func getString(c *handler.Call) (*engine.Entry, error) {
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return nil, err
	}
	return e, replyString(c, e)
}

func get(c *handler.Call) error {
	_, err := getString(c)
	return err
}

func mget(c *handler.Call) error {
	c.Reply.Array(len(c.Keys))
	for i := range c.Keys {
		if e := c.Tx.Read(&c.Keys[i]); e.Exists() && !e.Kind().IsString() {
			c.Reply.Null()
		} else if err := replyString(c, e); err != nil {
			return err
		}
	}
	return nil
}

func getdel(c *handler.Call) error {
	e, err := getString(c)
	if err == nil && e.Exists() {
		handler.DeleteKey(e)
	}
	return err
}

func getex(c *handler.Call) error {
	var o stringOptions
	if err := o.parse(c.Args, 2, withPersist); err != nil {
		return err
	}
	e, err := getString(c)
	if err != nil || !e.Exists() {
		return err
	}
	switch at, err := o.deadline(c); {
	case err != nil:
		return err
	case at != keyspace.NoExpiry:
		c.ExpireKey(e, at)
	case o.has(withPersist):
		handler.PersistKey(e)
	}
	return nil
}

func strlen(c *handler.Call) error {
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	c.Reply.Count(len(stringOf(e)))
	return nil
}
