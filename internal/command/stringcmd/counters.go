package stringcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

func counterCommands() []handler.Command {
	return []handler.Command{
		{Run: incr, Spec: spec.Spec{Name: "incr", Arity: 2, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key",
			Summary: "Add one to a counter, which starts at 0.", Complexity: "O(1)"}},
		{Run: decr, Spec: spec.Spec{Name: "decr", Arity: 2, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key",
			Summary: "Take one from a counter, which starts at 0.", Complexity: "O(1)"}},
		{Run: incrby, Spec: spec.Spec{Name: "incrby", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key increment:int",
			Summary: "Add an integer to a counter, which starts at 0.", Complexity: "O(1)"}},
		{Run: decrby, Spec: spec.Spec{Name: "decrby", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key decrement:int",
			Summary: "Take an integer from a counter, which starts at 0.", Complexity: "O(1)"}},
		{Run: incrbyfloat, Spec: spec.Spec{Name: "incrbyfloat", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key increment:double",
			Summary: "Add a floating-point number to a counter, which starts at 0.", Complexity: "O(1)"}},
		{Run: increx, Spec: spec.Spec{Name: "increx", Arity: -2, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "8.8.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key [increment=(BYFLOAT float:double | BYINT integer:int)] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] [expiration=(EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time | PERSIST)] [ENX]",
			Summary: "Add to a counter within bounds, and change its expiry.", Complexity: "O(1)"}},
	}
}

func incr(c *handler.Call) error { return addToCounter(c, 1) }
func decr(c *handler.Call) error { return addToCounter(c, -1) }

func incrby(c *handler.Call) error {
	by, err := c.Int(2)
	if err != nil {
		return err
	}
	return addToCounter(c, by)
}

func decrby(c *handler.Call) error {
	by, err := c.Int(2)
	if err != nil {
		return err
	}
	if by == math.MinInt64 {
		return handler.Error("ERR decrement would overflow")
	}
	return addToCounter(c, -by)
}

func addToCounter(c *handler.Call, by int64) error {
	e, old, err := intCounter(c)
	if err != nil {
		return err
	}
	sum := old + by
	if sum < old != (by < 0) {
		return handler.ErrOverflow
	}
	var digits [number.MaxIntLen]byte
	text := number.AppendInt(digits[:0], sum)
	e.Update(keyspace.String, text, e.ExpireAt())
	e.Changed("incrby")
	c.Reply.IntText(text)
	return nil
}

// intCounter looks up the key in order to change it, and returns the integer that it holds.
func intCounter(c *handler.Call) (*engine.Entry, int64, error) {
	e, err := c.Write(0, keyspace.String)
	if err != nil || !e.Exists() {
		return e, 0, err
	}
	n, ok := number.ParseInt(e.Bytes())
	if !ok {
		return e, 0, handler.ErrNotInteger
	}
	return e, n, nil
}

// floatCounter is intCounter for a floating-point number.
func floatCounter(c *handler.Call) (*engine.Entry, number.Extended, error) {
	e, err := c.Write(0, keyspace.String)
	if err != nil || !e.Exists() {
		return e, number.Extended{}, err
	}
	x, ok := number.ParseExtended(e.Bytes())
	if !ok {
		return e, x, handler.ErrNotFloat
	}
	return e, x, nil
}

func incrbyfloat(c *handler.Call) error {
	e, old, err := floatCounter(c)
	if err != nil {
		return err
	}
	by, ok := number.ParseExtended(c.Args[2])
	if !ok {
		return handler.ErrNotFloat
	}
	sum := old.Add(by)
	if !sum.IsFinite() {
		return handler.ErrNotFinite
	}
	var digits [handler.UsualFloatLen]byte
	text := sum.Append(digits[:0])
	e.Update(keyspace.FloatString, text, e.ExpireAt())
	e.Changed("incrbyfloat")
	c.Tx.Effect("SET").Arg(e.Name()).Arg(text).Word("KEEPTTL")
	c.Reply.Bulk(text)
	return nil
}
