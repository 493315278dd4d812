package hash

import (
	"encoding/binary"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// In the large form, an entry's tail is:
//
//	uvarint  twice the value's length, plus one if there is room for a deadline
//	6 bytes  the deadline or NoDeadline, if there is room
//	         the value
const (
	deadlineBytes = 6
	// A value of this length always has the room, so that changing a deadline never copies much.
	roomyValueBytes = 512
)

// tail is a view of an entry's tail.
type tail struct {
	room []byte // for the deadline; empty if there is none
	text []byte
}

func tailOf(h *mem.Heap, entry mem.Ref) tail {
	at, head := members.Tail(h, entry), 0
	for shift, more := 0, true; more; shift += 7 {
		b := *mem.At[uint8](h, at)
		head, more = head|int(b&0x7f)<<shift, b > 0x7f
		at++
	}
	room := head & 1 * deadlineBytes
	rest := h.Bytes(at, room+head>>1)
	return tail{rest[:room], rest[room:]}
}

func (t tail) deadline() int64 {
	if len(t.room) == 0 {
		return NoDeadline
	}
	return int64(binary.LittleEndian.Uint32(t.room)) | int64(binary.LittleEndian.Uint16(t.room[4:]))<<32
}

// suits reports whether the tail has the layout for a deadline.
func (t tail) suits(deadline int64) bool { return len(t.room) == roomFor(len(t.text), deadline) }

func roomFor(textBytes int, deadline int64) int {
	if deadline == NoDeadline && textBytes < roomyValueBytes {
		return 0
	}
	return deadlineBytes
}

func tailBytes(textBytes int, deadline int64) int {
	headBits := bits.Len(uint(textBytes)) + 1
	return (headBits+6)/7 + roomFor(textBytes, deadline) + textBytes
}

func putTail(block, text []byte, deadline int64) {
	room := roomFor(len(text), deadline)
	at := binary.PutUvarint(block, uint64(2*len(text)+room/deadlineBytes))
	if room != 0 {
		putDeadline(block[at:], deadline)
	}
	piecewise.Copy(block[at+room:], text)
}

func putDeadline(room []byte, deadline int64) {
	binary.LittleEndian.PutUint32(room, uint32(deadline))
	binary.LittleEndian.PutUint16(room[4:], uint16(deadline>>32))
}
