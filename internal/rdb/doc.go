// Package rdb is the codec of Redis's snapshots and DUMP payloads.
//
//	file     "REDIS" and four digits, or "VALKEY" and three; records; 0xff; a CRC-64 (from version 5)
//	record   an opcode and its operands; or a value's type, its key and the value
//	payload  a value's type and the value; the version (2 bytes); a CRC-64
//
// It reads versions 1 to 14 and Valkey's 80, in every encoding that they have had, straight into Sorrel's own
// values. Nothing that it reads is trusted: a length is checked against the input that is left before anything is
// allocated for it, and a value that no command could have made is refused.
//
// It writes each value in a type of the oldest version that can hold it, from 11 on, so that as many servers as
// possible can read the result. Large values are written a piece at a time.
//
// The package takes no locks and has no clock: what has expired is read and written like anything else.
package rdb
