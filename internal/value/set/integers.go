package set

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
)

// integers is an ascending array of little-endian integers of one width.
type integers struct {
	data  []byte
	width int
}

func widthOf(n int64) int { return packed.SizeInt(n) - 1 }

func (a integers) len() int { return int(uint32(len(a.data)) / uint32(a.width)) }

func (a integers) at(i int) int64 {
	var word uint64
	if b := a.data[i*a.width:]; len(b) >= 8 {
		word = binary.LittleEndian.Uint64(b)
	} else {
		for j, c := range b[:a.width] {
			word |= uint64(c) << (8 * j & 63)
		}
	}
	unused := (64 - 8*a.width) & 63
	return int64(word<<unused) >> unused
}

func (a integers) put(i int, n int64) {
	for j := range a.width {
		a.data[i*a.width+j] = byte(n >> (8 * j & 63))
	}
}

// search returns where n is, or belongs.
func (a integers) search(n int64) (i int, found bool) {
	count := a.len()
	for end := count; i < end; {
		if middle := (i + end) >> 1; a.at(middle) < n {
			i = middle + 1
		} else {
			end = middle
		}
	}
	return i, i < count && a.at(i) == n
}

// insertInteger puts n at an index.
func insertInteger(b value.Body, i int, n int64) {
	width := view(b).integers().width
	if widthOf(n) > width {
		width = widthOf(n)
		setWidth(b, width)
	}
	body := packed.Splice(b, headerBytes+i*width, 0, width)
	integers{body[headerBytes:], width}.put(i, n)
}

// narrow makes the integers no wider than those that are left need.
func narrow(b value.Body) {
	a, width := view(b).integers(), 1
	if len(a.data) > 0 {
		width = max(widthOf(a.at(0)), widthOf(a.at(a.len()-1)))
	}
	if width < a.width {
		setWidth(b, width)
	}
}

// setWidth rewrites the integers in place, in the direction that overwrites none before it is read.
func setWidth(b value.Body, width int) {
	old := view(b).integers()
	count := old.len()
	if width > old.width {
		old.data = b.Resize(headerBytes + count*width)[headerBytes:]
		for i := count - 1; i >= 0; i-- {
			integers{old.data, width}.put(i, old.at(i))
		}
	} else {
		for i := range count {
			integers{old.data, width}.put(i, old.at(i))
		}
		b.Resize(headerBytes + count*width)
	}
	setHeader(b.Bytes(), width)
}
