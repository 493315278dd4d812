package rdb

import (
	"errors"
	"fmt"
)

var (
	// ErrChecksum means that some bytes are not those that were written.
	ErrChecksum = errors.New("the checksum is wrong")
	// ErrTruncated means that the input ends too soon, or that a length is wrong.
	ErrTruncated = errors.New("the data ends too soon")
	// ErrImporting means that Valkey made the file while slots were on their way to it.
	ErrImporting = errors.New("it was saved while slots were being imported")

	errNotRDB = errors.New("it is not an RDB file")
)

// malformed is the error of input that breaks the format. It names the part that does.
type malformed string

func (m malformed) Error() string { return "malformed " + string(m) }

const errRepeated malformed = "collection: an element is repeated"

// Error says where the input went wrong.
type Error struct {
	// Offset is that of the record.
	Offset int64
	// Key is nil if the record has none, or it could not be read.
	Key []byte
	Err error
}

func (e *Error) Error() string {
	const shown = 200
	if e.Key == nil {
		return fmt.Sprintf("at offset %d: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("at offset %d, key %.*q: %v", e.Offset, shown, e.Key, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Unsupported is the error of a value that is sound, but of a type that Sorrel lacks. It describes the value.
// A Reader can go on after one.
type Unsupported string

func (u Unsupported) Error() string { return "Sorrel cannot hold " + string(u) }
