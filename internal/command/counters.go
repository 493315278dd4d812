package command

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

const errOverflow replyError = "ERR increment or decrement would overflow"

func counterCommands() []Command {
	return []Command{
		{Run: incr, Spec: spec.Spec{Name: "incr", Arity: 2, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key",
			Summary: "Add one to a counter, which starts at 0.", Complexity: "O(1)"}},
	}
}

func incr(c *Call) error { return addToCounter(c, 1) }

func addToCounter(c *Call, by int64) error {
	e, err := c.Write(0, keyspace.String)
	if err != nil {
		return err
	}
	var old int64
	if e.Exists() {
		var ok bool
		if old, ok = number.ParseInt(e.Bytes()); !ok {
			return errNotInteger
		}
	}
	sum := old + by
	if sum < old != (by < 0) {
		return errOverflow
	}
	var digits [number.MaxIntLen]byte
	e.Set(keyspace.String, number.AppendInt(digits[:0], sum), e.ExpireAt())
	e.Changed("incrby")
	c.Reply.Int(sum)
	return nil
}
