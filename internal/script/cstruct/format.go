package cstruct

import (
	"math"
	"strings"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

const (
	maxIntegerBytes = 32
	widestAlignment = 8
)

// A format reads the options of a format string, one at a time.
type format struct {
	s         *lua.State
	rest      string
	bigEndian bool
	alignment uint64

	option byte
	size   uint64 // 0 if the option has none, or the data decides it
}

func newFormat(s *lua.State) format {
	text, _, _ := strings.Cut(s.CheckString(1), "\x00")
	s.Spend(len(text))
	return format{s: s, rest: text, alignment: 1}
}

func (f *format) next() bool {
	if f.rest == "" {
		return false
	}
	switch f.option, f.rest = f.rest[0], f.rest[1:]; f.option {
	case 'b', 'B', 'x':
		f.size = 1
	case 'h', 'H':
		f.size = 2
	case 'f':
		f.size = 4
	case 'l', 'L', 'T', 'd':
		f.size = 8
	case 'c':
		f.size = f.number(1)
	case 'i', 'I':
		if f.size = f.number(4); f.size > maxIntegerBytes {
			f.s.Errorf("integral size %d is larger than limit of %d", f.size, maxIntegerBytes)
		}
	default:
		f.size = 0
	}
	return true
}

func (f *format) number(otherwise uint64) uint64 {
	n, digits := uint64(0), 0
	for ; digits < len(f.rest) && f.rest[digits]-'0' < 10; digits++ {
		if n = 10*n + uint64(f.rest[digits]-'0'); n > math.MaxInt32 {
			f.s.Errorf("integral size overflow")
		}
	}
	if f.rest = f.rest[digits:]; digits == 0 {
		return otherwise
	}
	return n
}

// padding returns the bytes that go before the present option, at an offset.
func (f *format) padding(offset uint64) uint64 {
	if f.size == 0 || f.option == 'c' {
		return 0
	}
	unit := min(f.size, f.alignment)
	return (unit - offset&(unit-1)) & (unit - 1)
}

// control obeys an option that stands for no data.
func (f *format) control() {
	switch f.option {
	case ' ':
	case '<', '>':
		f.bigEndian = f.option == '>'
	case '!':
		if f.alignment = f.number(widestAlignment); f.alignment == 0 || f.alignment&(f.alignment-1) != 0 {
			f.s.Errorf("alignment %d is not a power of 2", f.alignment)
		}
	default:
		f.s.ArgError(1, "invalid format option '"+string([]byte{f.option})+"'")
	}
}

// significance returns the place value, in bits, of the present option's byte i.
func (f *format) significance(i uint64) uint64 {
	if f.bigEndian {
		return 8 * (f.size - 1 - i)
	}
	return 8 * i
}
