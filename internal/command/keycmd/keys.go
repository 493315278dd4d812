package keycmd

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
)

const errSameKey handler.Error = "ERR source and destination objects are the same"

func keyCommands() []handler.Command {
	return []handler.Command{
		{Run: del, Spec: spec.Spec{Name: "del", Arity: -2, Flags: spec.Write, Group: spec.Generic, Since: "1.0.0",
			Tips:    "request_policy:multi_shard response_policy:agg_sum",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RM|spec.Delete)},
			Syntax:  "key...",
			Summary: "Remove keys.", Complexity: "O(N) in the keys; large values are freed in the background"}},
		{Run: del, Spec: spec.Spec{Name: "unlink", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "4.0.0",
			Tips:    "request_policy:multi_shard response_policy:agg_sum",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RM|spec.Delete)},
			Syntax:  "key...",
			Summary: "Remove keys, as DEL does.", Complexity: "O(N) in the keys; large values are freed in the background"}},
		{Run: exists, Spec: spec.Spec{Name: "exists", Arity: -2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Tips:    "request_policy:multi_shard response_policy:agg_sum",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO)},
			Syntax:  "key...",
			Summary: "Count how many of the given keys exist.", Complexity: "O(N) in the keys"}},
		{Run: touch, Spec: spec.Spec{Name: "touch", Arity: -2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "3.2.1",
			Tips:    "request_policy:multi_shard response_policy:agg_sum",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO)},
			Syntax:  "key...",
			Summary: "Mark keys as just used, and count those that exist.", Complexity: "O(N) in the keys"}},
		{Run: typeOfKey, Spec: spec.Spec{Name: "type", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key",
			Summary: "Name the type of a key's value.", Complexity: "O(1)"}},
		{Run: randomkey, WholeKeyspace: true, Spec: spec.Spec{Name: "randomkey", Arity: 1, Flags: spec.ReadOnly, Group: spec.Generic, Since: "1.0.0",
			Tips:    "request_policy:all_shards response_policy:special nondeterministic_output",
			Summary: "Pick a key by chance.", Complexity: "O(1)"}},
		{Run: rename, Spec: spec.Spec{Name: "rename", Arity: 3, Flags: spec.Write, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete), spec.Key(2, spec.OW|spec.Update)},
			Syntax:  "key newkey:key",
			Summary: "Give a key a new name, replacing any key that has it.", Complexity: "O(1)"}},
		{Run: renamenx, Spec: spec.Spec{Name: "renamenx", Arity: 3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete), spec.Key(2, spec.OW|spec.Insert)},
			Syntax:  "key newkey:key",
			Summary: "Give a key a new name, unless that is taken.", Complexity: "O(1)"}},
		{Run: move, Spec: spec.Spec{Name: "move", Arity: 3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key db:int",
			Summary: "Move a key to another database, unless its name is taken there.", Complexity: "O(1)"}},
		{Run: copyKey, Spec: spec.Spec{Name: "copy", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.Generic, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access), spec.Key(2, spec.OW|spec.Update)},
			Syntax:  "source:key destination:key [DB destination-db:int] [REPLACE]",
			Summary: "Copy a key's value and expiry to another key.", Complexity: "O(N) in the size of the value"}},
	}
}

func del(c *handler.Call) error {
	removed := 0
	for i := range c.Keys {
		if e := c.Tx.Peek(&c.Keys[i]); e.Exists() {
			handler.DeleteKey(e)
			removed++
		}
	}
	c.Reply.Count(removed)
	return nil
}

func exists(c *handler.Call) error {
	c.Reply.Count(countExisting(c.Keys, c.Tx.Inspect))
	return nil
}

func touch(c *handler.Call) error {
	noTouch := c.Tx.NoTouch
	c.Tx.NoTouch = false
	c.Reply.Count(countExisting(c.Keys, c.Tx.Read))
	c.Tx.NoTouch = noTouch
	return nil
}

func countExisting(keys []engine.Key, lookUp func(*engine.Key) *engine.Entry) (count int) {
	for i := range keys {
		if lookUp(&keys[i]).Exists() {
			count++
		}
	}
	return count
}

func typeOfKey(c *handler.Call) error {
	if e := c.Tx.Inspect(&c.Keys[0]); e.Exists() {
		c.Reply.Status(e.Kind().String())
	} else {
		c.Reply.Status("none")
	}
	return nil
}

func randomkey(c *handler.Call) error {
	start := c.Reply.Mark()
	err := c.Tx.RandomKey(c.Reply.Bulk)
	if c.Reply.Mark() == start {
		c.Reply.Null()
	}
	return err
}

func rename(c *handler.Call) error {
	_, err := renameKey(c, true)
	c.Reply.OK()
	return err
}

func renamenx(c *handler.Call) error {
	renamed, err := renameKey(c, false)
	c.Reply.Flag(renamed)
	return err
}

func renameKey(c *handler.Call, replace bool) (renamed bool, err error) {
	from := c.Tx.Write(&c.Keys[0])
	if !from.Exists() {
		return false, handler.ErrNoSuchKey
	}
	if bytes.Equal(c.Args[1], c.Args[2]) {
		return false, nil
	}
	to := c.Tx.Write(&c.Keys[1])
	if to.Exists() && !replace {
		return false, nil
	}
	if err := from.MoveTo(to); err != nil {
		return false, err
	}
	keepRawEncoding(to, from.Name())
	from.Changed("rename_from")
	to.Changed("rename_to")
	return true, nil
}

func move(c *handler.Call) error {
	if c.Server.Routed() {
		return c.ErrNotInCluster()
	}
	db, err := c.Database(2)
	if err != nil {
		return err
	}
	if db == c.Tx.DB() {
		return errSameKey
	}
	from := c.Tx.Write(&c.Keys[0])
	if !from.Exists() {
		c.Reply.Flag(false)
		return nil
	}
	to := c.Tx.WriteIn(db, &c.Keys[0])
	moved := !to.Exists()
	if moved {
		if err := from.MoveTo(to); err != nil {
			return err
		}
		from.Changed("move_from")
		to.Changed("move_to")
	}
	c.Reply.Flag(moved)
	return nil
}

func copyKey(c *handler.Call) error {
	db, replace, err := parseCopyOptions(c)
	if err != nil {
		return err
	}
	if db == c.Tx.DB() && bytes.Equal(c.Args[1], c.Args[2]) {
		return errSameKey
	}
	from := c.Tx.Read(&c.Keys[0])
	if !from.Exists() {
		c.Reply.Flag(false)
		return nil
	}
	to := c.Tx.WriteIn(db, &c.Keys[1])
	copied := replace || !to.Exists()
	if copied {
		if err := from.CopyTo(to); err != nil {
			return err
		}
		keepRawEncoding(to, from.Name())
		to.Changed("copy_to")
	}
	c.Reply.Flag(copied)
	return nil
}

func parseCopyOptions(c *handler.Call) (db int, replace bool, err error) {
	db = c.Tx.DB()
	for i := 3; i < len(c.Args) && err == nil; i++ {
		switch {
		case handler.Is(c.Args[i], "replace"):
			replace = true
		case handler.Is(c.Args[i], "db") && i+1 < len(c.Args):
			i++
			db, err = c.Database(i)
		default:
			err = handler.ErrSyntax
		}
	}
	return db, replace, err
}
