package rdb

import "golang.org/x/sys/cpu"

const foldBytes = 16

// foldFactors move the two halves of a block past the next one. A carry-less product brings one factor x of its own.
var foldFactors = [2]uint64{powerOfX(8*foldBytes + 64 - 1), powerOfX(8*foldBytes - 1)}

// Checksum returns the CRC-64 of what sum covers followed by data. That of nothing is 0.
func Checksum(sum uint64, data []byte) uint64 {
	if n := len(data) &^ (foldBytes - 1); n > foldBytes && cpu.X86.HasPCLMULQDQ {
		var rest [foldBytes]byte
		foldCLMUL(sum, &data[0], n, &foldFactors, &rest)
		sum, data = checksumPortable(0, rest[:]), data[n:]
	}
	return checksumPortable(sum, data)
}

// foldCLMUL reduces n bytes, a positive multiple of foldBytes, to a block that has the same checksum.
//
//go:noescape
func foldCLMUL(sum uint64, data *byte, n int, factors *[2]uint64, rest *[foldBytes]byte)
