package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/rdb"
)

const (
	errBusyKey       replyError = "BUSYKEY Target key name already exists."
	errPayloadFooter replyError = "ERR DUMP payload version or checksum are wrong"
	errPayloadFormat replyError = "ERR Bad data format"
)

func dumpCommands() []Command {
	restoring := Command{Run: restore, Spec: spec.Spec{Name: "restore", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.Generic, Since: "2.6.0",
		ACL:     spec.CatDangerous,
		Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update)},
		Syntax:  "key ttl:int serialized-value [REPLACE@3.0] [ABSTTL@5.0] [IDLETIME seconds:int@5.0] [FREQ frequency:int@5.0]",
		Summary: "Make a key from what DUMP gave, here or in Redis or Valkey.", Complexity: "O(N) in the size of the value"}}
	asking := restoring
	asking.Name, asking.Flags, asking.Group, asking.Since, asking.System = "restore-asking", restoring.Flags|spec.Asking, spec.Server, "3.0.0", true
	asking.ACL, asking.Summary = spec.CatKeyspace|spec.CatDangerous, "RESTORE, as a node of a Redis cluster sends it in MIGRATE."
	return []Command{
		{Run: dump, Spec: spec.Spec{Name: "dump", Arity: 2, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.6.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Serialize a key's value, for RESTORE here or in Redis.", Complexity: "O(N) in the size of the value"}},
		restoring, asking,
		migrateCommand(),
	}
}

func dump(c *Call) error {
	e, err := c.readAny(0)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Null()
		return nil
	}
	// Encoding an element costs about as much as copying many times its size.
	const encodingCost = 8
	if err := c.Tx.AffordBytes(encodingCost * e.MemoryBytes()); err != nil {
		return err
	}
	c.withPayload(e, c.Reply.BulkInPieces)
	return nil
}

// readAny is Read for a value of any kind.
func (c *Call) readAny(i int) (*engine.Entry, error) {
	e := c.Tx.Read(&c.Keys[i])
	if !e.Exists() {
		return e, nil
	}
	return e, e.Expect(e.Kind())
}

// withPayload passes on an existing key's payload, as its length and a function that gives it in pieces.
func (c *Call) withPayload(e *engine.Entry, use func(length int, fill func(add func([]byte)))) {
	encoders := &c.Instance().encoders
	encoder, ok := encoders.Get().(*rdb.Encoder)
	if !ok {
		encoder = new(rdb.Encoder)
	}
	encoder.Compress = c.Config().RDBCompression
	use(encoder.Payload(e.Env(), rdb.Value{Kind: e.Kind(), Body: e.Bytes()}))
	encoders.Put(encoder)
}

type restoreOptions struct {
	replace bool
	form    timeForm
	// These are -1 if they are not given.
	idleSeconds, frequency int64
}

func parseRestoreOptions(c *Call) (o restoreOptions, err error) {
	o.form, o.idleSeconds, o.frequency = inMillis, -1, -1
	for i := 4; i < len(c.Args) && err == nil; i++ {
		switch arg, more := c.Args[i], i+1 < len(c.Args); {
		case is(arg, "replace"):
			o.replace = true
		case is(arg, "absttl"):
			o.form = atMilli
		case is(arg, "idletime") && more && o.frequency == -1:
			i++
			if o.idleSeconds, err = c.Int(i); o.idleSeconds < 0 {
				err = replyError("ERR Invalid IDLETIME value, must be >= 0")
			}
		case is(arg, "freq") && more && o.idleSeconds == -1:
			i++
			if o.frequency, err = c.Int(i); uint64(o.frequency) > 255 {
				err = replyError("ERR Invalid FREQ value, must be >= 0 and <= 255")
			}
		default:
			err = errSyntax
		}
	}
	return o, err
}

func restore(c *Call) error {
	o, err := parseRestoreOptions(c)
	if err != nil {
		return err
	}
	e := c.Tx.Write(&c.Keys[0])
	if e.Exists() && !o.replace {
		return errBusyKey
	}
	ttl, err := c.Int(2)
	if err != nil {
		return err
	}
	if ttl < 0 {
		return replyError("ERR Invalid TTL value, must be >= 0")
	}
	v, err := c.parsePayload(c.Args[3])
	if err != nil {
		return err
	}
	c.Reply.OK()
	expireAt, ok := int64(keyspace.NoExpiry), true
	if ttl > 0 {
		expireAt, ok = o.form.deadline(ttl, c.Tx.Now())
	}
	if ttl > 0 && (!ok || c.isPast(expireAt)) {
		if v.Free(e.Env()); e.Exists() {
			deleteKey(e)
			c.Tx.Effect("DEL").Arg(e.Name())
		}
		return nil
	}
	e.NoteArrival(v.Kind)
	e.Update(v.Kind, v.Body, expireAt)
	if e.Changed("restore"); ttl > 0 {
		c.Tx.Effect("RESTORE").Arg(e.Name()).Int(expireAt).Args(c.Args[3:]).Word("ABSTTL")
	}
	if o.idleSeconds > 0 && e.Exists() {
		e.SetIdleSeconds(int(o.idleSeconds))
	} else if o.frequency >= 0 && e.Exists() {
		e.SetFrequency(uint8(o.frequency))
	}
	return nil
}

func (c *Call) parsePayload(payload []byte) (rdb.Value, error) {
	if err := c.Tx.AffordBytes(2 * len(payload)); err != nil {
		return rdb.Value{}, err
	}
	v, err := rdb.ParsePayload(payload, c.Tx.Env(), rdb.LimitsOf(c.Config()), c.Tx.AffordBytes)
	switch what, foreign := errors.AsType[rdb.Unsupported](err); {
	case err == nil || isRetry(err):
		return v, err
	case errors.Is(err, rdb.ErrFooter):
		return v, errPayloadFooter
	case foreign:
		return v, errorf("%s: %s", errPayloadFormat, what.Error())
	}
	return v, errPayloadFormat
}
