package hashcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

// What the HEXPIRE family replies for each field, besides ttlOfAbsent.
const (
	fieldRefused = 0
	fieldChanged = 1
	fieldDeleted = 2
)

func hashExpiryCommands() []handler.Command {
	return []handler.Command{
		{Run: handler.InSeconds.Bind(hexpire), Element: -1, Spec: spec.Spec{Name: "hexpire", Arity: -6, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key seconds:int [condition=(NX | XX | GT | LT)] FIELDS fields=(numfields:int field...)",
			Summary: "Make fields expire after some seconds.", Complexity: "O(N) in the fields named"}},
		{Run: handler.InMillis.Bind(hexpire), Element: -1, Spec: spec.Spec{Name: "hpexpire", Arity: -6, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key milliseconds:int [condition=(NX | XX | GT | LT)] FIELDS fields=(numfields:int field...)",
			Summary: "Make fields expire after some milliseconds.", Complexity: "O(N) in the fields named"}},
		{Run: handler.AtSecond.Bind(hexpire), Element: -1, Spec: spec.Spec{Name: "hexpireat", Arity: -6, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-seconds:time [condition=(NX | XX | GT | LT)] FIELDS fields=(numfields:int field...)",
			Summary: "Make fields expire at a Unix time in seconds.", Complexity: "O(N) in the fields named"}},
		{Run: handler.AtMilli.Bind(hexpire), Element: -1, Spec: spec.Spec{Name: "hpexpireat", Arity: -6, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key unix-time-milliseconds:time [condition=(NX | XX | GT | LT)] FIELDS fields=(numfields:int field...)",
			Summary: "Make fields expire at a Unix time in milliseconds.", Complexity: "O(N) in the fields named"}},
		{Run: handler.InSeconds.Bind(httl), Element: -1, Spec: spec.Spec{Name: "httl", Arity: -5, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Get the seconds that fields have left.", Complexity: "O(N) in the fields named"}},
		{Run: handler.InMillis.Bind(httl), Element: -1, Spec: spec.Spec{Name: "hpttl", Arity: -5, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Get the milliseconds that fields have left.", Complexity: "O(N) in the fields named"}},
		{Run: handler.AtSecond.Bind(httl), Element: -1, Spec: spec.Spec{Name: "hexpiretime", Arity: -5, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Get the Unix times, in seconds, at which fields expire.", Complexity: "O(N) in the fields named"}},
		{Run: handler.AtMilli.Bind(httl), Element: -1, Spec: spec.Spec{Name: "hpexpiretime", Arity: -5, Flags: spec.ReadOnly | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Get the Unix times, in milliseconds, at which fields expire.", Complexity: "O(N) in the fields named"}},
		{Run: hpersist, Element: -1, Spec: spec.Spec{Name: "hpersist", Arity: -5, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "7.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Keep fields from expiring.", Complexity: "O(N) in the fields named"}},
		{Run: hgetex, Element: -1, Spec: spec.Spec{Name: "hgetex", Arity: -5, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "8.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key [expiration=(EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time | PERSIST)] FIELDS fields=(numfields:int field...)",
			Summary: "Get the values of fields, and set or remove their expiry.", Complexity: "O(N) in the fields named"}},
		{Run: hsetex, Element: -2, Spec: spec.Spec{Name: "hsetex", Arity: -6, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "8.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key [condition=(FNX | FXX)] [expiration=(EX seconds:int | PX milliseconds:int | EXAT unix-time-seconds:time | PXAT unix-time-milliseconds:time | KEEPTTL)] FIELDS fields=(numfields:int data=(field value)...)",
			Summary: "Give fields values and an expiry, if all or none of them exist.", Complexity: "O(N) in the fields named"}},
	}
}

func hexpire(c *handler.Call, f handler.TimeForm) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	at, err := fieldDeadline(c, 2, f)
	if err != nil {
		return err
	}
	names, condition, err := hexpireOptions(c)
	if err != nil {
		return err
	}
	var (
		deletions *engine.Frame
		changed   bool
	)
	h.AllowDeadlines()
	c.Reply.Array(len(names))
	for i := range h.Ahead(names, 1) {
		switch current, found := h.Deadline(names[i]); {
		case !found:
			c.Reply.Int(handler.TTLOfAbsent)
		case !condition.Allows(current, at):
			c.Reply.Int(fieldRefused)
		case c.IsPast(at):
			if !changed {
				deletions, changed = c.Tx.Effect("HDEL").Arg(e.Name()), true
			}
			deletions.Arg(names[i])
			h.Delete(names[i])
			c.Tx.Subkey(names[i])
			c.Reply.Int(fieldDeleted)
		default:
			h.SetDeadline(names[i], at)
			changed = true
			c.Tx.Subkey(names[i])
			c.Reply.Int(fieldChanged)
		}
	}
	if changed && c.IsPast(at) {
		e.Changed("hdel")
	} else if changed {
		e.Changed("hexpire")
		c.Tx.Effect("HPEXPIREAT").Arg(e.Name()).Int(at).Args(c.Args[3:])
	}
	return nil
}

func httl(c *handler.Call, f handler.TimeForm) error {
	var h hash.Hash
	if err := readHash(c, &h); err != nil {
		return err
	}
	names, err := namedFields(c)
	if err != nil {
		return err
	}
	c.Reply.Array(len(names))
	for i := range h.Ahead(names, 1) {
		switch at, found := h.Deadline(names[i]); {
		case !found:
			c.Reply.Int(handler.TTLOfAbsent)
		case at == hash.NoDeadline:
			c.Reply.Int(handler.TTLOfLasting)
		case f.CountsSeconds():
			c.Reply.Int(f.State(at+499, c.Tx.Now())) // a field's time rounds up, not to the nearest second
		default:
			c.Reply.Int(f.State(at, c.Tx.Now()))
		}
	}
	return nil
}

func hpersist(c *handler.Call) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	names, err := namedFields(c)
	if err != nil {
		return err
	}
	changed := false
	c.Reply.Array(len(names))
	for i := range h.Ahead(names, 1) {
		switch {
		case persistField(&h, names[i]):
			changed = true
			c.Tx.Subkey(names[i])
			c.Reply.Int(fieldChanged)
		case h.Has(names[i]):
			c.Reply.Int(handler.TTLOfLasting)
		default:
			c.Reply.Int(handler.TTLOfAbsent)
		}
	}
	if changed {
		e.Changed("hpersist")
	}
	return nil
}

// persistField removes a field's deadline, and reports whether it had one.
func persistField(h *hash.Hash, name []byte) bool {
	at, _ := h.Deadline(name)
	if at != hash.NoDeadline {
		h.SetDeadline(name, hash.NoDeadline)
	}
	return at != hash.NoDeadline
}

func hgetex(c *handler.Call) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	o, err := parseFieldOptions(c, forHgetex)
	if err != nil {
		return err
	}
	changed, err := getAndChangeFields(c, &h, o.fields, func(name []byte) bool {
		switch {
		case o.form == handler.NoTime:
			return o.untimed && persistField(&h, name)
		case c.IsPast(o.at):
			h.Delete(name)
		default:
			h.SetDeadline(name, o.at)
		}
		return true
	})
	if err != nil {
		return err
	}
	if o.statesExpiry() {
		h.AllowDeadlines()
	}
	switch {
	case !changed:
	case o.untimed:
		e.Changed("hpersist")
	case c.IsPast(o.at):
		e.Changed("hdel")
		c.Tx.Effect("HDEL").Arg(e.Name()).Args(o.fields)
	default:
		e.Changed("hexpire")
		c.Tx.Effect("HPEXPIREAT").Arg(e.Name()).Int(o.at).Word("FIELDS").Int(int64(len(o.fields))).Args(o.fields)
	}
	return nil
}

func hsetex(c *handler.Call) error {
	o, err := parseFieldOptions(c, forHsetex)
	if err != nil {
		return err
	}
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	for i := 0; (o.ifAll || o.ifNone) && i < len(o.fields); i += 2 {
		if h.Has(o.fields[i]) != o.ifAll {
			c.Reply.Flag(false)
			return nil
		}
	}
	switch {
	case o.untimed:
		setFields(c, e, &h, o.fields, hash.KeepDeadline)
	case o.form == handler.NoTime:
		setFields(c, e, &h, o.fields, hash.NoDeadline)
	case c.IsPast(o.at):
		setExpiredFields(c, e, &h, o.fields)
	default:
		setFields(c, e, &h, o.fields, o.at)
		c.Tx.Subkeys(o.fields, 2)
		e.Changed("hexpire")
		c.Tx.Effect("HSETEX").Arg(e.Name()).Word("PXAT").Int(o.at).Word("FIELDS").Int(int64(len(o.fields) / 2)).Args(o.fields)
	}
	c.Reply.Flag(true)
	return nil
}

// setExpiredFields sets and deletes each field in turn, which leaves its trace in the events and the encoding.
func setExpiredFields(c *handler.Call, e *engine.Entry, h *hash.Hash, pairs [][]byte) {
	limits, effect := hashLimits(c), c.Tx.Effect("HDEL").Arg(e.Name())
	ensureHash(e, h)
	h.Reserve(len(pairs)/2, limits)
	h.AllowDeadlines()
	for i := 0; i < len(pairs); i += 2 {
		if h.Set(pairs[i], pairs[i+1], hash.KeepDeadline, limits); i == 0 {
			c.Tx.Subkeys(pairs, 2)
			e.Changed("hset") // now, while the hash is sure not to be empty
		}
		h.Delete(pairs[i])
		effect.Arg(pairs[i])
	}
	c.Tx.Subkeys(pairs, 2)
	e.Changed("hdel")
}
