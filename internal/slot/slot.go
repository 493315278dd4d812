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
	if canMultiply && len(key) >= minMultiplied && key[0] != '{' {
		if crc, braces := multiply(&key[0], len(key)); braces == 0 {
			return Slot(crc % Count)
		}
	}
	if open := bytes.IndexByte(key, '{'); open >= 0 {
		if length := bytes.IndexByte(key[open+1:], '}'); length > 0 {
			key = key[open+1:][:length]
		}
	}
	if canMultiply && len(key) >= minMultiplied {
		crc, _ := multiply(&key[0], len(key))
		return Slot(crc % Count)
	}
	return Slot(checksum(key) % Count)
}

// minMultiplied is the least that multiply can read.
const minMultiplied = 8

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

// checksum is CRC-16/XMODEM, eight bytes at a step.
func checksum(p []byte) (crc uint16) {
	t := &remainders
	for ; len(p) >= 8; p = p[8:] {
		w := binary.BigEndian.Uint64(p) ^ uint64(crc)<<48
		crc = t[7][w>>56] ^ t[6][byte(w>>48)] ^ t[5][byte(w>>40)] ^ t[4][byte(w>>32)] ^
			t[3][byte(w>>24)] ^ t[2][byte(w>>16)] ^ t[1][byte(w>>8)] ^ t[0][byte(w)]
	}
	for _, b := range p {
		crc = crc<<8 ^ t[0][byte(crc>>8)^b]
	}
	return crc
}
