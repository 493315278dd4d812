package rdb

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// windowBytes is how much of a stream is read at a time.
const windowBytes = 256 << 10

// input reads the format's numbers and strings. After the first error every method returns zeros, so callers check
// only where they loop, and at the end.
type input struct {
	// A window is never reused, so slices of it stay valid.
	window []byte
	at     int
	base   int64 // the offset of the window
	source io.Reader
	unread int64 // in source

	summing bool
	sum     uint64 // of all before the window

	// scratch holds the strings that are not stored as they are.
	scratch []byte
	// afford, if it is set, is told of work before it is done, and may refuse it.
	afford func(bytes int) error
	err    error
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.err, in.base, in.window, in.at, in.unread = err, in.offset(), nil, 0, 0
	}
}

// require fails unless a condition holds, and reports whether all is well.
func (in *input) require(holds bool, otherwise malformed) bool {
	if !holds {
		in.fail(otherwise)
	}
	return in.err == nil
}

func (in *input) spend(bytes int) bool {
	if in.afford != nil {
		if err := in.afford(bytes); err != nil {
			in.fail(err)
		}
	}
	return in.err == nil
}

func (in *input) offset() int64 { return in.base + int64(in.at) }
func (in *input) left() int64   { return int64(len(in.window)-in.at) + in.unread }

func (in *input) checksum() uint64 { return Checksum(in.sum, in.window[:in.at]) }

// take returns the next n bytes, or nil.
func (in *input) take(n int) []byte {
	if n > len(in.window)-in.at && !in.slide(n) {
		return nil
	}
	in.at += n
	return in.window[in.at-n : in.at]
}

// slide moves on to a window that has at least n bytes.
func (in *input) slide(n int) bool {
	if int64(n) > in.left() {
		in.fail(ErrTruncated)
		return false
	}
	if in.summing {
		in.sum = in.checksum()
	}
	next := make([]byte, min(int64(max(n, windowBytes)), in.left()))
	kept := copy(next, in.window[in.at:])
	got, err := io.ReadFull(in.source, next[kept:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// The source is shorter than it might have been.
		if next, in.unread, err = next[:kept+got], int64(got), nil; len(next) < n {
			err = ErrTruncated
		}
	}
	if err != nil {
		in.fail(err)
		return false
	}
	in.base, in.window, in.at = in.offset(), next, 0
	in.unread -= int64(len(next) - kept)
	return true
}

func (in *input) byte() byte {
	if in.at == len(in.window) && !in.slide(1) {
		return 0
	}
	in.at++
	return in.window[in.at-1]
}

// signed reads a little-endian integer of n bytes.
func (in *input) signed(n int) int64 { return littleEndian(in.take(n)) }

func littleEndian(b []byte) int64 {
	if len(b) == 8 {
		return int64(binary.LittleEndian.Uint64(b))
	}
	var n int64
	for i, c := range b {
		n |= int64(c) << (8 * i)
	}
	unused := 64 - 8*len(b)
	return n << unused >> unused
}

func (in *input) bigEndian(n int) (x uint64) {
	for _, c := range in.take(n) {
		x = x<<8 | uint64(c)
	}
	return x
}

func (in *input) double() float64 { return math.Float64frombits(uint64(in.signed(8))) }

// number reads an unsigned integer in the form of a length.
func (in *input) number() uint64 { return in.numberFrom(in.byte()) }

func (in *input) numberFrom(first byte) uint64 {
	switch {
	case first < length14:
		return uint64(first)
	case first < length32:
		return uint64(first-length14)<<8 | uint64(in.byte())
	case first == length32:
		return in.bigEndian(4)
	case first == length64:
		return in.bigEndian(8)
	}
	in.fail(malformed("length"))
	return 0
}

// count reads a number of things that follow, each of at least a byte.
func (in *input) count() int { return in.within(in.number()) }

func (in *input) within(n uint64) int {
	if n > uint64(min(in.left(), keyspace.MaxLength, math.MaxInt)) {
		in.fail(ErrTruncated)
		return 0
	}
	return int(n)
}

// text reads a string, which is valid until forget.
func (in *input) text() []byte {
	if rest := in.window[in.at:]; len(rest) > length14 && rest[0] < length14 {
		end := 1 + int(rest[0])
		in.at += end
		return rest[1:end]
	}
	switch first := in.byte(); {
	case first < length14:
		return in.take(int(first))
	case first == stringLZF:
		return in.compressed()
	case first >= stringInt8 && first < stringLZF:
		return in.spell(in.signed(1 << (first - stringInt8)))
	default:
		return in.take(in.within(in.numberFrom(first)))
	}
}

func (in *input) spell(n int64) []byte {
	start := len(in.scratch)
	in.scratch = number.AppendInt(in.scratch, n)
	return in.scratch[start:]
}

func (in *input) compressed() []byte {
	const errLZF malformed = "compressed string"
	stored, length := in.count(), in.number()
	src := in.take(stored)
	// A long result is measured before any memory is found for it.
	if !in.require(length <= windowBytes || length <= keyspace.MaxLength && length == uint64(lzfLength(src)), errLZF) || !in.spend(int(length)) {
		return nil
	}
	var dst []byte
	if start := len(in.scratch); length > windowBytes {
		dst = make([]byte, length)
	} else {
		in.scratch = slices.Grow(in.scratch, int(length))[:start+int(length)]
		dst = in.scratch[start:]
	}
	if !in.require(expandLZF(dst, src), errLZF) {
		return nil
	}
	return dst
}

// forget lets the room of the strings that have been read be used again.
func (in *input) forget() { in.scratch = in.scratch[:0] }

// keep returns a copy of a string in buf, or in a new one if that is too small or much too large.
func keep(buf, text []byte) []byte {
	if cap(buf) < len(text) || cap(buf) > windowBytes || buf == nil {
		buf = make([]byte, len(text), len(text)+64)
	}
	piecewise.Copy(buf[:len(text)], text)
	return buf[:len(text)]
}
