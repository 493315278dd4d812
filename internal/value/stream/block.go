package stream

import (
	"encoding/binary"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
)

// A block is a header, the field names of its first entry, the entries, spare room, and then each entry's offset
// in two bytes, from the end backwards. The offsets allow a binary search, and a walk in either direction.
//
// An entry is:
//
//	flags   one byte, with the widths of the next two
//	ms      less that of the block's first ID
//	seq
//	fields  packed values; or, with ownNames, a count and packed pairs
const (
	blockHeaderBytes = 40
	offsetBytes      = 2

	deleted  = 1 << 7
	ownNames = 1 << 6
	// A width is a number of bytes up to 6, or else wide, which stands for 8.
	widthBits = 3
	wide      = 1<<widthBits - 1
)

type blockHeader struct {
	base       ID // of the first entry, and the block's key
	size, used uint32
	names      uint32
	// listpackBytes is what Redis's node would take, without its two counts.
	listpackBytes uint32
	total, live   uint16
	firstLive     uint16
}

// block is a handle on a block. It has at least one entry, which may be deleted.
type block struct {
	*blockHeader
	data []byte
}

func (s Stream) blockAt(slot mem.Ref) block {
	ref := s.link(slot).block
	h := mem.At[blockHeader](s.env.Heap, ref)
	return block{h, s.env.Bytes(ref, int(h.size))}
}

func (b block) offset(i int) int {
	return int(binary.LittleEndian.Uint16(b.data[len(b.data)-(i+1)*offsetBytes:]))
}

// start is offset, also for a first entry that follows more names than two bytes can span.
func (b block) start(i int) int {
	if at := b.offset(i); at != 0 {
		return at
	}
	return packed.SkipN(b.data, blockHeaderBytes, int(b.names))
}

func (b block) filled() int { return int(b.used) + int(b.total)*offsetBytes }

func (b block) isLive(i int) bool { return b.data[b.start(i)]&deleted == 0 }

func widthOf(n uint64) int { return min((bits.Len64(n)+7)/8, wide) }

func bytesOf(width int) int { return width + (width+1)>>widthBits }

func putNumber(dst []byte, at int, n uint64, width int) int {
	for range bytesOf(width) {
		dst[at], at, n = byte(n), at+1, n>>8
	}
	return at
}

func readNumber(src []byte, at, width int) (n uint64, next int) {
	next = at + bytesOf(width)
	for i := next - 1; i >= at; i-- {
		n = n<<8 | uint64(src[i])
	}
	return n, next
}

// head decodes the entry at an offset up to its fields.
func (b block) head(at int) (id ID, fieldsAt int) {
	flags := int(b.data[at])
	id.Ms, at = readNumber(b.data, at+1, flags>>widthBits&wide)
	id.Seq, at = readNumber(b.data, at, flags&wide)
	id.Ms += b.base.Ms
	return id, at
}

func (b block) id(i int) ID {
	id, _ := b.head(b.start(i))
	return id
}

// countBelow returns how many entries, deleted or not, come before an ID.
func (b block) countBelow(id ID) int {
	low, high := 0, int(b.total)
	// Within one millisecond, sequence numbers are usually dense.
	if guess := id.Seq - b.base.Seq; id.Ms == b.base.Ms && guess < uint64(high) && b.id(int(guess)) == id {
		return int(guess)
	}
	for low < high {
		if mid := (low + high) / 2; b.id(mid).Less(id) {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// Entry is one entry, whose fields can be read once. Its zero value has none.
type Entry struct {
	ID ID
	// Fields is the number of name and value pairs.
	Fields int

	data            []byte
	nameAt, valueAt int // nameAt is 0 if names and values alternate
}

func (b block) read(at int, e *Entry) {
	e.ID, e.valueAt = b.head(at)
	e.data, e.Fields, e.nameAt = b.data, int(b.names), blockHeaderBytes
	if b.data[at]&ownNames != 0 {
		fields, next, _ := packed.ReadInt(b.data, e.valueAt)
		e.Fields, e.nameAt, e.valueAt = int(fields), 0, next
	}
}

// Name returns the next field's name, which is off-heap or in buf. Call Value next.
func (e *Entry) Name(buf *packed.Buffer) (name []byte) {
	if e.nameAt == 0 {
		return e.Value(buf)
	}
	name, e.nameAt = packed.Read(e.data, e.nameAt, buf)
	return name
}

// Value returns the value that goes with the last Name.
func (e *Entry) Value(buf *packed.Buffer) (value []byte) {
	value, e.valueAt = packed.Read(e.data, e.valueAt, buf)
	return value
}
