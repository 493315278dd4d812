package rdb

import (
	"hash/crc64"
	"sync"
)

// jones is the polynomial of Redis's CRC-64, with x^0 in the top bit.
const jones = 0x95ac9329ac4bc9b5

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(jones) })

func checksumPortable(sum uint64, data []byte) uint64 { return ^crc64.Update(^sum, jonesTable(), data) }

// JoinChecksums returns the Checksum of two runs of bytes, from that of each and the length of the second.
func JoinChecksums(first, second uint64, secondBytes int64) uint64 {
	return multiply(first, powerOfX(8*secondBytes)) ^ second
}

// powerOfX returns x to the n, modulo jones.
func powerOfX(n int64) uint64 {
	result := uint64(1) << 63
	for square := result >> 1; n > 0; n, square = n>>1, multiply(square, square) {
		if n&1 != 0 {
			result = multiply(result, square)
		}
	}
	return result
}

// multiply multiplies two polynomials, modulo jones.
func multiply(a, b uint64) (product uint64) {
	for ; a != 0; a <<= 1 {
		product ^= b & -(a >> 63)
		b = b>>1 ^ jones&-(b&1)
	}
	return product
}
