// Package hll is the HyperLogLog: 16,384 registers that estimate how many distinct elements have been added, with
// a standard error of 0.81%.
//
// A sketch is a string that clients can GET and SET, so it has Redis's layout to the byte, and any byte may be
// damaged. After a header of 16 bytes
//
//	"HYLL"   the form   3 unused   the last count, little-endian, with its top bit set if it is stale
//
// the dense form has six bits a register, lowest first. The sparse form has runs of equal registers:
//
//	00nnnnnn            n+1 zeros
//	01nnnnnn nnnnnnnn   n+1 zeros
//	1vvvvvnn            n+1 registers that hold v+1
//
// One set of registers has many sparse spellings. Edits here choose the one that Redis does.
//
// Unions and counts go through Registers, which has a byte for each, so that vector kernels can work on them.
// The kernels are for amd64 with AVX2 or AVX-512, and each has a portable twin.
package hll
