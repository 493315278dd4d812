package setcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	sets "github.com/sorreldb/sorrel/internal/value/set"
)

func setAlgebraCommands() []handler.Command {
	return []handler.Command{
		{Run: sinter, Spec: spec.Spec{Name: "sinter", Arity: -2, Flags: spec.ReadOnly, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO|spec.Access)},
			Syntax:  "key...",
			Summary: "List the members that are in all of some sets.", Complexity: "O(N*M) in the smallest set's members and the sets"}},
		{Run: sintercard, Spec: spec.Spec{Name: "sintercard", Arity: -3, Flags: spec.ReadOnly, Group: spec.Set, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RO|spec.Access)},
			Syntax:  "numkeys:int key... [LIMIT limit:int]",
			Summary: "Count the members that are in all of some sets.", Complexity: "O(N*M) in the smallest set's members and the sets"}},
		{Run: sinterstore, Spec: spec.Spec{Name: "sinterstore", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.KeysFrom(2, -1, 1, spec.RO|spec.Access)},
			Syntax:  "destination:key key...",
			Summary: "Store the members that are in all of some sets.", Complexity: "O(N*M) in the smallest set's members and the sets"}},
		{Run: sunion, Spec: spec.Spec{Name: "sunion", Arity: -2, Flags: spec.ReadOnly, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO|spec.Access)},
			Syntax:  "key...",
			Summary: "List the members that are in any of some sets.", Complexity: "O(N) in the members of all the sets"}},
		{Run: sunionstore, Spec: spec.Spec{Name: "sunionstore", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.KeysFrom(2, -1, 1, spec.RO|spec.Access)},
			Syntax:  "destination:key key...",
			Summary: "Store the members that are in any of some sets.", Complexity: "O(N) in the members of all the sets"}},
		{Run: sdiff, Spec: spec.Spec{Name: "sdiff", Arity: -2, Flags: spec.ReadOnly, Group: spec.Set, Since: "1.0.0",
			Tips:    "nondeterministic_output_order",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RO|spec.Access)},
			Syntax:  "key...",
			Summary: "List the members of a set that are in none of some others.", Complexity: "O(N) in the members of all the sets"}},
		{Run: sdiffstore, Spec: spec.Spec{Name: "sdiffstore", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.Set, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.KeysFrom(2, -1, 1, spec.RO|spec.Access)},
			Syntax:  "destination:key key...",
			Summary: "Store the members of a set that are in none of some others.", Complexity: "O(N) in the members of all the sets"}},
	}
}

// setInputs is room for the usual number of sets, so that a command on them allocates nothing.
type setInputs [4]sets.Set

// read returns the sets from Keys[first] on.
func (room *setInputs) read(c *handler.Call, first int) ([]sets.Set, error) {
	inputs := room[:0]
	for i := first; i < len(c.Keys); i++ {
		s, err := readSet(c, i)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, s)
	}
	return inputs, nil
}

// readToIntersect is read, in the order for an intersection, whose work it announces.
func (room *setInputs) readToIntersect(c *handler.Call, first int) ([]sets.Set, error) {
	inputs, err := room.read(c, first)
	if err != nil {
		return nil, err
	}
	sets.SmallestFirst(inputs)
	return inputs, c.Tx.AffordBytes(sets.SiftCost(inputs[0], inputs[1:]))
}

// replySifted replies with the members of the first set that are in all of the others, or in none.
func replySifted(c *handler.Call, inputs []sets.Set, keep sets.Keep) {
	start := c.Reply.Mark()
	count := listSifted(c, inputs[0], inputs[1:], keep)
	c.Reply.InsertAt(start, func() { c.Reply.Set(count) })
}

func listSifted(c *handler.Call, from sets.Set, others []sets.Set, keep sets.Keep) (count int) {
	if c.Server.OffLoop() {
		// The reply may turn out empty, so only so much is set aside on a guess.
		const mostMembers, mostBytes = 1 << 20, 16 << 20
		c.Reply.Reserve(min(from.Len(), mostMembers), min(from.Bytes(), mostBytes))
	}
	var buf packed.Buffer
	sets.Sift(from, others, keep, func(at sets.Place) bool {
		c.Reply.Bulk(from.Member(at, &buf))
		count++
		return true
	})
	return count
}

func sinter(c *handler.Call) error {
	inputs, err := new(setInputs).readToIntersect(c, 0)
	if err != nil {
		return err
	}
	replySifted(c, inputs, sets.InAll)
	return nil
}

func sintercard(c *handler.Call) error {
	keys, err := handler.AtLeast(1, c.Args[1], handler.ErrNumKeys)
	if err != nil {
		return err
	}
	if keys > int64(len(c.Args)-2) {
		return handler.Error("ERR Number of keys can't be greater than number of args")
	}
	var limit, count int64
	for i := 2 + int(keys); i < len(c.Args); i += 2 {
		if !handler.Is(c.Args[i], "limit") || i+1 == len(c.Args) {
			return handler.ErrSyntax
		}
		if limit, err = handler.AtLeast(0, c.Args[i+1], handler.ErrLimitNegative); err != nil {
			return err
		}
	}
	inputs, err := new(setInputs).readToIntersect(c, 0)
	if err != nil {
		return err
	}
	sets.Sift(inputs[0], inputs[1:], sets.InAll, func(sets.Place) bool {
		count++
		return count != limit
	})
	c.Reply.Int(count)
	return nil
}

func sinterstore(c *handler.Call) error {
	inputs, err := new(setInputs).readToIntersect(c, 1)
	if err != nil {
		return err
	}
	return storeSet(c, sets.Intersect, inputs, sets.BuildCost(inputs[:1], setLimits(c)))
}

func sunion(c *handler.Call) error {
	inputs, err := new(setInputs).read(c, 0)
	if err != nil {
		return err
	}
	if !sets.SiftUnites(inputs, setLimits(c)) {
		return replyBuilt(c, sets.Unite, inputs)
	}
	if err := c.Tx.AffordBytes(sets.BuildCost(inputs, setLimits(c))); err != nil {
		return err
	}
	sets.LargestFirst(inputs)
	start, count := c.Reply.Mark(), 0
	for i, from := range inputs {
		count += listSifted(c, from, inputs[:i], sets.InNone)
	}
	c.Reply.InsertAt(start, func() { c.Reply.Set(count) })
	return nil
}

func sunionstore(c *handler.Call) error {
	inputs, err := new(setInputs).read(c, 1)
	if err != nil {
		return err
	}
	return storeSet(c, sets.Unite, inputs, sets.BuildCost(inputs, setLimits(c)))
}

func sdiff(c *handler.Call) error {
	inputs, err := new(setInputs).read(c, 0)
	if err != nil {
		return err
	}
	if !sets.SiftSubtracts(inputs) {
		return replyBuilt(c, sets.Subtract, inputs)
	}
	if err := c.Tx.AffordBytes(sets.SiftCost(inputs[0], inputs[1:])); err != nil {
		return err
	}
	replySifted(c, inputs, sets.InNone)
	return nil
}

func sdiffstore(c *handler.Call) error {
	inputs, err := new(setInputs).read(c, 1)
	if err != nil {
		return err
	}
	cost := sets.BuildCost(inputs, setLimits(c))
	if sets.SiftSubtracts(inputs) {
		cost = sets.BuildCost(inputs[:1], setLimits(c)) + sets.SiftCost(inputs[0], inputs[1:])
	}
	return storeSet(c, sets.Subtract, inputs, cost)
}

// setOperation builds a set of some others.
type setOperation func(dst value.Body, inputs []sets.Set, l sets.Limits)

// buildSet announces an operation's cost and runs it. The caller must store or free the body.
func buildSet(c *handler.Call, op setOperation, inputs []sets.Set, cost int) ([]byte, error) {
	if err := c.Tx.AffordBytes(cost); err != nil {
		return nil, err
	}
	result := c.Tx.Env().Scratch()
	op(result, inputs, setLimits(c))
	return result.Bytes(), nil
}

func replyBuilt(c *handler.Call, op setOperation, inputs []sets.Set) error {
	body, err := buildSet(c, op, inputs, sets.BuildCost(inputs, setLimits(c)))
	if err != nil {
		return err
	}
	defer sets.Type{}.Free(c.Tx.Env(), body)
	return replySet(c, sets.Open(c.Tx.Env(), body))
}

// storeSet gives Keys[0] the result of an operation, and replies with its size.
func storeSet(c *handler.Call, op setOperation, inputs []sets.Set, cost int) error {
	body, err := buildSet(c, op, inputs, cost)
	if err != nil {
		return err
	}
	c.StoreResult(0, keyspace.Set, c.Name(), body)
	return nil
}
