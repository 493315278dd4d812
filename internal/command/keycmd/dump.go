package keycmd

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/rdb"
)

const (
	errBusyKey       handler.Error = "BUSYKEY Target key name already exists."
	errPayloadFooter handler.Error = "ERR DUMP payload version or checksum are wrong"
	errPayloadFormat handler.Error = "ERR Bad data format"
)

func dumpCommands() []handler.Command {
	restoring := handler.Command{Run: restore, Spec: spec.Spec{Name: "restore", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.Generic, Since: "2.6.0",
		ACL:     spec.CatDangerous,
		Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update)},
		Syntax:  "key ttl:int serialized-value [REPLACE@3.0] [ABSTTL@5.0] [IDLETIME seconds:int@5.0] [FREQ frequency:int@5.0]",
		Summary: "Make a key from what DUMP gave, here or in Redis or Valkey.", Complexity: "O(N) in the size of the value"}}
	asking := restoring
	asking.Name, asking.Flags, asking.Group, asking.Since, asking.System = "restore-asking", restoring.Flags|spec.Asking, spec.Server, "3.0.0", true
	asking.ACL, asking.Summary = spec.CatKeyspace|spec.CatDangerous, "RESTORE, as a node of a Redis cluster sends it in MIGRATE."
	return []handler.Command{
		{Run: dump, Spec: spec.Spec{Name: "dump", Arity: 2, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.6.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key",
			Summary: "Serialize a key's value, for RESTORE here or in Redis.", Complexity: "O(N) in the size of the value"}},
		restoring, asking,
	}
}

func dump(c *handler.Call) error {
	e, err := ReadAny(c, 0)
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
	if e.MemoryBytes() > maxWholeBytes {
		c.Reply.BulkInPieces(Payload(c, e))
	} else {
		c.Reply.Bulk(encoderFor(c, e).WholePayload(e.Env(), rdb.Value{Kind: e.Kind(), Body: e.Bytes()}))
	}
	return nil
}

// ReadAny is Read for a value of any kind.
func ReadAny(c *handler.Call, i int) (*engine.Entry, error) {
	e := c.Tx.Read(&c.Keys[i])
	if !e.Exists() {
		return e, nil
	}
	return e, e.Expect(e.Kind())
}

// maxWholeBytes is the size up to which a value is encoded in one piece, and in memory that is kept for the next.
const maxWholeBytes = 64 << 10

func encoderFor(c *handler.Call, e *engine.Entry) *rdb.Encoder {
	encoder := handler.Scratch[rdb.Encoder](c)
	if e.MemoryBytes() > maxWholeBytes {
		encoder = new(rdb.Encoder)
	}
	encoder.Compress = c.Config().RDBCompression
	return encoder
}

// Payload returns an existing key's payload, as its length and a function that gives it in pieces.
func Payload(c *handler.Call, e *engine.Entry) (length int, fill func(add func([]byte))) {
	return encoderFor(c, e).Payload(e.Env(), rdb.Value{Kind: e.Kind(), Body: e.Bytes()})
}

type restoreOptions struct {
	replace bool
	form    handler.TimeForm
	// These are -1 if they are not given.
	idleSeconds, frequency int64
}

func parseRestoreOptions(c *handler.Call) (o restoreOptions, err error) {
	o.form, o.idleSeconds, o.frequency = handler.InMillis, -1, -1
	for i := 4; i < len(c.Args) && err == nil; i++ {
		switch arg, more := c.Args[i], i+1 < len(c.Args); {
		case handler.Is(arg, "replace"):
			o.replace = true
		case handler.Is(arg, "absttl"):
			o.form = handler.AtMilli
		case handler.Is(arg, "idletime") && more && o.frequency == -1:
			i++
			if o.idleSeconds, err = c.Int(i); o.idleSeconds < 0 {
				err = handler.Error("ERR Invalid IDLETIME value, must be >= 0")
			}
		case handler.Is(arg, "freq") && more && o.idleSeconds == -1:
			i++
			if o.frequency, err = c.Int(i); uint64(o.frequency) > 255 {
				err = handler.Error("ERR Invalid FREQ value, must be >= 0 and <= 255")
			}
		default:
			err = handler.ErrSyntax
		}
	}
	return o, err
}

func restore(c *handler.Call) error {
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
		return handler.Error("ERR Invalid TTL value, must be >= 0")
	}
	v, err := parsePayload(c, c.Args[3])
	if err != nil {
		return err
	}
	c.Reply.OK()
	expireAt, ok := int64(keyspace.NoExpiry), true
	if ttl > 0 {
		expireAt, ok = o.form.Deadline(ttl, c.Tx.Now())
	}
	if ttl > 0 && (!ok || c.IsPast(expireAt)) {
		if v.Free(e.Env()); e.Exists() {
			handler.DeleteKey(e)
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

func parsePayload(c *handler.Call, payload []byte) (rdb.Value, error) {
	if err := c.Tx.AffordBytes(2 * len(payload)); err != nil {
		return rdb.Value{}, err
	}
	v, err := rdb.ParsePayload(payload, c.Tx.Env(), rdb.LimitsOf(c.Config()), c.Tx.AffordBytes)
	switch what, foreign := errors.AsType[rdb.Unsupported](err); {
	case err == nil || engine.IsRetry(err):
		return v, err
	case errors.Is(err, rdb.ErrFooter):
		return v, errPayloadFooter
	case foreign:
		return v, handler.Errorf("%s: %s", errPayloadFormat, what.Error())
	}
	return v, errPayloadFormat
}
