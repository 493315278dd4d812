package keycmd

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

func expiryCommands() []handler.Command {
	return []handler.Command{
		{Run: handler.InSeconds.Bind(expire), Spec: spec.Spec{Name: "expire", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key seconds:int [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire after some seconds.", Complexity: "O(1)"}},
		{Run: handler.InMillis.Bind(expire), Spec: spec.Spec{Name: "pexpire", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key milliseconds:int [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire after some milliseconds.", Complexity: "O(1)"}},
		{Run: handler.AtSecond.Bind(expire), Spec: spec.Spec{Name: "expireat", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-seconds:time [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire at a Unix time in seconds.", Complexity: "O(1)"}},
		{Run: handler.AtMilli.Bind(expire), Spec: spec.Spec{Name: "pexpireat", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-milliseconds:time [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire at a Unix time in milliseconds.", Complexity: "O(1)"}},
		{Run: handler.InSeconds.Bind(ttl), Spec: spec.Spec{Name: "ttl", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the seconds that a key has left.", Complexity: "O(1)"}},
		{Run: handler.InMillis.Bind(ttl), Spec: spec.Spec{Name: "pttl", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the milliseconds that a key has left.", Complexity: "O(1)"}},
		{Run: handler.AtSecond.Bind(ttl), Spec: spec.Spec{Name: "expiretime", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the Unix time, in seconds, at which a key expires.", Complexity: "O(1)"}},
		{Run: handler.AtMilli.Bind(ttl), Spec: spec.Spec{Name: "pexpiretime", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the Unix time, in milliseconds, at which a key expires.", Complexity: "O(1)"}},
		{Run: persistCommand, Spec: spec.Spec{Name: "persist", Arity: 2, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key",
			Summary: "Keep a key from expiring.", Complexity: "O(1)"}},
	}
}

func expire(c *handler.Call, f handler.TimeForm) error {
	condition, err := parseExpireOptions(c.Args[3:])
	if err != nil {
		return err
	}
	n, err := c.Int(2)
	if err != nil {
		return err
	}
	at, ok := f.Deadline(n, c.Tx.Now())
	if !ok {
		return c.ErrExpireTime()
	}
	e := c.Tx.Write(&c.Keys[0])
	allowed := e.Exists() && condition.Allows(e.ExpireAt(), at)
	if allowed {
		c.ExpireKey(e, at)
	}
	c.Reply.Flag(allowed)
	return nil
}

func parseExpireOptions(options [][]byte) (all handler.ExpiryCondition, err error) {
	for _, option := range options {
		condition := handler.ParseExpiryCondition(option)
		if condition == 0 {
			return 0, handler.Errorf("ERR Unsupported option %s", bytes.TrimRight(handler.UntilZero(option), "\r\n"))
		}
		all |= condition
	}
	switch {
	case all&handler.IfNoExpiry != 0 && all != handler.IfNoExpiry:
		return 0, handler.Error("ERR NX and XX, GT or LT options at the same time are not compatible")
	case all&handler.IfLater != 0 && all&handler.IfSooner != 0:
		return 0, handler.Error("ERR GT and LT options at the same time are not compatible")
	}
	return all, nil
}

func ttl(c *handler.Call, f handler.TimeForm) error {
	switch e := c.Tx.Inspect(&c.Keys[0]); {
	case !e.Exists():
		c.Reply.Int(handler.TTLOfAbsent)
	case e.ExpireAt() == keyspace.NoExpiry:
		c.Reply.Int(handler.TTLOfLasting)
	default:
		c.Reply.Int(f.State(e.ExpireAt(), c.Tx.Now()))
	}
	return nil
}

func persistCommand(c *handler.Call) error {
	c.Reply.Flag(handler.PersistKey(c.Tx.Write(&c.Keys[0])))
	return nil
}
