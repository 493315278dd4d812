package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/bitmap"
)

const errBitOffset handler.Error = "ERR bit offset is not an integer or out of range"

func bitmapCommands() []handler.Command {
	return []handler.Command{
		{Run: setbit, Offset: byteOfBit, Spec: spec.Spec{Name: "setbit", Arity: 4, Flags: spec.Write | spec.DenyOOM, Group: spec.Bitmap, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key offset:int value:int",
			Summary: "Change one bit of a string, which grows as needed, and get what it was.", Complexity: "O(1)"}},
		{Run: getbit, Offset: byteOfBit, Spec: spec.Spec{Name: "getbit", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.Bitmap, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key offset:int",
			Summary: "Get one bit of a string.", Complexity: "O(1)"}},
		{Run: bitcount, Spec: spec.Spec{Name: "bitcount", Arity: -2, Flags: spec.ReadOnly, Group: spec.Bitmap, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key [range=(start:int end:int [unit=(BYTE | BIT)@7.0])]",
			Summary: "Count the bits that are set in a string, or in part of it.", Complexity: "O(N) in the length of the range"}},
		{Run: bitpos, Spec: spec.Spec{Name: "bitpos", Arity: -3, Flags: spec.ReadOnly, Group: spec.Bitmap, Since: "2.8.7",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key bit:int [range=(start:int [end-unit-block=(end:int [unit=(BYTE | BIT)@7.0])])]",
			Summary: "Find the first 1 or the first 0 in a string, or in part of it.", Complexity: "O(N) in the bytes before it"}},
		{Run: bitop, Spec: spec.Spec{Name: "bitop", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.Bitmap, Since: "2.6.0",
			Keys:    []spec.KeySpec{spec.Key(2, spec.OW|spec.Update), spec.KeysFrom(3, -1, 1, spec.RO|spec.Access)},
			Syntax:  "operation=(AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE) destkey:key key...",
			Summary: "Combine strings bit by bit, and store the result.", Complexity: "O(N*M) for N strings, of which the longest has M bytes"}},
		{Run: bitfield, Spec: spec.Spec{Name: "bitfield", Arity: -2, Flags: spec.Write | spec.DenyOOM, Group: spec.Bitmap, Since: "3.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update).Without(spec.RO|spec.Access, 2, "SET", "INCRBY")},
			Syntax:  "key [operation=(GET get-block=(encoding offset:int) | write=([OVERFLOW overflow-block=(WRAP | SAT | FAIL)] write-operation=(SET set-block=(encoding offset:int value:int) | INCRBY incrby-block=(encoding offset:int increment:int))))...]",
			Summary: "Get, set or add to integers of any width inside a string.", Complexity: "O(N) in the operations"}},
		{Run: bitfieldRO, Spec: spec.Spec{Name: "bitfield_ro", Arity: -2, Flags: spec.ReadOnly | spec.Fast, Group: spec.Bitmap, Since: "6.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key [(GET get-block=(encoding offset:int))...]",
			Summary: "Get integers of any width from inside a string.", Complexity: "O(N) in the operations"}},
	}
}

func byteOfBit(args [][]byte) int {
	at, _ := number.ParseInt(args[2])
	return int(at >> 3)
}

// bitOffset parses a position that is counted in units of some bits. As in Redis, the product may wrap.
func bitOffset(c *handler.Call, arg []byte, unit int64) (int64, error) {
	const slack = 8 // a field may end this many bytes further on
	at, ok := number.ParseInt(arg)
	if at *= unit; !ok || at < 0 || at>>3 >= min(maxStringBytes(c), keyspace.MaxLength-slack) {
		return 0, errBitOffset
	}
	return at, nil
}

// writeBitmap looks up the first key in order to change it in place, and makes it at least size bytes long.
func writeBitmap(c *handler.Call, size int64) (e *engine.Entry, bits []byte, grown bool, err error) {
	if e, err = editString(c); err != nil {
		return nil, nil, false, err
	}
	if bits = stringOf(e); int64(len(bits)) >= size {
		e.MarkEdited()
		return e, bits, false, nil
	}
	err = patchString(c, e, int(size), nil)
	return e, stringOf(e), true, err
}

func setbit(c *handler.Call) error {
	at, err := bitOffset(c, c.Args[2], 1)
	if err != nil {
		return err
	}
	digit := c.Args[3]
	if len(digit) != 1 || digit[0]|1 != '1' {
		return handler.Error("ERR bit is not an integer or out of range")
	}
	e, bits, grown, err := writeBitmap(c, at>>3+1)
	if err != nil {
		return err
	}
	on := digit[0] == '1'
	was := bitmap.Set(bits, at, on)
	if grown || was != on {
		e.Changed("setbit")
	}
	c.Reply.Flag(was)
	return nil
}

func getbit(c *handler.Call) error {
	at, err := bitOffset(c, c.Args[2], 1)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	c.Reply.Flag(bitmap.Get(stringOf(e), at))
	return nil
}
