package rdb

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/number"
)

// A listpack is its size (4 bytes), its count (2 bytes, or all ones if that is too few), elements, and 0xff. Each
// element is followed by its own size, for walking backwards, and its first byte says what it is:
//
//	0nnnnnnn           that integer
//	10nnnnnn           a string of that length
//	110nnnnn nnnnnnnn  that signed integer
//	1110nnnn nnnnnnnn  a string of that length
//	0xf0               a string, after a length of 4 bytes
//	0xf1 to 0xf4       an integer of 2, 3, 4 or 8 bytes
const (
	listpackHeadBytes = 6
	listpackEnd       = 0xff
	uncounted         = math.MaxUint16

	errListpack malformed = "listpack"
)

// element is a string or, if text is nil, an integer.
type element struct {
	text []byte
	n    int64
}

// splitElement returns the sizes of the two parts of the element that b starts with. The first is 0 if it has none.
func splitElement(b []byte) (head, text int) {
	switch first := b[0]; {
	case first < 0x80:
		return 1, 0
	case first < 0xc0:
		return 1, int(first & 0x3f)
	case first < 0xe0:
		return 2, 0
	case first < 0xf0 && len(b) >= 2:
		return 2, int(first&0x0f)<<8 | int(b[1])
	case first == 0xf0 && len(b) >= 5:
		return 5, int(binary.LittleEndian.Uint32(b[1:]))
	case first > 0xf0 && first < 0xf4:
		return int(first-0xf0) + 2, 0
	case first == 0xf4:
		return 9, 0
	}
	return 0, 0
}

// backBytes returns the room that an element's size takes after it.
func backBytes(size int) int { return (bits.Len(uint(size)) + 6) / 7 }

// stepOver returns where the next element starts, given the size of the one that b starts with, which is less than
// len(b). Redis 7.2 put a zero before a size that was all ones.
func stepOver(b []byte, size int) int {
	if size < 1<<7 {
		return size + 1
	}
	if b[size] == 0 {
		return size + 1 + backBytes(size)
	}
	return size + backBytes(size)
}

// listpack is the elements of one that are yet to be read, all known to be whole.
type listpack struct {
	rest  []byte
	count int
}

func openListpack(b []byte) (l listpack, ok bool) {
	if len(b) <= listpackHeadBytes || int64(binary.LittleEndian.Uint32(b)) != int64(len(b)) || b[len(b)-1] != listpackEnd {
		return listpack{}, false
	}
	l.rest = b[listpackHeadBytes : len(b)-1]
	for rest := l.rest; len(rest) > 0; l.count++ {
		head, text := splitElement(rest)
		if head == 0 || uint(text) >= uint(len(rest)) || head+text >= len(rest) || stepOver(rest, head+text) > len(rest) {
			return listpack{}, false
		}
		rest = rest[stepOver(rest, head+text):]
	}
	if declared := int(binary.LittleEndian.Uint16(b[4:])); declared != l.count && declared != uncounted {
		return listpack{}, false
	}
	return l, true
}

// next returns the next element, of which there must be one.
func (l *listpack) next() element {
	b := l.rest
	head, text := splitElement(b)
	l.rest, l.count = b[stepOver(b, head+text):], l.count-1
	switch first := b[0]; {
	case first < 0x80:
		return element{n: int64(first)}
	case first >= 0xc0 && first < 0xe0:
		return element{n: (int64(first)<<8 | int64(b[1])) << 51 >> 51}
	case first > 0xf0:
		return element{n: littleEndian(b[1:head])}
	}
	return element{text: b[head : head+text]}
}

// packer builds a listpack.
type packer struct {
	buf   []byte
	count int
}

func (p *packer) start() { p.buf, p.count = append(p.buf[:0], make([]byte, listpackHeadBytes)...), 0 }

func (p *packer) text(s []byte) {
	if n, ok := number.ParseInt(s); ok {
		p.integer(n)
		return
	}
	start := len(p.buf)
	switch {
	case len(s) < 1<<6:
		p.buf = append(p.buf, 0x80|byte(len(s)))
	case len(s) < 1<<12:
		p.buf = append(p.buf, 0xe0|byte(len(s)>>8), byte(len(s)))
	default:
		p.buf = binary.LittleEndian.AppendUint32(append(p.buf, 0xf0), uint32(len(s)))
	}
	p.buf = append(p.buf, s...)
	p.endElement(start)
}

func (p *packer) integer(n int64) {
	start := len(p.buf)
	switch magnitude := n ^ n>>63; {
	case uint64(n) < 1<<7:
		p.buf = append(p.buf, byte(n))
	case magnitude < 1<<12:
		p.buf = append(p.buf, 0xc0|byte(n>>8)&0x1f, byte(n))
	case magnitude < 1<<15:
		p.buf = append(p.buf, 0xf1, byte(n), byte(n>>8))
	case magnitude < 1<<23:
		p.buf = append(p.buf, 0xf2, byte(n), byte(n>>8), byte(n>>16))
	case magnitude < 1<<31:
		p.buf = binary.LittleEndian.AppendUint32(append(p.buf, 0xf3), uint32(n))
	default:
		p.buf = binary.LittleEndian.AppendUint64(append(p.buf, 0xf4), uint64(n))
	}
	p.endElement(start)
}

// endElement appends an element's size, seven bits to a byte. All but the first byte have their top bit set.
func (p *packer) endElement(start int) {
	size := len(p.buf) - start
	for i, more := backBytes(size)-1, byte(0); i >= 0; i, more = i-1, 0x80 {
		p.buf = append(p.buf, byte(size>>(7*i))&0x7f|more)
	}
	p.count++
}

// finish returns the listpack, which is valid until start.
func (p *packer) finish() []byte {
	p.buf = append(p.buf, listpackEnd)
	binary.LittleEndian.PutUint32(p.buf, uint32(len(p.buf)))
	binary.LittleEndian.PutUint16(p.buf[4:], uint16(min(p.count, uncounted)))
	return p.buf
}
