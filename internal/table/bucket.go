package table

import (
	"encoding/binary"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
)

// A bucket is one cache line:
//
//	0-9    a tag per slot: one byte of the hash, or 0 for an empty slot
//	10     how many entries passed this bucket because it was full
//	11-13  when an entry here next falls due (see due.go)
//	14-63  a five-byte reference per slot
type bucket [bucketBytes]byte

const (
	bucketBytes = 64
	bucketSlots = 10
	passedAt    = 10
	refsAt      = 14
	refBytes    = mem.RefBits / 8

	// A count that reaches this stays there until the segment is rebuilt.
	manyPassed = 255

	lowBits  = 0x0101010101010101
	lowSeven = 0x7f7f7f7f7f7f7f7f
)

func tagOf(hash uint64) byte { return max(byte(hash), 1) }

// slotSet has bit 8i set for slot i, and bits 1 and 9 for slots 8 and 9.
type slotSet uint64

const allSlots slotSet = lowBits | 0x0202

func (s slotSet) first() int {
	bit := bits.TrailingZeros64(uint64(s))
	return bit>>3 | bit&1<<3
}

// zeroBytes sets the top bit of each byte of x that is zero, and no other.
func zeroBytes(x uint64) uint64 { return ^(x&lowSeven + lowSeven | x | lowSeven) }

func (b *bucket) tagged(tag byte) slotSet {
	pattern := lowBits * uint64(tag)
	return slotSet(zeroBytes(binary.LittleEndian.Uint64(b[:])^pattern)>>7 |
		zeroBytes(binary.LittleEndian.Uint64(b[8:])^pattern)&0x8080>>6)
}

// refWord returns the eight bytes that end with a slot's reference.
func (b *bucket) refWord(slot int) []byte {
	at := refsAt + slot*refBytes - 3
	return b[at : at+8]
}

func (b *bucket) ref(slot int) mem.Ref {
	return mem.Ref(binary.LittleEndian.Uint64(b.refWord(slot)) >> 24)
}

func (b *bucket) setRef(slot int, ref mem.Ref) {
	word := b.refWord(slot)
	word[3] = byte(ref)
	binary.LittleEndian.PutUint32(word[4:], uint32(ref>>8))
}

func (b *bucket) appendRefs(dst []mem.Ref) []mem.Ref {
	for used := b.tagged(0) ^ allSlots; used != 0; used &= used - 1 {
		dst = append(dst, b.ref(used.first()))
	}
	return dst
}
