//go:build !amd64

package rdb

// Checksum returns the CRC-64 of what sum covers followed by data. That of nothing is 0.
func Checksum(sum uint64, data []byte) uint64 { return checksumPortable(sum, data) }
