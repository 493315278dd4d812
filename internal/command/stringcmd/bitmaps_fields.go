package stringcmd

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/bitmap"
)

const errFieldType handler.Error = "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is."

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
func parseBitfield(c *handler.Call, steps []bitfieldStep) (_ []bitfieldStep, size int64, err error) {
	var step bitfieldStep
	for args := c.Args[2:]; len(args) > 0; {
		words := 4
		switch {
		case handler.Is(args[0], "get") && len(args) >= 3:
			step.verb, words = bitfieldGet, 3
		case handler.Is(args[0], "set") && len(args) >= 4:
			step.verb = bitfieldSet
		case handler.Is(args[0], "incrby") && len(args) >= 4:
			step.verb = bitfieldAdd
		case handler.Is(args[0], "overflow") && len(args) >= 2:
			if step.overflow, err = parseOverflow(args[1]); err != nil {
				return nil, 0, err
			}
			args = args[2:]
			continue
		default:
			return nil, 0, handler.ErrSyntax
		}
		if step.Field, err = parseBitfieldPlace(c, args[1], args[2]); err != nil {
			return nil, 0, err
		}
		if step.verb != bitfieldGet {
			var ok bool
			if step.operand, ok = number.ParseInt(args[3]); !ok {
				return nil, 0, handler.ErrNotInteger
			}
			size = max(size, step.End())
		}
		steps, args = append(steps, step), args[words:]
	}
	return steps, size, nil
}

func parseOverflow(word []byte) (bitmap.Overflow, error) {
	switch {
	case handler.Is(word, "wrap"):
		return bitmap.Wrap, nil
	case handler.Is(word, "sat"):
		return bitmap.Saturate, nil
	case handler.Is(word, "fail"):
		return bitmap.Fail, nil
	}
	return 0, handler.Error("ERR Invalid OVERFLOW type specified")
}

// parseBitfieldPlace reads a type such as "u8", and an offset in bits or, after "#", in fields of that type.
func parseBitfieldPlace(c *handler.Call, encoding, offset []byte) (bitmap.Field, error) {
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
	at, err := bitOffset(c, offset, unit)
	return bitmap.Field{At: at, Width: uint8(width), Signed: signed}, err
}

func bitfield(c *handler.Call) error   { return runBitfield(c, true) }
func bitfieldRO(c *handler.Call) error { return runBitfield(c, false) }

func runBitfield(c *handler.Call, mayWrite bool) error {
	steps, size, err := parseBitfield(c, make([]bitfieldStep, 0, 8))
	switch {
	case err != nil:
		return err
	case size == 0:
		e, err := c.Read(0, keyspace.String)
		if err == nil {
			applyBitfield(c, steps, stringOf(e))
		}
		return err
	case !mayWrite:
		return handler.Error("ERR BITFIELD_RO only supports the GET subcommand")
	}
	e, bits, grown, err := writeBitmap(c, size)
	if err != nil {
		return err
	}
	if applyBitfield(c, steps, bits) || grown {
		e.Changed("setbit")
	}
	return nil
}

// applyBitfield takes the steps, and replies to each.
func applyBitfield(c *handler.Call, steps []bitfieldStep, bits []byte) (changed bool) {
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
