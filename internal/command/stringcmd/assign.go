package stringcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

func assignCommands() []handler.Command {
	return []handler.Command{
		{Run: set, Spec: spec.Spec{Name: "set", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "1.0.0",
			Keys: []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update).Without(spec.RW|spec.Update, 3, "GET").
				Without(spec.OW|spec.Update, 3, "IFEQ", "IFNE", "IFDEQ", "IFDNE")},
			Syntax:  "key value [condition=(NX | XX | IFEQ ifeq-value@8.4 | IFNE ifne-value@8.4 | IFDEQ ifdeq-digest:int@8.4 | IFDNE ifdne-digest:int@8.4)@2.6.12] [GET@6.2] [expiration=(EX seconds:int@2.6.12 | PX milliseconds:int@2.6.12 | EXAT unix-time-seconds:time@6.2 | PXAT unix-time-milliseconds:time@6.2 | KEEPTTL@6.0)]",
			Summary: "Give a key a string, whatever it held.", Complexity: "O(1)"}},
		{Run: setnx, Spec: spec.Spec{Name: "setnx", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			DeprecatedSince: "2.6.12", ReplacedBy: "SET NX",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Insert)},
			Syntax:  "key value",
			Summary: "Give a key a string, unless it exists.", Complexity: "O(1)"}},
		{Run: handler.InSeconds.Bind(setex), Spec: spec.Spec{Name: "setex", Arity: 4, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "2.0.0",
			DeprecatedSince: "2.6.12", ReplacedBy: "SET EX",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update)},
			Syntax:  "key seconds:int value",
			Summary: "Give a key a string that expires after some seconds.", Complexity: "O(1)"}},
		{Run: handler.InMillis.Bind(setex), Spec: spec.Spec{Name: "psetex", Arity: 4, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "2.6.0",
			DeprecatedSince: "2.6.12", ReplacedBy: "SET PX",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update)},
			Syntax:  "key milliseconds:int value",
			Summary: "Give a key a string that expires after some milliseconds.", Complexity: "O(1)"}},
		{Run: getset, Spec: spec.Spec{Name: "getset", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "1.0.0",
			DeprecatedSince: "6.2.0", ReplacedBy: "SET GET",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key value",
			Summary: "Give a key a string, and get the one that it had.", Complexity: "O(1)"}},
		{Run: mset, Spec: spec.Spec{Name: "mset", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "1.0.1",
			Tips:    "request_policy:multi_shard response_policy:all_succeeded",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 2, spec.OW|spec.Update)},
			Syntax:  "data=(key value)...",
			Summary: "Give several keys strings, at one instant.", Complexity: "O(N) in the keys"}},
		{Run: msetnx, Spec: spec.Spec{Name: "msetnx", Arity: -3, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "1.0.1",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 2, spec.OW|spec.Insert)},
			Syntax:  "data=(key value)...",
			Summary: "Give several keys strings, unless any of them exists.", Complexity: "O(N) in the keys"}},
		{Run: msetex, Spec: spec.Spec{Name: "msetex", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "8.4.0",
			Tips:    "request_policy:multi_shard response_policy:all_succeeded",
			Keys:    []spec.KeySpec{spec.CountedPairs(1, spec.OW|spec.Update)},
			Syntax:  "numkeys:int data=(key value)... [condition=(NX | XX)] [expiration=(EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time | KEEPTTL)]",
			Summary: "Give several keys strings and one expiry, all or none.", Complexity: "O(N) in the keys"}},
	}
}

func set(c *handler.Call) error {
	var o stringOptions
	if err := o.parse(c.Args, 3, onlyIfAbsent|onlyIfPresent|withGet|withKeepTTL|withTest); err != nil {
		return err
	}
	at, err := o.deadline(c)
	if err != nil {
		return err
	}
	if o.has(withGet) {
		if _, err := getString(c); err != nil {
			return err
		}
	}
	e := c.Tx.Write(&c.Keys[0])
	admitted := o.admits(e.Exists())
	if admitted && o.has(withTest) {
		if admitted, err = o.test.admitsSet(c, e, c.Args[o.testArg]); err != nil {
			return err
		}
	}
	switch {
	case !admitted:
	case o.has(withTime):
		assignUntil(c, e, c.Args[2], at)
	case o.has(withKeepTTL):
		assign(e, c.Args[2], e.ExpireAt())
	default:
		assign(e, c.Args[2], keyspace.NoExpiry)
	}
	switch {
	case o.has(withGet):
	case admitted:
		c.Reply.OK()
	default:
		c.Reply.Null()
	}
	return nil
}

func assign(e *engine.Entry, text []byte, expireAt int64) {
	e.Set(keyspace.String, text, expireAt)
	e.Changed("set")
}

// assignUntil is assign with a new deadline. If that is past, it deletes the key instead.
func assignUntil(c *handler.Call, e *engine.Entry, text []byte, at int64) {
	if c.IsPast(at) {
		c.DropKey(e)
		return
	}
	assign(e, text, at)
	e.Changed("expire")
	c.Tx.Effect("SET").Arg(e.Name()).Arg(text).Word("PXAT").Int(at)
}

func setnx(c *handler.Call) error {
	e := c.Tx.Write(&c.Keys[0])
	absent := !e.Exists()
	if absent {
		assign(e, c.Args[2], keyspace.NoExpiry)
	}
	c.Reply.Flag(absent)
	return nil
}

func setex(c *handler.Call, f handler.TimeForm) error {
	at, err := c.PositiveDeadline(2, f)
	if err != nil {
		return err
	}
	assignUntil(c, c.Tx.Write(&c.Keys[0]), c.Args[3], at)
	c.Reply.OK()
	return nil
}

func getset(c *handler.Call) error {
	e, err := getString(c)
	if err == nil {
		assign(e, c.Args[2], keyspace.NoExpiry)
	}
	return err
}

func mset(c *handler.Call) error {
	if len(c.Args)%2 == 0 {
		return handler.ErrArity(c.Name())
	}
	assignPairs(c, c.Args[1:], &stringOptions{}, keyspace.NoExpiry)
	c.Reply.OK()
	return nil
}

func msetnx(c *handler.Call) error {
	if len(c.Args)%2 == 0 {
		return handler.ErrArity(c.Name())
	}
	c.Reply.Flag(assignPairs(c, c.Args[1:], &stringOptions{flags: onlyIfAbsent}, keyspace.NoExpiry))
	return nil
}

func msetex(c *handler.Call) error {
	count, ok := number.ParseInt(c.Args[1])
	if !ok || count < 1 || count > math.MaxInt32 {
		return handler.Error("ERR invalid numkeys value")
	}
	if 2*count > int64(len(c.Args)-2) {
		return handler.Error("ERR wrong number of key-value pairs")
	}
	pairs := c.Args[2:][:2*count]
	var o stringOptions
	if err := o.parse(c.Args, 2+len(pairs), onlyIfAbsent|onlyIfPresent|withKeepTTL); err != nil {
		return err
	}
	at, err := o.deadline(c)
	if err != nil {
		return err
	}
	assigned := assignPairs(c, pairs, &o, at)
	if assigned && o.has(withTime) {
		effect := c.Tx.Effect("MSETEX").Int(count)
		for _, arg := range pairs {
			effect.Arg(arg)
		}
		effect.Word("PXAT").Int(at)
	}
	c.Reply.Flag(assigned)
	return nil
}

// assignPairs gives each key the value that follows it, unless the options refuse any one. As in Redis, a
// deadline that is past is stored, and the keys then expire in the usual way.
func assignPairs(c *handler.Call, pairs [][]byte, o *stringOptions, at int64) bool {
	if o.has(onlyIfAbsent | onlyIfPresent) {
		for i := range c.Keys {
			if !o.admits(c.Tx.Write(&c.Keys[i]).Exists()) {
				return false
			}
		}
	}
	for i := range c.Keys {
		e := c.Tx.Write(&c.Keys[i])
		if o.has(withKeepTTL) {
			at = e.ExpireAt()
		}
		if e.Set(keyspace.String, pairs[2*i+1], at); o.has(withTime) {
			e.Changed("expire")
		}
		if e.Changed("set"); i == 0 {
			e.ExpectInSlot(len(c.Keys))
		}
	}
	return true
}
