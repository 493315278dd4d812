package rdb

import (
	"hash/crc64"
	"sync"
)

// jones is the polynomial of Redis's CRC-64, with x^0 in the top bit.
const jones = 0x95ac9329ac4bc9b5

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(jones) })

// Checksum returns the CRC-64 of what sum covers followed by data. That of nothing is 0.
func Checksum(sum uint64, data []byte) uint64 { return ^crc64.Update(^sum, jonesTable(), data) }

// JoinChecksums returns the Checksum of two runs of bytes, from that of each and the length of the second.
func JoinChecksums(first, second uint64, secondBytes int64) uint64 {
	// Each byte that follows multiplies the first sum by x^8.
	for power := uint64(1) << (63 - 8); secondBytes > 0; secondBytes >>= 1 {
		if secondBytes&1 != 0 {
			first = multiply(first, power)
		}
		power = multiply(power, power)
	}
	return first ^ second
}

// multiply multiplies two polynomials, modulo jones.
func multiply(a, b uint64) (product uint64) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 63)
		b = b>>1 ^ jones&-(b&1)
	}
	return product
}
