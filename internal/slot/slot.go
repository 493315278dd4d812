package slot

import (
	"bytes"
	"encoding/binary"
)

// Count is the number of slots, and Bits the width of a slot's number.
const (
	Bits  = 14
	Count = 1 << Bits
)

// Slot is below Count.
type Slot uint16

// Of returns a key's slot. If the first { is followed by something and then a }, only that hash tag counts.
func Of(key []byte) Slot {
	crc, braced := checksum(key, true)
	if braced {
		crc, _ = checksum(hashed(key), false)
	}
	return Slot(crc % Count)
}

// hashed returns the hash tag of a key that has a {, or else the whole key.
func hashed(key []byte) []byte {
	rest := key[bytes.IndexByte(key, '{')+1:]
	if length := bytes.IndexByte(rest, '}'); length > 0 {
		return rest[:length]
	}
	return key
}

// remainders[n][b] is the CRC of byte b followed by n zeros.
var remainders = func() (t [8][256]uint16) {
	const polynomial = 0x1021
	for b := range 256 {
		crc := uint16(b) << 8
		for n := range t {
			for range 8 {
				crc = crc<<1 ^ crc>>15*polynomial
			}
			t[n][b] = crc
		}
	}
	return t
}()

// checksum is CRC-16/XMODEM, eight bytes at a step. It looks for a { as it goes, and gives up at one if untilBrace is set.
// Zeros in front do not change that CRC, so the odd bytes come first, as one more step.
func checksum(p []byte, untilBrace bool) (crc uint16, braced bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	var w uint64
	if len(p) >= 8 {
		odd := (len(p)-1)%8 + 1
		w, p = binary.BigEndian.Uint64(p)>>(uint(8-odd)*8%64), p[odd:]
	} else {
		for _, b := range p {
			w = w<<8 | uint64(b)
		}
		p = nil
	}
	for t := &remainders; ; w, p = binary.BigEndian.Uint64(p), p[8:] {
		if x := w ^ '{'*ones; (x-ones)&^x&tops != 0 && untilBrace {
			return 0, true
		}
		high, low := uint32(w>>32)^uint32(crc)<<16, uint32(w)
		crc = t[0][byte(low)] ^ t[1][byte(low>>8)] ^ t[2][byte(low>>16)] ^ t[3][low>>24] ^
			t[4][byte(high)] ^ t[5][byte(high>>8)] ^ t[6][byte(high>>16)] ^ t[7][high>>24]
		if len(p) < 8 {
			return crc, false
		}
	}
}
