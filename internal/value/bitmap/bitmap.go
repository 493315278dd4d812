package bitmap

import (
	"encoding/binary"
	"math/bits"
)

// countBlockBytes is the most that one call of a kernel counts.
const countBlockBytes = 1 << 20

// Get returns a bit.
func Get(b []byte, at int64) bool { return at>>3 < int64(len(b)) && b[at>>3]<<(at&7)&0x80 != 0 }

// Set changes a bit that is inside b, and returns what it was.
func Set(b []byte, at int64, on bool) (was bool) {
	old, mask := b[at>>3], byte(0x80)>>(at&7)
	if on {
		b[at>>3] = old | mask
	} else {
		b[at>>3] = old &^ mask
	}
	return old&mask != 0
}

// Range is the bits from First to Last, inclusive. It is inside its bitmap, and not empty.
type Range struct{ First, Last int64 }

// Bytes returns the part of b that holds the range.
func (r Range) Bytes(b []byte) []byte { return b[r.First>>3 : r.Last>>3+1] }

// masks returns the bits of the first byte and of the last that are in the range.
func (r Range) masks() (head, tail byte) { return 0xff >> (r.First & 7), 0xff << (7 - r.Last&7) }

// Count returns how many bits of a range are set.
func Count(b []byte, r Range) int64 {
	b = r.Bytes(b)
	head, tail := r.masks()
	total := -int64(bits.OnesCount8(b[0]&^head) + bits.OnesCount8(b[len(b)-1]&^tail))
	for len(b) > 0 {
		n := min(len(b), countBlockBytes)
		total, b = total+int64(count(b[:n])), b[n:]
	}
	return total
}

// Find returns the first bit of a range that is on, or that is off. It returns -1 if there is none.
func Find(b []byte, r Range, on bool) int64 {
	var unwanted byte
	if !on {
		unwanted = 0xff
	}
	b = r.Bytes(b)
	head, _ := r.masks()
	i, wanted := 0, (b[0]^unwanted)&head
	if wanted == 0 {
		if i = 1 + skip(b[1:], unwanted); i == len(b) {
			return -1
		}
		wanted = b[i] ^ unwanted
	}
	if at := r.First&^7 + int64(i)*8 + int64(bits.LeadingZeros8(wanted)); at <= r.Last {
		return at
	}
	return -1
}

// skip returns how many bytes at the start of b are equal to one.
func skip(b []byte, equal byte) int {
	rest, word, le := b, uint64(equal)*0x0101010101010101, binary.LittleEndian
	for len(rest) >= 32 && (le.Uint64(rest)^word)|(le.Uint64(rest[8:])^word)|(le.Uint64(rest[16:])^word)|(le.Uint64(rest[24:])^word) == 0 {
		rest = rest[32:]
	}
	for len(rest) > 0 && rest[0] == equal {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}
