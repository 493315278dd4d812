package setcmd

import (
	"github.com/sorreldb/sorrel/internal/command/elements"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
	sets "github.com/sorreldb/sorrel/internal/value/set"
)

func setSampleCommands() []handler.Command {
	return []handler.Command{
		{Run: sscan, Spec: spec.Spec{Name: "sscan", Arity: -3, Flags: spec.ReadOnly, Group: spec.Set, Since: "2.8.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key cursor:int [MATCH pattern:pattern] [COUNT count:int]",
			Summary: "Walk a set's members, some at a time.", Complexity: "O(N) in the count for each call"}},
		{Run: srandmember, Spec: spec.Spec{Name: "srandmember", Arity: -2, Flags: spec.ReadOnly, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key [count:int@2.6]",
			Summary: "Draw members of a set at random.", Complexity: "O(N) in the count"}},
		{Run: spop, Spec: spec.Spec{Name: "spop", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key [count:int@3.2]",
			Summary: "Remove members of a set at random, and return them.", Complexity: "O(N) in the count"}},
	}
}

// setElements is a set as elements.
type setElements struct{ sets.Set }

func setElementsOf(e *engine.Entry) setElements { return setElements{setOf(e)} }

func (s setElements) Size() int                                         { return s.Len() }
func (s setElements) Large() (members.Table, bool)                      { return s.Table() }
func (s setElements) Name(at elements.Place, buf *packed.Buffer) []byte { return s.Member(at, buf) }

func (s setElements) Write(c *handler.Call, at elements.Place, _ bool) error {
	var buf packed.Buffer
	member := s.Member(at, &buf)
	if err := c.Tx.AffordBytes(len(member)); err != nil {
		return err
	}
	c.Reply.Bulk(member)
	return nil
}

func sscan(c *handler.Call) error { return elements.Scan(c, keyspace.Set, setElementsOf) }

func srandmember(c *handler.Call) error { return elements.Sample(c, keyspace.Set, "", setElementsOf) }

func spop(c *handler.Call) error {
	if len(c.Args) == 2 {
		return spopOne(c)
	}
	if len(c.Args) > 3 {
		return handler.ErrSyntax
	}
	count, err := handler.AtLeast(0, c.Args[2], handler.ErrNotPositive)
	if err != nil {
		return err
	}
	e, err := writeSet(c, 0, 1)
	switch {
	case err != nil:
		return err
	case !e.Exists() || count == 0:
		c.Reply.Set(0)
		return nil
	case count < int64(setOf(e).Len()):
		return spopSome(c, e, int(count))
	}
	if err := replySet(c, setOf(e)); err != nil {
		return err
	}
	e.Changed("spop")
	e.Delete()
	e.Changed("del")
	return nil
}

func spopOne(c *handler.Call) error {
	e, err := writeSet(c, 0, 1)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Null()
		return nil
	}
	if err := popMembers(c, e, []elements.Place{elements.DrawOne(setElementsOf(e))}); err != nil {
		return err
	}
	e.Changed("spop")
	return nil
}

// spopSome pops fewer members than the set has.
func spopSome(c *handler.Call, e *engine.Entry, count int) error {
	s := setElementsOf(e)
	// As in Redis, a set that loses at least five times what it keeps starts afresh in the packed form.
	repack := count >= 5*(s.Len()-count)
	cost := s.ChangeCost(count)
	if repack {
		cost += s.WalkCost()
	}
	if err := c.Tx.AffordBytes(cost); err != nil {
		return err
	}
	drawn := make([]elements.Place, 0, 32)
	if err := elements.DrawDistinct(s, count, func(at elements.Place) error { drawn = append(drawn, at); return nil }); err != nil {
		return err
	}
	c.Reply.Set(count)
	if err := popMembers(c, e, drawn); err != nil {
		return err
	}
	if repack {
		sets.Repack(e, setLimits(c))
	}
	e.Changed("spop")
	return nil
}

// popMembers replies with some members and removes them.
func popMembers(c *handler.Call, e *engine.Entry, places []elements.Place) error {
	s := setElementsOf(e)
	for _, at := range places {
		if err := s.Write(c, at, false); err != nil {
			return err
		}
	}
	if effect := c.Tx.Effect("SREM").Arg(e.Name()); effect != nil {
		var buf packed.Buffer
		for _, at := range places {
			effect.Arg(s.Member(at, &buf))
		}
	}
	sets.RemoveAt(e, places)
	return nil
}
