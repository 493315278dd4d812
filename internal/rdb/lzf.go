package rdb

import (
	"encoding/binary"
	"math/bits"
)

// LZF is a sequence of runs. The top three bits of a run's first byte tell them apart:
//
//	000nnnnn                    n+1 bytes follow, to be copied
//	LLLddddd dddddddd           repeat L+2 bytes, from d+1 back
//	111ddddd LLLLLLLL dddddddd  repeat L+9 bytes, from d+1 back
const (
	maxLiteralRun = 32
	maxRepeat     = 255 + 9
	maxDistance   = 1 << 13
	minRepeat     = 4 // three would save too little to be worth the time
	lzfTableBits  = 12
)

// lzfRun reads the head of the run at an offset. distance is 0 for bytes that follow. next is past the end of
// src if the run is cut short.
func lzfRun(src []byte, at int) (length, distance, next int) {
	first := int(src[at])
	if first < maxLiteralRun {
		return first + 1, 0, at + first + 2
	}
	length, next = first>>5+2, at+2
	if first>>5 == 7 {
		next++
	}
	if next > len(src) {
		return 0, 0, next
	}
	if first>>5 == 7 {
		length += int(src[at+1])
	}
	return length, first&31<<8 + int(src[next-1]) + 1, next
}

// lzfLength returns the size that src would expand to, if it is sound.
func lzfLength(src []byte) (total int) {
	for at := 0; at < len(src); {
		var length int
		length, _, at = lzfRun(src, at)
		total += length
	}
	return total
}

// expandLZF reports whether src was sound, and filled dst exactly.
func expandLZF(dst, src []byte) bool {
	to := 0
	for at := 0; at < len(src); {
		length, distance, next := lzfRun(src, at)
		end := to + length
		switch {
		case next > len(src) || end > len(dst) || distance > to:
			return false
		case distance == 0:
			copy(dst[to:end], src[at+1:])
		default:
			for from := to - distance; to < end; { // a repeat may overlap itself
				to += copy(dst[to:end], dst[from:to])
			}
		}
		at, to = next, end
	}
	return to == len(dst)
}

// compressor remembers where each hash of four bytes was last seen.
type compressor [1 << lzfTableBits]uint32

// compress appends src as LZF. The result depends on src alone.
func (c *compressor) compress(dst, src []byte) []byte {
	tableBits := min(bits.Len(uint(len(src))), lzfTableBits)
	seen := c[:1<<tableBits]
	clear(seen)
	pending := 0
	for at := 1; at+minRepeat <= len(src); {
		word := binary.LittleEndian.Uint32(src[at:])
		slot := &seen[word*0x9e3779b1>>(32-tableBits)]
		from := int(*slot)
		if *slot = uint32(at); at-from > maxDistance || binary.LittleEndian.Uint32(src[from:]) != word {
			at += 1 + (at-pending)>>5 // hurry over what does not compress
			continue
		}
		length := minRepeat
		for most := min(maxRepeat, len(src)-at); length < most && src[from+length] == src[at+length]; {
			length++
		}
		dst = appendRepeat(appendLiterals(dst, src[pending:at]), length, at-from)
		at += length
		pending = at
	}
	return appendLiterals(dst, src[pending:])
}

func appendLiterals(dst, src []byte) []byte {
	for len(src) > 0 {
		n := min(len(src), maxLiteralRun)
		dst, src = append(append(dst, byte(n-1)), src[:n]...), src[n:]
	}
	return dst
}

func appendRepeat(dst []byte, length, distance int) []byte {
	high, low := byte((distance-1)>>8), byte(distance-1)
	if length < 9 {
		return append(dst, byte(length-2)<<5|high, low)
	}
	return append(dst, 7<<5|high, byte(length-9), low)
}
