package hashcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

func hashReadCommands() []handler.Command {
	return []handler.Command{
		{Run: hget, Element: 2, Spec: spec.Spec{Name: "hget", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key field",
			Summary: "Get a field's value.", Complexity: "O(1)"}},
		{Run: hmget, Element: 2, Spec: spec.Spec{Name: "hmget", Arity: -3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key field...",
			Summary: "Get the values of several fields.", Complexity: "O(N) in the fields named"}},
		{Run: hexists, Element: 2, Spec: spec.Spec{Name: "hexists", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key field",
			Summary: "Tell whether a hash has a field.", Complexity: "O(1)"}},
		{Run: hstrlen, Element: 2, Spec: spec.Spec{Name: "hstrlen", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "3.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key field",
			Summary: "Get the length of a field's value.", Complexity: "O(1)"}},
		{Run: hlen, Spec: spec.Spec{Name: "hlen", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key",
			Summary: "Count the fields of a hash.", Complexity: "O(1)"}},
		{Run: hgetall, Spec: spec.Spec{Name: "hgetall", Arity: 2, Flags: spec.ReadOnly, Group: spec.Hash, Since: "2.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "List the fields of a hash, with their values.", Complexity: "O(N) in the fields of the hash"}},
		{Run: hkeys, Spec: spec.Spec{Name: "hkeys", Arity: 2, Flags: spec.ReadOnly, Group: spec.Hash, Since: "2.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "List the names of a hash's fields.", Complexity: "O(N) in the fields of the hash"}},
		{Run: hvals, Spec: spec.Spec{Name: "hvals", Arity: 2, Flags: spec.ReadOnly, Group: spec.Hash, Since: "2.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "List the values of a hash's fields.", Complexity: "O(N) in the fields of the hash"}},
	}
}

// openHash takes the result of a lookup, and announces the work of finding a field for each argument. An absent
// key reads as an empty hash.
func openHash(c *handler.Call, h *hash.Hash, e *engine.Entry, err error) error {
	if err != nil || !e.Exists() {
		return err
	}
	h.Attach(e)
	return c.Tx.AffordBytes(min(h.AccessCost(), engine.ShortBytes+1) * min(len(c.Args)-2, engine.ShortElements))
}

func readHash(c *handler.Call, h *hash.Hash) error {
	e, err := c.Read(0, keyspace.Hash)
	return openHash(c, h, e, err)
}

// replyFieldValue replies with a field's value, or null if there is no such field.
func replyFieldValue(c *handler.Call, h *hash.Hash, name []byte) error {
	var buf packed.Buffer
	text, found := h.Get(name, &buf)
	if !found {
		c.Reply.Null()
		return nil
	}
	if err := c.Tx.AffordBytes(len(text)); err != nil {
		return err
	}
	c.Reply.Bulk(text)
	return nil
}

func hget(c *handler.Call) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	return replyFieldValue(c, &h, c.Args[2])
}

func hmget(c *handler.Call) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	names := c.Args[2:]
	c.Reply.Array(len(names))
	for i := range h.Ahead(names, 1) {
		if err := replyFieldValue(c, &h, names[i]); err != nil {
			return err
		}
	}
	return nil
}

func hexists(c *handler.Call) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	c.Reply.Flag(h.Has(c.Args[2]))
	return nil
}

func hstrlen(c *handler.Call) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	var buf packed.Buffer
	text, _ := h.Get(c.Args[2], &buf)
	c.Reply.Count(len(text))
	return nil
}

func hlen(c *handler.Call) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	c.Reply.Count(h.Len())
	return nil
}

// fieldParts says what a listing gives of each field.
type fieldParts struct{ name, value bool }

func hgetall(c *handler.Call) error { return listFields(c, fieldParts{name: true, value: true}) }
func hkeys(c *handler.Call) error   { return listFields(c, fieldParts{name: true}) }
func hvals(c *handler.Call) error   { return listFields(c, fieldParts{value: true}) }

func listFields(c *handler.Call, parts fieldParts) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	if err := c.Tx.Afford(h.Len()); err != nil {
		return err
	}
	if err := c.Tx.AffordBytes(h.Bytes()); err != nil {
		return err
	}
	if parts.name && parts.value {
		c.Reply.Map(h.Len())
	} else {
		c.Reply.Array(h.Len())
	}
	if !h.IsLarge() {
		var bufs hash.Buffers
		fields := h.Reader()
		for range h.Len() {
			name, text := fields.Next(&bufs)
			parts.write(c, name, text)
		}
		return nil
	}
	if parts.value {
		c.Reply.Reserve(2*h.Len(), h.Bytes())
	}
	for name, text := range h.Large() {
		parts.write(c, name, text)
	}
	return nil
}

func (parts fieldParts) write(c *handler.Call, name, text []byte) {
	if parts.name {
		c.Reply.Bulk(name)
	}
	if parts.value {
		c.Reply.Bulk(text)
	}
}
