package rdb

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// spillBytes is about how much an Encoder with a Spill holds.
	spillBytes = 256 << 10
	// Strings between these sizes are compressed. A longer one would have to be held twice.
	minCompressBytes = 21
	maxCompressBytes = 1 << 20
)

// Encoder appends records to a buffer. The same calls always give the same bytes.
type Encoder struct {
	Buf []byte
	// Spill, if it is set, takes the output a piece at a time, and must not keep it. What is left is in Buf.
	Spill    func([]byte)
	Compress bool

	version    Version
	view       view
	packer     packer
	compressor *compressor
	compressed []byte
}

// Version returns the oldest version that has all that has been written.
func (e *Encoder) Version() Version { return max(e.version, BaseVersion) }

// Aux writes a fact about the file.
func (e *Encoder) Aux(name, text string) {
	e.Buf = append(e.Buf, opAux)
	e.text([]byte(name))
	e.text([]byte(text))
}

// AppendAuxHead appends all of a fact about the file but its text, which must follow as it is.
func AppendAuxHead(dst []byte, name string, textBytes int) []byte {
	dst = append(appendNumber(append(dst, opAux), uint64(len(name))), name...)
	return appendNumber(dst, uint64(textBytes))
}

// Library writes the source of a library of functions.
func (e *Encoder) Library(source string) {
	e.Buf = append(e.Buf, opLibrary)
	e.text([]byte(source))
}

// Select says which database the keys that follow are in.
func (e *Encoder) Select(db int) { e.Buf = appendNumber(append(e.Buf, opSelect), uint64(db)) }

// Expiry gives the next key an expiry time, unless it is keyspace.NoExpiry.
func (e *Encoder) Expiry(at int64) {
	if at != keyspace.NoExpiry {
		e.Buf = append(e.Buf, opExpireMilli)
		e.fixed(at)
	}
}

// Idle says for how long the next key has not been used.
func (e *Encoder) Idle(seconds int) { e.Buf = appendNumber(append(e.Buf, opIdle), uint64(seconds)) }

// Key writes a key and its value, which env is for reading.
func (e *Encoder) Key(key []byte, env *value.Env, v Value) { e.value(env, v, heading{key, true}) }

// heading is what comes between a value's type and the value: its key, except in a payload.
type heading struct {
	key   []byte
	keyed bool
}

func (e *Encoder) begin(typ byte, h heading) {
	if e.Buf = append(e.Buf, typ); h.keyed {
		e.text(h.key)
	}
}

func (e *Encoder) fixed(n int64) { e.Buf = binary.LittleEndian.AppendUint64(e.Buf, uint64(n)) }
func (e *Encoder) count(n int)   { e.number(uint64(n)) }

func (e *Encoder) number(n uint64) { e.Buf = appendNumber(e.Buf, n) }

func appendNumber(dst []byte, n uint64) []byte {
	switch {
	case n < 1<<6:
		return append(dst, byte(n))
	case n < 1<<14:
		return append(dst, length14|byte(n>>8), byte(n))
	case n <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(dst, length32), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(dst, length64), n)
}

func (e *Encoder) text(s []byte) {
	const longestInt32 = len("-2147483648")
	switch {
	case len(s) > 0 && len(s) <= longestInt32 && s[0] <= '9' && e.integer(s):
	case e.Compress && len(s) >= minCompressBytes && len(s) <= maxCompressBytes && e.compress(s):
	default:
		e.count(len(s))
		e.raw(s)
	}
}

// integer writes a string as an integer of up to 32 bits, if it is one.
func (e *Encoder) integer(s []byte) bool {
	switch n, ok := number.ParseInt(s); {
	case !ok || n != int64(int32(n)):
		return false
	case n == int64(int8(n)):
		e.Buf = append(e.Buf, stringInt8, byte(n))
	case n == int64(int16(n)):
		e.Buf = append(e.Buf, stringInt8+1, byte(n), byte(n>>8))
	default:
		e.Buf = binary.LittleEndian.AppendUint32(append(e.Buf, stringInt8+2), uint32(n))
	}
	e.spillIfFull()
	return true
}

// compress writes a string as LZF, if that saves enough to pay for reading it.
func (e *Encoder) compress(s []byte) bool {
	if e.compressor == nil {
		e.compressor = new(compressor)
	}
	if e.compressed = e.compressor.compress(e.compressed[:0], s); len(e.compressed) > len(s)-len(s)/8-4 {
		return false
	}
	e.Buf = append(e.Buf, stringLZF)
	e.count(len(e.compressed))
	e.count(len(s))
	e.raw(e.compressed)
	return true
}

func (e *Encoder) raw(s []byte) {
	if len(s) < spillBytes || e.Spill == nil {
		e.Buf = append(e.Buf, s...)
		e.spillIfFull()
		return
	}
	e.spill()
	for piece := range slices.Chunk(s, spillBytes) {
		e.Spill(piece)
	}
}

func (e *Encoder) spillIfFull() {
	if len(e.Buf) >= spillBytes && e.Spill != nil {
		e.spill()
	}
}

func (e *Encoder) spill() {
	e.Spill(e.Buf)
	e.Buf = e.Buf[:0]
}
