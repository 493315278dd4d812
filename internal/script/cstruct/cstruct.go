package cstruct

import (
	"math"
	"strings"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// Open returns the library.
func Open(s *lua.State) *lua.Table {
	return s.NewLibrary([]lua.Export{{Name: "pack", Func: pack}, {Name: "unpack", Func: unpack}, {Name: "size", Func: size}})
}

func pack(s *lua.State) int {
	f, arg := newFormat(s), 2
	s.Push(lua.Nil) // Redis reports a missing argument as nil
	var buf []byte
	for f.next() {
		buf = append(s.Grow(buf, 2*maxIntegerBytes), make([]byte, f.padding(uint64(len(buf))))...)
		switch f.option {
		case 'b', 'B', 'h', 'H', 'l', 'L', 'T', 'i', 'I', 'f', 'd':
			bits := toBits(f.option, s.CheckNumber(arg))
			for i := range f.size {
				buf = append(buf, byte(bits>>f.significance(i)))
			}
			arg++
		case 'c', 's':
			text := s.CheckString(arg)
			if arg++; f.size > uint64(len(text)) {
				s.ArgError(arg, "string too short") // Redis blames the next argument
			} else if f.size > 0 {
				text = text[:f.size]
			}
			if buf = append(s.Grow(buf, len(text)+1), text...); f.option == 's' {
				buf = append(buf, 0)
			}
		case 'x':
			buf = append(buf, 0)
		default:
			f.control()
		}
	}
	return s.Return(s.NewString(buf))
}

func toBits(option byte, n float64) uint64 {
	switch option {
	case 'f':
		return uint64(math.Float32bits(float32(n)))
	case 'd':
		return math.Float64bits(n)
	}
	return lua.ToUnsigned(n)
}

func (f *format) decodeNumber(data string) float64 {
	var bits uint64
	for i := range f.size {
		bits |= uint64(data[i]) << f.significance(i)
	}
	switch f.option {
	case 'f':
		return float64(math.Float32frombits(uint32(bits)))
	case 'd':
		return math.Float64frombits(bits)
	case 'b', 'h', 'l', 'i':
		if sign := ^uint64(0) << ((8*f.size - 1) % 64); bits&sign != 0 {
			bits |= sign
		}
		return float64(int64(bits))
	}
	return float64(bits)
}

func unpack(s *lua.State) int {
	f := newFormat(s)
	data, at, args := s.CheckString(2), uint64(s.OptInteger(3, 1)), s.Top()
	if at == 0 {
		s.ArgError(3, "offset must be 1 or greater")
	}
	for at--; f.next(); at += f.size {
		at += f.padding(at)
		if f.checkLength(data, at); !s.HasRoom(2) {
			s.Errorf("stack overflow (too many results)")
		}
		switch f.option {
		case 'b', 'B', 'h', 'H', 'l', 'L', 'T', 'i', 'I', 'f', 'd':
			s.Push(s.NewNumber(f.decodeNumber(data[at:])))
		case 'c':
			if f.size == 0 {
				f.size = popSize(s, args)
				f.checkLength(data, at)
			}
			s.Push(s.CopyString(data[at : at+f.size]))
		case 's':
			text, _, ended := strings.Cut(data[at:], "\x00")
			if !ended {
				s.Errorf("unfinished string in data")
			}
			s.Push(s.CopyString(text))
			f.size = uint64(len(text)) + 1
		case 'x':
		default:
			f.control()
		}
	}
	s.Push(s.NewNumber(float64(int64(at + 1))))
	return s.Top() - args
}

func (f *format) checkLength(data string, at uint64) {
	if f.size > uint64(len(data)) || at > uint64(len(data))-f.size {
		f.s.ArgError(2, "data string too short")
	}
}

// popSize takes back the last result, as the length of a string.
func popSize(s *lua.State, args int) uint64 {
	n, ok := s.ToNumber(s.Arg(s.Top()))
	if !ok || s.Top() == args {
		s.Errorf("format 'c0' needs a previous size")
	}
	s.Pop(1)
	return lua.ToUnsigned(n)
}

func size(s *lua.State) int {
	var total uint64
	for f := newFormat(s); f.next(); total += f.padding(total) + f.size {
		switch c := f.option; {
		case c == 's':
			s.ArgError(1, "option 's' has no fixed size")
		case c == 'c' && f.size == 0:
			s.ArgError(1, "option 'c0' has no fixed size")
		case c-'0' >= 10 && (c|0x20)-'a' >= 26:
			f.control()
		}
	}
	return s.Return(s.NewNumber(float64(total)))
}
