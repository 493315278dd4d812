package resp

import (
	"encoding/binary"
	"math"

	"github.com/sorreldb/sorrel/internal/number"
)

// A Typed Writer keeps each value as its kind, then a machine word, then any text with two bytes after it. So no
// number is printed or parsed, and since it is still one run of bytes, a Mark works as it does for the network.
const (
	typedHeaderBytes = 9

	typedOK   = "+\x02\x00\x00\x00\x00\x00\x00\x00OK\r\n"
	typedNull = "_\x00\x00\x00\x00\x00\x00\x00\x00"
)

// Kind is the type of a Value. Those after KindArray occur only in RESP3.
type Kind byte

// The kinds, which are the protocol's markers.
const (
	KindInt       Kind = ':'
	KindBulk      Kind = '$'
	KindStatus    Kind = '+'
	KindError     Kind = '-'
	KindNull      Kind = '_'
	KindArray     Kind = '*'
	KindMap       Kind = '%'
	KindSet       Kind = '~'
	KindPush      Kind = '>'
	KindDouble    Kind = ','
	KindBool      Kind = '#' // its text is "t" or "f"
	KindBigNumber Kind = '('
	KindVerbatim  Kind = '=' // its text starts with the format and a colon
)

// Value is a reply, or the start of an aggregate, as a Typed Writer has kept it.
type Value struct {
	Kind Kind
	// N is an integer, or the count of an aggregate's elements or pairs, which follow.
	N int64
	// Text is part of the Writer's buffer.
	Text []byte
}

// Double returns the number in a value of KindDouble.
func (v Value) Double() float64 { return math.Float64frombits(uint64(v.N)) }

// NextValue splits the first value from what a Typed Writer has written.
func NextValue(buf []byte) (v Value, rest []byte) {
	v.Kind, v.N, rest = Kind(buf[0]), int64(binary.LittleEndian.Uint64(buf[1:])), buf[typedHeaderBytes:]
	switch v.Kind {
	case KindBulk, KindStatus, KindError, KindBool, KindBigNumber, KindVerbatim:
		v.Text, rest = rest[:v.N], rest[v.N+2:]
	}
	return v, rest
}

func appendTyped(buf []byte, marker byte, n int64) []byte {
	return binary.LittleEndian.AppendUint64(append(buf, marker), uint64(n))
}

func (w *Writer) typedIntText(digits []byte) {
	n, _ := number.ParseInt(digits)
	w.Int(n)
}

func (w *Writer) typedDouble(f float64) {
	if w.RESP3 {
		w.header(',', int64(math.Float64bits(f)))
		return
	}
	var digits [number.MaxFloatLen]byte
	w.Bulk(number.AppendFloat(digits[:0], f))
}
