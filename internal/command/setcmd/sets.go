package setcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	sets "github.com/sorreldb/sorrel/internal/value/set"
)

func setCommands() []handler.Command {
	return []handler.Command{
		{Run: sadd, Element: 2, Spec: spec.Spec{Name: "sadd", Arity: -3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Insert)},
			Syntax:  "key member...",
			Summary: "Add members to a set.", Complexity: "O(N) in the members given"}},
		{Run: srem, Element: 2, Spec: spec.Spec{Name: "srem", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key member...",
			Summary: "Remove members from a set.", Complexity: "O(N) in the members given"}},
		{Run: smove, Element: -1, Spec: spec.Spec{Name: "smove", Arity: 4, Flags: spec.Write | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete), spec.Key(2, spec.RW|spec.Insert)},
			Syntax:  "source:key destination:key member",
			Summary: "Move a member from one set to another.", Complexity: "O(1)"}},
		{Run: scard, Spec: spec.Spec{Name: "scard", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key",
			Summary: "Count a set's members.", Complexity: "O(1)"}},
		{Run: sismember, Element: 2, Spec: spec.Spec{Name: "sismember", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key member",
			Summary: "Tell whether a string is in a set.", Complexity: "O(1)"}},
		{Run: smismember, Element: 2, Spec: spec.Spec{Name: "smismember", Arity: -3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Set, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key member...",
			Summary: "Tell which of several strings are in a set.", Complexity: "O(N) in the strings given"}},
		{Run: smembers, Spec: spec.Spec{Name: "smembers", Arity: 2, Flags: spec.ReadOnly, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "List a set's members.", Complexity: "O(N) in the set's members"}},
	}
}

func setLimits(c *handler.Call) sets.Limits {
	v := c.Config()
	return sets.Limits{Integers: v.SetMaxIntsetEntries, Packed: v.SetMaxListpackEntries, MemberBytes: v.SetMaxListpackValue}
}

// setOf returns a key's set, which is empty if there is no key.
func setOf(e *engine.Entry) sets.Set {
	if !e.Exists() {
		return sets.Set{}
	}
	return sets.Open(e.Env(), e.Bytes())
}

// readSet returns the set at Keys[i].
func readSet(c *handler.Call, i int) (sets.Set, error) {
	e, err := c.Read(i, keyspace.Set)
	if err != nil {
		return sets.Set{}, err
	}
	return setOf(e), nil
}

// writeSet looks up the set at Keys[i], in order to add or remove count members.
func writeSet(c *handler.Call, i, count int) (*engine.Entry, error) {
	e, err := c.Write(i, keyspace.Set)
	if err != nil {
		return nil, err
	}
	return e, c.Tx.AffordBytes(setOf(e).ChangeCost(count))
}

func addToSet(c *handler.Call, e *engine.Entry, members [][]byte) int {
	limits := setLimits(c)
	if !e.Exists() {
		body := sets.Empty(members[0], len(members), limits)
		e.Set(keyspace.Set, body[:], keyspace.NoExpiry)
	}
	added := sets.Add(e, members, limits)
	if added > 0 {
		e.Changed("sadd")
	}
	return added
}

func removeFromSet(e *engine.Entry, members [][]byte) int {
	if !e.Exists() {
		return 0
	}
	removed := sets.Remove(e, members)
	if removed > 0 {
		e.Changed("srem")
	}
	return removed
}

func sadd(c *handler.Call) error {
	e, err := writeSet(c, 0, len(c.Args[2:]))
	if err != nil {
		return err
	}
	if s, count := setOf(e), len(c.Args[2:]); count > 1 && !s.IsLarge() {
		if err := c.AffordFilling(s.Len(), count, setLimits(c).Packed); err != nil {
			return err
		}
	}
	c.Reply.Count(addToSet(c, e, c.Args[2:]))
	return nil
}

func srem(c *handler.Call) error {
	e, err := writeSet(c, 0, len(c.Args[2:]))
	if err != nil {
		return err
	}
	c.Reply.Count(removeFromSet(e, c.Args[2:]))
	return nil
}

func smove(c *handler.Call) error {
	source, err := writeSet(c, 0, 1)
	if err != nil {
		return err
	}
	destination, err := writeSet(c, 1, 1)
	switch member := c.Args[3:]; {
	case !source.Exists():
		c.Reply.Flag(false)
	case err != nil:
		return err
	case string(source.Name()) == string(destination.Name()):
		c.Reply.Flag(setOf(source).Has(member[0]))
	default:
		moved := removeFromSet(source, member) > 0
		if moved {
			addToSet(c, destination, member)
		}
		c.Reply.Flag(moved)
	}
	return nil
}

func scard(c *handler.Call) error {
	s, err := readSet(c, 0)
	if err != nil {
		return err
	}
	c.Reply.Count(s.Len())
	return nil
}

func sismember(c *handler.Call) error {
	s, err := readSet(c, 0)
	if err != nil {
		return err
	}
	if err := c.Tx.AffordBytes(s.LookupCost()); err != nil {
		return err
	}
	c.Reply.Flag(s.Has(c.Args[2]))
	return nil
}

func smismember(c *handler.Call) error {
	s, err := readSet(c, 0)
	if err != nil {
		return err
	}
	candidates := c.Args[2:]
	if err := c.Tx.AffordBytes(len(candidates) * s.LookupCost()); err != nil {
		return err
	}
	c.Reply.Array(len(candidates))
	s.HasEach(candidates, c.Reply.Flag)
	return nil
}

func smembers(c *handler.Call) error {
	s, err := readSet(c, 0)
	if err != nil {
		return err
	}
	return replySet(c, s)
}

func replySet(c *handler.Call, s sets.Set) error {
	if err := c.Tx.AffordBytes(s.WalkCost()); err != nil {
		return err
	}
	var buf packed.Buffer
	c.Reply.Set(s.Len())
	s.EachPlace(func(at sets.Place) bool {
		c.Reply.Bulk(s.Member(at, &buf))
		return true
	})
	return nil
}
