package command

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/bitmap"
)

const errFieldType replyError = "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."

type bitfieldVerb uint8

const (
	bitfieldGet bitfieldVerb = iota
	bitfieldSet
	bitfieldAdd
)

type bitfieldStep struct {
	bitmap.Field
	verb     bitfieldVerb
	overflow bitmap.Overflow
	operand  int64
}

// parseBitfield appends a request's steps, and returns the length of string that its writes need, or 0.
func (c *Call) parseBitfield(steps []bitfieldStep) (_ []bitfieldStep, size int64, err error) {
	var step bitfieldStep
	for args := c.Args[2:]; len(args) > 0; {
		words := 4
		switch {
		case is(args[0], "get") && len(args) >= 3:
			step.verb, words = bitfieldGet, 3
		case is(args[0], "set") && len(args) >= 4:
			step.verb = bitfieldSet
		case is(args[0], "incrby") && len(args) >= 4:
			step.verb = bitfieldAdd
		case is(args[0], "overflow") && len(args) >= 2:
			if step.overflow, err = parseOverflow(args[1]); err != nil {
				return nil, 0, err
			}
			args = args[2:]
			continue
		default:
			return nil, 0, errSyntax
		}
		if step.Field, err = c.parseBitfieldPlace(args[1], args[2]); err != nil {
			return nil, 0, err
		}
		if step.verb != bitfieldGet {
			var ok bool
			if step.operand, ok = number.ParseInt(args[3]); !ok {
				return nil, 0, errNotInteger
			}
			size = max(size, step.End())
		}
		steps, args = append(steps, step), args[words:]
	}
	return steps, size, nil
}

func parseOverflow(word []byte) (bitmap.Overflow, error) {
	switch {
	case is(word, "wrap"):
		return bitmap.Wrap, nil
	case is(word, "sat"):
		return bitmap.Saturate, nil
	case is(word, "fail"):
		return bitmap.Fail, nil
	}
	return 0, replyError("ERR Invalid OVERFLOW type specified")
}

// parseBitfieldPlace reads a type such as "u8", and an offset in bits or, after "#", in fields of that type.
func (c *Call) parseBitfieldPlace(encoding, offset []byte) (bitmap.Field, error) {
	if len(encoding) == 0 || encoding[0] != 'i' && encoding[0] != 'u' {
		return bitmap.Field{}, errFieldType
	}
	signed := encoding[0] == 'i'
	width, ok := number.ParseInt(encoding[1:])
	if !ok || width < 1 || width > 64 || width == 64 && !signed {
		return bitmap.Field{}, errFieldType
	}
	unit := int64(1)
	if index, inFields := bytes.CutPrefix(offset, []byte("#")); inFields {
		offset, unit = index, width
	}
	at, err := c.bitOffset(offset, unit)
	return bitmap.Field{At: at, Width: uint8(width), Signed: signed}, err
}

func bitfield(c *Call) error   { return runBitfield(c, true) }
func bitfieldRO(c *Call) error { return runBitfield(c, false) }

func runBitfield(c *Call, mayWrite bool) error {
	steps, size, err := c.parseBitfield(make([]bitfieldStep, 0, 8))
	switch {
	case err != nil:
		return err
	case size == 0:
		e, err := c.Read(0, keyspace.String)
		if err == nil {
			c.applyBitfield(steps, stringOf(e))
		}
		return err
	case !mayWrite:
		return replyError("ERR BITFIELD_RO only supports the GET subcommand")
	}
	e, bits, grown, err := c.writeBitmap(size)
	if err != nil {
		return err
	}
	if c.applyBitfield(steps, bits) || grown {
		e.Changed("setbit")
	}
	return nil
}

// applyBitfield takes the steps, and replies to each.
func (c *Call) applyBitfield(steps []bitfieldStep, bits []byte) (changed bool) {
	c.Reply.Array(len(steps))
	for _, step := range steps {
		old := step.Get(bits)
		next, answer, ok := old, old, true
		switch step.verb {
		case bitfieldSet:
			next, ok = step.Fit(step.operand, step.overflow)
		case bitfieldAdd:
			next, ok = step.Add(old, step.operand, step.overflow)
			answer = next
		}
		if !ok {
			c.Reply.Null()
			continue
		}
		if next != old {
			step.Set(bits, next)
			changed = true
		}
		c.Reply.Int(answer)
	}
	return changed
}
