package rdb

import (
	"encoding/binary"
	"math"
)

// The other packed forms are turned into listpacks, so that each collection is built in one way. Each function
// here adds the elements of one to a packer, and fails its input if that is unsound.

// repackZiplist reads a size (4 bytes), the last element's offset (4), a count (2), elements and 0xff. An element
// is the size of the one before, a header, and its contents.
func repackZiplist(p *packer, in *input) {
	const errZiplist malformed = "ziplist"
	size, _, count := uint32(in.signed(4)), in.signed(4), int(uint16(in.signed(2)))
	for in.require(int64(size) == int64(len(in.window)), errZiplist) {
		before := in.byte()
		if before == 0xff {
			break
		}
		if before == 0xfe {
			in.take(4)
		}
		switch head := in.byte(); {
		case head <= length32:
			p.text(in.take(in.within(in.numberFrom(head))))
		case head == 0xfe:
			p.integer(in.signed(1))
		case head > 0xf0 && head < 0xfe:
			p.integer(int64(head - 0xf1))
		case in.require(head >= 0xc0 && head&0x0f == 0, errZiplist):
			p.integer(in.signed([...]int{2, 4, 8, 3}[head>>4&3]))
		}
	}
	in.require(in.left() == 0 && (count == p.count || count == uncounted), errZiplist)
}

// repackZipmap reads a count (1 byte), pairs and 0xff. A value's length is followed by that of the padding after it.
func repackZipmap(p *packer, in *input) {
	const errZipmap malformed = "zipmap"
	const long = 254
	length := func(first byte) int {
		if in.require(first <= long, errZipmap); first == long {
			return in.within(uint64(uint32(in.signed(4))))
		}
		return int(first)
	}
	count := int(in.byte())
	for first := in.byte(); first != 0xff && in.err == nil; first = in.byte() {
		p.text(in.take(length(first)))
		text, padding := length(in.byte()), in.byte()
		p.text(in.take(text))
		in.take(int(padding))
	}
	in.require(in.left() == 0 && (2*count == p.count || count >= long), errZipmap)
}

// repackIntset reads a width (4 bytes), a count (4) and ascending integers.
func repackIntset(p *packer, in *input) {
	const errIntset malformed = "intset"
	head := in.take(8)
	if head == nil {
		return
	}
	width, count := int64(binary.LittleEndian.Uint32(head)), int64(binary.LittleEndian.Uint32(head[4:]))
	in.require((width == 2 || width == 4 || width == 8) && width*count == in.left(), errIntset)
	for last := int64(math.MinInt64); in.left() > 0; {
		n := in.signed(int(width))
		in.require(n > last || p.count == 0, errIntset)
		p.integer(n)
		last = n
	}
}
