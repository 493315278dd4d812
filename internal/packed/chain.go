package packed

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/number"
)

// Chain is a sequence that can be walked from either end, at almost no cost in space.
//
// In place of an element's first byte it has a link: that byte XOR the first byte of the element before.
// One more link closes the chain, and a missing element counts as 0. Whoever knows the element on one side
// of a link therefore knows the other. A length that follows a first byte is repeated after its string.
type Chain []byte

// EmptyChainSize is the size of a chain without elements, whose only link is 0.
const EmptyChainSize = 1

// Cursor is a place between two elements of a Chain, or at one of its ends.
type Cursor struct {
	// At is the offset of the link.
	At            int
	before, after byte // the first bytes of the elements on either side
}

// SizeInChain is Size for a Chain.
func SizeInChain(s []byte) int {
	size := Size(s)
	if len(s) > maxShort {
		size += size - 1 - len(s)
	}
	return size
}

// Front returns the place before the first element.
func (c Chain) Front() Cursor { return Cursor{after: c[0]} }

// Back returns the place after the last element.
func (c Chain) Back() Cursor { return Cursor{At: len(c) - 1, before: c[len(c)-1]} }

// Next steps over the element after a cursor.
func (c Chain) Next(at Cursor) Cursor {
	size := 1 + int(at.after)
	if at.after > maxShort {
		size = c.unusualSize(at.after, at.At+1, at.At+1)
	}
	return Cursor{at.At + size, at.after, c[at.At+size] ^ at.after}
}

// Prev steps over the element before a cursor.
func (c Chain) Prev(at Cursor) Cursor {
	size := 1 + int(at.before)
	if at.before > maxShort {
		size = c.unusualSize(at.before, at.At-2, at.At-4)
	}
	return Cursor{at.At - size, c[at.At-size] ^ at.before, at.before}
}

// unusualSize returns the size of an element that is no short string, given where its length would be.
func (c Chain) unusualSize(first byte, mediumAt, longAt int) int {
	switch first {
	case medium:
		return 5 + int(binary.LittleEndian.Uint16(c[mediumAt:]))
	case long:
		return 9 + int(binary.LittleEndian.Uint32(c[longAt:]))
	}
	return 1 + int(first-maxShort)
}

// Seek returns the place before the i-th of a chain's count elements, walking from the nearer end.
func (c Chain) Seek(i, count int) Cursor {
	if i <= count/2 {
		at := c.Front()
		for range i {
			at = c.Next(at)
		}
		return at
	}
	at := c.Back()
	for range count - i {
		at = c.Prev(at)
	}
	return at
}

// Element returns the element between two neighbouring cursors: its value if it is an integer, or else its text.
func (c Chain) Element(from, to Cursor) (text []byte, n int64, isInt bool) {
	switch payload := c[from.At+1 : to.At]; {
	case from.after <= maxShort:
		return payload, 0, false
	case from.after == medium:
		return payload[2 : len(payload)-2], 0, false
	case from.after == long:
		return payload[4 : len(payload)-4], 0, false
	default:
		return nil, decodeInt(payload), true
	}
}

// Text returns the element between two neighbouring cursors. It is part of the chain or of buf.
func (c Chain) Text(from, to Cursor, buf *Buffer) []byte {
	if from.after <= maxShort {
		return c[from.At+1 : to.At]
	}
	return c.unusualText(from, to, buf)
}

func (c Chain) unusualText(from, to Cursor, buf *Buffer) []byte {
	text, n, isInt := c.Element(from, to)
	if isInt {
		return number.AppendInt(buf[:0], n)
	}
	return text
}

// Holds reports whether the needle is the element between two neighbouring cursors.
func (c Chain) Holds(from, to Cursor, n *Needle) bool {
	return from.after == n.head[0] && c.holds(from, to, n)
}

func (c Chain) holds(from, to Cursor, n *Needle) bool {
	if from.after > maxShort && from.after < medium {
		return string(c[from.At+1:to.At]) == string(n.head[1:n.headBytes])
	}
	lengthBytes := int(n.headBytes) - 1
	return string(c[from.At+1+lengthBytes:to.At-lengthBytes]) == string(n.text)
}

// Insert writes s at a cursor, where the caller has opened a gap of SizeInChain(s). It returns the cursors
// on either side of s.
func (c Chain) Insert(at Cursor, s []byte) (from, to Cursor) {
	end := at.At + Put(c[at.At:], s)
	if len(s) > maxShort {
		end += copy(c[end:], c[at.At+1:end-len(s)])
	}
	first := c[at.At]
	c[at.At], c[end] = at.before^first, first^at.after
	return Cursor{at.At, at.before, first}, Cursor{end, first, at.after}
}

// Join mends a chain from which the caller has taken the bytes between two cursors, and returns that place.
func (c Chain) Join(from, to Cursor) Cursor {
	c[from.At] = from.before ^ to.after
	return Cursor{from.At, from.before, to.after}
}

// Seal makes a whole chain of a copy of the bytes from one cursor's link to another's, both included.
func (c Chain) Seal(from, to Cursor) { c[0], c[len(c)-1] = from.after, to.before }

// Append copies another chain's elements to a cursor that was this one's Back, after which the caller has
// made room for them.
func (c Chain) Append(back Cursor, other Chain) {
	copy(c[back.At:], other)
	c[back.At] ^= back.before
}
