package packed

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// First bytes.
const (
	maxShort = 245 // an integer of n bytes has maxShort+n
	medium   = 254
	long     = 255
)

// MaxIntSize is the most that SizeInt returns.
const MaxIntSize = 9

// MaxHeadSize is the most that an element takes beyond the length of its text.
const MaxHeadSize = 5

// Buffer holds the text of an element that is stored as an integer.
type Buffer [number.MaxIntLen]byte

// mayBeInt rules out most strings without a call.
func mayBeInt(s []byte) bool { return len(s) > 0 && s[0] <= '9' }

// Size returns the bytes that s takes as an element.
func Size(s []byte) int {
	if mayBeInt(s) {
		if n, ok := number.ParseInt(s); ok {
			return SizeInt(n)
		}
	}
	switch {
	case len(s) <= maxShort:
		return 1 + len(s)
	case len(s) <= math.MaxUint16:
		return 3 + len(s)
	}
	return 5 + len(s)
}

// SizeInt is Size for the text of n.
func SizeInt(n int64) int { return 2 + bits.Len64(uint64(n^n>>63))/8 }

// Put writes s, which must be under 4 GiB, at the start of dst, and returns Size(s).
func Put(dst, s []byte) int {
	if mayBeInt(s) {
		if n, ok := number.ParseInt(s); ok {
			return PutInt(dst, n)
		}
	}
	if len(s) <= maxShort {
		dst[0] = byte(len(s))
		return 1 + copy(dst[1:1+len(s)], s)
	}
	head := putLongHead(dst, len(s))
	piecewise.Copy(dst[head:head+len(s)], s)
	return head + len(s)
}

func putLongHead(dst []byte, length int) int {
	if length <= math.MaxUint16 {
		dst[0] = medium
		binary.LittleEndian.PutUint16(dst[1:], uint16(length))
		return 3
	}
	dst[0] = long
	binary.LittleEndian.PutUint32(dst[1:], uint32(length))
	return 5
}

// PutInt is Put for the text of n.
func PutInt(dst []byte, n int64) int {
	size := SizeInt(n)
	dst[0] = byte(maxShort + size - 1)
	for i := 1; i < size; i++ {
		dst[i] = byte(n)
		n >>= 8
	}
	return size
}

// Skip returns the offset of the element after the one at an offset.
func Skip(seq []byte, at int) int {
	first := int(seq[at])
	switch {
	case first <= maxShort:
		return at + 1 + first
	case first < medium:
		return at + 1 + first - maxShort
	case first == medium:
		return at + 3 + int(binary.LittleEndian.Uint16(seq[at+1:]))
	}
	return at + 5 + int(binary.LittleEndian.Uint32(seq[at+1:]))
}

// SkipN is Skip, n times over.
func SkipN(seq []byte, at, n int) int {
	for range n {
		at = Skip(seq, at)
	}
	return at
}

// Read returns the element at an offset, and the offset of the next. The element is part of seq or of buf.
func Read(seq []byte, at int, buf *Buffer) (s []byte, next int) {
	first := int(seq[at])
	if first <= maxShort {
		next = at + 1 + first
		return seq[at+1 : next], next
	}
	next = Skip(seq, at)
	switch first {
	case medium:
		return seq[at+3 : next], next
	case long:
		return seq[at+5 : next], next
	}
	return number.AppendInt(buf[:0], decodeInt(seq[at+1:next])), next
}

// ReadInt returns the element at an offset if it is an integer, and in any case the offset of the next.
func ReadInt(seq []byte, at int) (n int64, next int, ok bool) {
	next = Skip(seq, at)
	if first := seq[at]; first <= maxShort || first >= medium {
		return 0, next, false
	}
	return decodeInt(seq[at+1 : next]), next, true
}

func decodeInt(b []byte) int64 {
	n := int64(int8(b[len(b)-1]))
	for i := len(b) - 2; i >= 0; i-- {
		n = n<<8 | int64(b[i])
	}
	return n
}
