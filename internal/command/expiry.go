package command

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// What the TTL family replies in place of a time.
const (
	ttlOfLasting = -1
	ttlOfAbsent  = -2
)

func expiryCommands() []Command {
	return []Command{
		{Run: inSeconds.expire, Spec: spec.Spec{Name: "expire", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key seconds:int [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire after some seconds.", Complexity: "O(1)"}},
		{Run: inMillis.expire, Spec: spec.Spec{Name: "pexpire", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key milliseconds:int [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire after some milliseconds.", Complexity: "O(1)"}},
		{Run: atSecond.expire, Spec: spec.Spec{Name: "expireat", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-seconds:time [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire at a Unix time in seconds.", Complexity: "O(1)"}},
		{Run: atMilli.expire, Spec: spec.Spec{Name: "pexpireat", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-milliseconds:time [condition=(NX | XX | GT | LT)@7.0]",
			Summary: "Make a key expire at a Unix time in milliseconds.", Complexity: "O(1)"}},
		{Run: inSeconds.ttl, Spec: spec.Spec{Name: "ttl", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "1.0.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the seconds that a key has left.", Complexity: "O(1)"}},
		{Run: inMillis.ttl, Spec: spec.Spec{Name: "pttl", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "2.6.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the milliseconds that a key has left.", Complexity: "O(1)"}},
		{Run: atSecond.ttl, Spec: spec.Spec{Name: "expiretime", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the Unix time, in seconds, at which a key expires.", Complexity: "O(1)"}},
		{Run: atMilli.ttl, Spec: spec.Spec{Name: "pexpiretime", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Generic, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Get the Unix time, in milliseconds, at which a key expires.", Complexity: "O(1)"}},
		{Run: persistCommand, Spec: spec.Spec{Name: "persist", Arity: 2, Flags: spec.Write | spec.Fast, Group: spec.Generic, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key",
			Summary: "Keep a key from expiring.", Complexity: "O(1)"}},
	}
}

func (f timeForm) expire(c *Call) error {
	condition, err := parseExpireOptions(c.Args[3:])
	if err != nil {
		return err
	}
	n, err := c.Int(2)
	if err != nil {
		return err
	}
	at, ok := f.deadline(n, c.Tx.Now())
	if !ok {
		return errExpireTime(c)
	}
	e := c.Tx.Write(&c.Keys[0])
	allowed := e.Exists() && condition.allows(e.ExpireAt(), at)
	if allowed {
		c.expireKey(e, at)
	}
	c.Reply.Flag(allowed)
	return nil
}

func parseExpireOptions(options [][]byte) (all expiryCondition, err error) {
	for _, option := range options {
		condition := parseExpiryCondition(option)
		if condition == 0 {
			return 0, errorf("ERR Unsupported option %s", bytes.TrimRight(excerpt(option, len(option)), "\r\n"))
		}
		all |= condition
	}
	switch {
	case all&ifNoExpiry != 0 && all != ifNoExpiry:
		return 0, replyError("ERR NX and XX, GT or LT options at the same time are not compatible")
	case all&ifLater != 0 && all&ifSooner != 0:
		return 0, replyError("ERR GT and LT options at the same time are not compatible")
	}
	return all, nil
}

// expireKey gives an existing key a deadline, or deletes it if that is past.
func (c *Call) expireKey(e *engine.Entry, at int64) {
	if c.isPast(at) {
		c.dropKey(e)
		return
	}
	e.SetExpireAt(at)
	e.Changed("expire")
	c.Tx.Effect("PEXPIREAT").Arg(e.Name()).Int(at)
}

// dropKey deletes a key, if it exists, for a request that might not if it were replayed.
func (c *Call) dropKey(e *engine.Entry) {
	if e.Exists() {
		deleteKey(e)
		c.Tx.Effect("DEL").Arg(e.Name())
	}
}

func (f timeForm) ttl(c *Call) error {
	switch e := c.Tx.Inspect(&c.Keys[0]); {
	case !e.Exists():
		c.Reply.Int(ttlOfAbsent)
	case e.ExpireAt() == keyspace.NoExpiry:
		c.Reply.Int(ttlOfLasting)
	default:
		c.Reply.Int(f.state(e.ExpireAt(), c.Tx.Now()))
	}
	return nil
}

func persistCommand(c *Call) error {
	c.Reply.Flag(persistKey(c.Tx.Write(&c.Keys[0])))
	return nil
}

// persistKey removes a key's deadline, and reports whether it had one.
func persistKey(e *engine.Entry) bool {
	if e.ExpireAt() == keyspace.NoExpiry {
		return false
	}
	e.SetExpireAt(keyspace.NoExpiry)
	e.Changed("persist")
	return true
}
