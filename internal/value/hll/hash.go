package hll

import (
	"encoding/binary"
	"math/bits"
)

// maxRank is the most that an element can put in a register.
const maxRank = 64 - indexBits + 1

// locate returns an element's register, and the rank that it offers: the place of its hash's next set bit.
func locate(element []byte) (index int, rank uint8) {
	hash := murmur64A(element)
	return int(hash % RegisterCount), uint8(bits.TrailingZeros64(hash>>indexBits|1<<(maxRank-1)) + 1)
}

// murmur64A is Austin Appleby's MurmurHash64A, with the seed that Redis's sketches have.
func murmur64A(b []byte) uint64 {
	const seed, multiplier, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	hash := seed ^ uint64(len(b))*multiplier
	for ; len(b) >= 8; b = b[8:] {
		word := binary.LittleEndian.Uint64(b) * multiplier
		hash = (hash ^ (word^word>>shift)*multiplier) * multiplier
	}
	if len(b) > 0 {
		for i, c := range b {
			hash ^= uint64(c) << (8 * i & 63)
		}
		hash *= multiplier
	}
	hash = (hash ^ hash>>shift) * multiplier
	return hash ^ hash>>shift
}
