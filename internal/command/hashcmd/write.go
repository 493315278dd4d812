package hashcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

const (
	errFieldNotInteger handler.Error = "ERR hash value is not an integer"
	errFieldNotFloat   handler.Error = "ERR hash value is not a float"
	errInfiniteStep    handler.Error = "ERR value is NaN or Infinity"
)

func hashWriteCommands() []handler.Command {
	return []handler.Command{
		{Run: hset, Element: 2, Spec: spec.Spec{Name: "hset", Arity: -4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key data=(field value)...",
			Summary: "Give fields of a hash values, and count the new ones.", Complexity: "O(N) in the fields named"}},
		{Run: hmset, Element: 2, Spec: spec.Spec{Name: "hmset", Arity: -4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			DeprecatedSince: "4.0.0", ReplacedBy: "HSET",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key data=(field value)...",
			Summary: "Give fields of a hash values.", Complexity: "O(N) in the fields named"}},
		{Run: hsetnx, Element: 2, Spec: spec.Spec{Name: "hsetnx", Arity: 4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Insert)},
			Syntax:  "key field value",
			Summary: "Give a field a value unless it has one.", Complexity: "O(1)"}},
		{Run: hincrby, Element: 2, Spec: spec.Spec{Name: "hincrby", Arity: 4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key field increment:int",
			Summary: "Add an integer to a field, which starts at 0.", Complexity: "O(1)"}},
		{Run: hincrbyfloat, Element: 2, Spec: spec.Spec{Name: "hincrbyfloat", Arity: 4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.Hash, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key field increment:double",
			Summary: "Add a floating-point number to a field, which starts at 0.", Complexity: "O(1)"}},
		{Run: hdel, Element: 2, Spec: spec.Spec{Name: "hdel", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key field...",
			Summary: "Remove fields from a hash.", Complexity: "O(N) in the fields named"}},
		{Run: hgetdel, Element: -1, Spec: spec.Spec{Name: "hgetdel", Arity: -5, Flags: spec.Write | spec.Fast, Group: spec.Hash, Since: "8.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key FIELDS fields=(numfields:int field...)",
			Summary: "Get the values of fields and remove them.", Complexity: "O(N) in the fields named"}},
	}
}

// writeHash looks up the hash whose fields a command will change. Before adding any, call ensureHash.
func writeHash(c *handler.Call, h *hash.Hash) (*engine.Entry, error) {
	e, err := c.Write(0, keyspace.Hash)
	if err = openHash(c, h, e, err); err == nil && !h.IsLarge() {
		err = c.AffordFilling(h.Len(), (len(c.Args)-2)/2, hashLimits(c).Fields)
	}
	return e, err
}

// ensureHash creates the key if there is none.
func ensureHash(e *engine.Entry, h *hash.Hash) {
	if !e.Exists() {
		e.Set(keyspace.Hash, hash.Empty(), keyspace.NoExpiry)
		h.Attach(e)
	}
}

func hashLimits(c *handler.Call) hash.Limits {
	cfg := c.Config()
	return hash.Limits{Fields: cfg.HashMaxListpackEntries, Bytes: cfg.HashMaxListpackValue}
}

// setFields sets pairs of names and values, and returns how many fields are new.
func setFields(c *handler.Call, e *engine.Entry, h *hash.Hash, pairs [][]byte, deadline int64) (added int) {
	limits := hashLimits(c)
	ensureHash(e, h)
	h.Reserve(len(pairs)/2, limits)
	for i := range h.Ahead(pairs, 2) {
		if h.Set(pairs[i], pairs[i+1], deadline, limits) {
			added++
		}
	}
	c.Tx.Subkeys(pairs, 2)
	e.Changed("hset")
	return added
}

func setFieldsFromArgs(c *handler.Call) (added int, err error) {
	if len(c.Args)%2 != 0 {
		return 0, handler.ErrArity(c.Name())
	}
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return 0, err
	}
	return setFields(c, e, &h, c.Args[2:], hash.NoDeadline), nil
}

func hset(c *handler.Call) error {
	added, err := setFieldsFromArgs(c)
	c.Reply.Count(added)
	return err
}

func hmset(c *handler.Call) error {
	_, err := setFieldsFromArgs(c)
	c.Reply.OK()
	return err
}

func hsetnx(c *handler.Call) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	absent := !h.Has(c.Args[2])
	if absent {
		setFields(c, e, &h, c.Args[2:], hash.NoDeadline)
	}
	c.Reply.Flag(absent)
	return nil
}

func hincrby(c *handler.Call) error {
	by, err := c.Int(3)
	if err != nil {
		return err
	}
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	var (
		buf packed.Buffer
		old int64
	)
	text, stored := h.Locate(c.Args[2], &buf)
	if stored != nil {
		var ok bool
		if old, ok = number.ParseInt(text); !ok {
			return errFieldNotInteger
		}
	}
	sum := old + by
	if sum < old != (by < 0) {
		return handler.ErrOverflow
	}
	ensureHash(e, &h)
	h.Update(c.Args[2], stored, number.AppendInt(buf[:0], sum), hashLimits(c))
	c.Tx.Subkey(c.Args[2])
	e.Changed("hincrby")
	c.Reply.Int(sum)
	return nil
}

func hincrbyfloat(c *handler.Call) error {
	by, ok := number.ParseExtended(c.Args[3])
	if !ok {
		return handler.ErrNotFloat
	}
	if !by.IsFinite() {
		return errInfiniteStep
	}
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	var (
		buf packed.Buffer
		old number.Extended
	)
	oldText, stored := h.Locate(c.Args[2], &buf)
	if stored != nil {
		if old, ok = number.ParseExtended(oldText); !ok {
			return errFieldNotFloat
		}
	}
	sum := old.Add(by)
	if !sum.IsFinite() {
		return handler.ErrNotFinite
	}
	var digits [handler.UsualFloatLen]byte
	text := sum.Append(digits[:0])
	ensureHash(e, &h)
	h.Update(c.Args[2], stored, text, hashLimits(c))
	c.Tx.Subkey(c.Args[2])
	e.Changed("hincrbyfloat")
	c.Tx.Effect("HSETEX").Arg(e.Name()).Word("KEEPTTL").Word("FIELDS").Int(1).Arg(c.Args[2]).Arg(text)
	c.Reply.Bulk(text)
	return nil
}

func hdel(c *handler.Call) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	names, had := c.Args[2:], h.Len()
	for i := range h.Ahead(names, 1) {
		if h.Delete(names[i]) {
			c.Tx.Subkey(names[i])
		}
	}
	removed := had - h.Len()
	if removed > 0 {
		e.Changed("hdel")
	}
	c.Reply.Count(removed)
	return nil
}

func hgetdel(c *handler.Call) error {
	var h hash.Hash
	e, err := writeHash(c, &h)
	if err != nil {
		return err
	}
	names, err := namedFields(c)
	if err != nil {
		return err
	}
	changed, err := getAndChangeFields(c, &h, names, h.Delete)
	if changed {
		e.Changed("hdel")
	}
	return err
}

// getAndChangeFields replies with the values of some fields, and passes each that exists to change after reading
// it. It reports whether any call of change did.
func getAndChangeFields(c *handler.Call, h *hash.Hash, names [][]byte, change func(name []byte) bool) (changed bool, err error) {
	var buf packed.Buffer
	for i := range h.Ahead(names, 1) {
		text, _ := h.Get(names[i], &buf)
		if err := c.Tx.AffordBytes(len(text)); err != nil {
			return false, err
		}
	}
	c.Reply.Array(len(names))
	for _, name := range names {
		if text, found := h.Get(name, &buf); found {
			if c.Reply.Bulk(text); change(name) {
				changed = true
				c.Tx.Subkey(name)
			}
		} else {
			c.Reply.Null()
		}
	}
	return changed, nil
}
