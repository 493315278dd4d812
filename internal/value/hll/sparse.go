package hll

import (
	"encoding/binary"
	"fmt"
)

// sparse is what follows the header in the sparse form.
type sparse []byte

const (
	valueTag     = 0x80
	longZerosTag = 0x40

	maxShortZeros = 64
	maxValueRun   = 4
	maxSparseRank = 32
)

// A run is some neighbouring registers with one value, and the number of bytes that spell it.
type run struct {
	rank         uint8
	length, size int
}

// A place is where a run starts, in bytes and in registers.
type place struct{ at, index int }

// runAt decodes a run. A long one that lacks its second byte reads as if that were zero, as in Redis.
func (s sparse) runAt(at int) run {
	first := s[at]
	switch {
	case first >= valueTag:
		return run{first>>2&31 + 1, int(first&3) + 1, 1}
	case first < longZerosTag:
		return run{0, int(first) + 1, 1}
	case at+1 == len(s):
		return run{0, int(first&63)<<8 + 1, 2}
	}
	return run{0, int(first&63)<<8 + int(s[at+1]) + 1, 2}
}

// appendRun spells a run, which may be empty.
func appendRun(dst []byte, rank uint8, length int) []byte {
	switch {
	case length == 0:
		return dst
	case rank > 0:
		return append(dst, valueTag|(rank-1)<<2|byte(length-1))
	case length <= maxShortZeros:
		return append(dst, byte(length-1))
	}
	return append(dst, longZerosTag|byte((length-1)>>8), byte(length-1))
}

// walk passes each run to visit, and checks that between them they have every register once.
func (s sparse) walk(visit func(index int, r run)) error {
	var p place
	for p.at < len(s) {
		r := s.runAt(p.at)
		if p.index+r.length > RegisterCount {
			return ErrDamaged
		}
		visit(p.index, r)
		p = place{p.at + r.size, p.index + r.length}
	}
	if p.index != RegisterCount {
		return ErrDamaged
	}
	return nil
}

func (s sparse) tally(h *histogram) error {
	return s.walk(func(_ int, r run) { h[r.rank] += r.length })
}

func (s sparse) mergeInto(into *Registers) error {
	return s.walk(func(index int, r run) {
		for i := index; r.rank > 0 && i < index+r.length; i++ {
			into[i] = max(into[i], r.rank)
		}
	})
}

// Describe lists the runs of a sparse sketch, in the notation of PFDEBUG DECODE.
func (s *Sketch) Describe() (text []byte) {
	for runs, at := s.sparse(), 0; at < len(runs); {
		if at > 0 {
			text = append(text, ' ')
		}
		r := runs.runAt(at)
		switch at += r.size; {
		case r.rank > 0:
			text = fmt.Appendf(text, "v:%d,%d", r.rank, r.length)
		case r.size == 1:
			text = fmt.Appendf(text, "z:%d", r.length)
		default:
			text = fmt.Appendf(text, "Z:%d", r.length)
		}
	}
	return text
}

// approach skips runs that end before a register, by adding up the lengths in eight bytes at once. It stops a few
// runs short, at one that no edit of this register or a later one can touch.
func (s sparse) approach(from place, index int) place {
	const ones = 0x0101010101010101
	// Each mask has the lowest bit of some bytes. tail has the first, if that ends a run of the last word.
	var tail uint64
	for next := from; next.at+9 <= len(s); next.at += 8 {
		bytes := s[next.at : next.at+9]
		word := binary.LittleEndian.Uint64(bytes)
		top := word >> 7 & ones
		tagged := word >> 6 & ones &^ top &^ tail
		if tagged&(tagged<<8)&(tagged<<16) != 0 {
			break // two long runs of zeros in a row, which edits never leave
		}
		long := tagged &^ (tagged << 8) // a second byte can look like a first
		starts := ones &^ (long<<8 | tail)
		lows := word&((starts&^long&^top)*63|(starts&top)*3) + starts
		length := sumOfBytes(lows) + sumOfBytes(binary.LittleEndian.Uint64(bytes[1:])&(long*255)) + int(word&(long*63)*ones>>56)<<8
		if next.index+length > index {
			break
		}
		from = place{next.at + int(tail), next.index}
		next.index, tail = next.index+length, long>>56
	}
	return from
}

func sumOfBytes(word uint64) int {
	const even = 0x00ff00ff00ff00ff
	return int((word&even + word>>8&even) * 0x0001000100010001 >> 48)
}
