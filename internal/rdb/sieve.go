package rdb

import (
	"encoding/binary"
	"math/bits"
)

// sieve is a Bloom filter of a small collection's names. It spares most of them a search for a repeat.
type sieve [64]uint64

// mayRepeat notes a name, and reports whether it may have come before. Only its ends are hashed, which is enough
// for most names, and quick.
func (s *sieve) mayRepeat(name []byte) bool {
	var first, last uint64
	switch n := len(name); {
	case n >= 8:
		first, last = binary.LittleEndian.Uint64(name), binary.LittleEndian.Uint64(name[n-8:])
	case n >= 4:
		first, last = uint64(binary.LittleEndian.Uint32(name)), uint64(binary.LittleEndian.Uint32(name[n-4:]))
	case n > 0:
		first, last = uint64(name[0])<<8|uint64(name[n/2]), uint64(name[n-1])
	}
	high, low := bits.Mul64(first^0xa0761d6478bd642f, last+uint64(len(name))<<32^0xe7037ed1a0b428db)
	h := (high ^ low) * 0x9e3779b97f4a7c15
	word, marks := &s[h>>58], uint64(1)<<(h>>52&63)|1<<(h>>46&63)|1<<(h>>40&63)
	seen := *word&marks == marks
	*word |= marks
	return seen
}

// fresh notes names up to the first that may have come before, and returns how many precede that.
func (s *sieve) fresh(names [][]byte) int {
	for i, name := range names {
		if s.mayRepeat(name) {
			return i
		}
	}
	return len(names)
}
