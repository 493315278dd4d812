package cjson

import (
	"fmt"
	"math"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// maxDepth bounds nesting whatever a script sets.
const maxDepth = 3998

// arrayMark is the field of a metatable that makes its table an array, even when it is empty.
const arrayMark = "__is_cjson_array"

// A choice is the value of a setting that is on or off, or for one of them, null.
type choice int

const (
	off choice = iota
	on
	asNull
)

type settings struct {
	sparseConvert           choice
	sparseRatio, sparseSafe int
	encodeDepth             int
	decodeDepth             int
	precision               int
	keepBuffer              choice // is only reported
	encodeInvalid           choice
	decodeInvalid           choice
	markArrays              choice
}

// Library is one table of functions, and their settings.
type Library struct {
	Table *lua.Table
	null  *lua.Userdata
	settings
	scratch []byte
}

// Open returns the library.
func Open(s *lua.State) *Library { return open(s, &lua.Userdata{}) }

// Reset restores the default settings, so that one script's choices do not reach the next.
func (l *Library) Reset() {
	l.settings = settings{sparseRatio: 2, sparseSafe: 10, encodeDepth: 1000, decodeDepth: 1000, precision: 14, keepBuffer: on, decodeInvalid: on}
}

func open(s *lua.State, null *lua.Userdata) *Library {
	l := &Library{null: null}
	l.Reset()
	l.Table = s.NewLibrary([]lua.Export{
		{Name: "encode", Func: l.encode},
		{Name: "decode", Func: l.decode},
		{Name: "encode_sparse_array", Func: l.sparseArray},
		{Name: "encode_max_depth", Func: integerSetting(&l.encodeDepth, math.MaxInt32)},
		{Name: "decode_max_depth", Func: integerSetting(&l.decodeDepth, math.MaxInt32)},
		{Name: "encode_number_precision", Func: integerSetting(&l.precision, 14)},
		{Name: "encode_keep_buffer", Func: choiceSetting(&l.keepBuffer, on)},
		{Name: "encode_invalid_numbers", Func: choiceSetting(&l.encodeInvalid, asNull)},
		{Name: "decode_invalid_numbers", Func: choiceSetting(&l.decodeInvalid, on)},
		{Name: "decode_array_with_array_mt", Func: choiceSetting(&l.markArrays, on)},
		{Name: "new", Func: func(s *lua.State) int { return s.Return(open(s, null).Table) }},
	})
	l.Table.SetField("null", null)
	l.Table.SetField("_NAME", lua.String("cjson"))
	l.Table.SetField("_VERSION", lua.String("2.1.0"))
	return l
}

// keep saves a buffer for the next call, if it is small: a script can make any number of libraries.
func (l *Library) keep(buf []byte) {
	const maxScratchBytes = 1024
	if cap(buf) <= maxScratchBytes {
		l.scratch = buf[:0]
	}
}

func (l *Library) sparseArray(s *lua.State) int {
	atMost(s, 3)
	convert := choose(s, &l.sparseConvert, on)
	ratio, safe := adjust(s, 2, &l.sparseRatio, 0, math.MaxInt32), adjust(s, 3, &l.sparseSafe, 0, math.MaxInt32)
	s.Push(convert)
	s.Push(ratio)
	s.Push(safe)
	return 3
}

func integerSetting(setting *int, highest int) lua.Func {
	return func(s *lua.State) int {
		atMost(s, 1)
		return s.Return(adjust(s, 1, setting, 1, highest))
	}
}

func choiceSetting(setting *choice, last choice) lua.Func {
	return func(s *lua.State) int {
		atMost(s, 1)
		return s.Return(choose(s, setting, last))
	}
}

func atMost(s *lua.State, args int) {
	if s.Top() > args {
		s.ArgError(args+1, "found too many arguments")
	}
}

func exactlyOne(s *lua.State) {
	if s.Top() != 1 {
		s.ArgError(1, "expected 1 argument")
	}
}

// adjust sets an integer from argument i, unless that is nil, and returns it.
func adjust(s *lua.State, i int, setting *int, lowest, highest int) lua.Value {
	n := s.OptInt(i, *setting)
	if n < lowest || n > highest {
		s.ArgError(1, fmt.Sprintf("expected integer between %d and %d", lowest, highest))
	}
	*setting = n
	return lua.Number(n)
}

// choose is adjust for a choice in the first argument.
func choose(s *lua.State, setting *choice, last choice) lua.Value {
	switch s.Arg(1) {
	case lua.Nil:
	case lua.True:
		*setting = on
	case lua.False:
		*setting = off
	default:
		*setting = choice(s.CheckOption(1, "", []string{"off", "on", "null"}[:last+1]...))
	}
	if *setting == asNull {
		return lua.String("null")
	}
	return lua.Bool(*setting == on)
}
