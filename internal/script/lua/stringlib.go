package lua

import (
	"slices"
	"strings"
)

func (s *State) stringLibrary() *Table {
	library := s.NewLibrary([]Export{
		{"byte", byteCodes}, {"char", fromCodes}, {"dump", dump},
		{"find", func(s *State) int { return search(s, true) }}, {"format", format},
		{"gfind", matchEach}, {"gmatch", matchEach}, {"gsub", substitute},
		{"len", func(s *State) int { return s.Return(s.NewNumber(float64(len(s.CheckString(1))))) }},
		{"lower", rewriting(func(text []byte) { flipCase(text, 'A') })},
		{"match", func(s *State) int { return search(s, false) }}, {"rep", repeat},
		{"reverse", rewriting(slices.Reverse[[]byte])}, {"sub", slice},
		{"upper", rewriting(func(text []byte) { flipCase(text, 'a') })},
	})
	library.SetField("gfind", library.Field("gmatch"))
	return library
}

// offset turns a position that may count from the end into one from 0 to one past the end.
func offset(position int64, text string) int {
	if position < 0 {
		position += int64(len(text)) + 1
	}
	return int(min(max(position, 0), int64(len(text))+1))
}

// between returns the bytes from first to last, counted from 1.
func between(text string, first, last int) string {
	first, last = max(first, 1), min(last, len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func slice(s *State) int {
	text := s.CheckString(1)
	return s.Return(s.CopyString(between(text, offset(s.CheckInteger(2), text), offset(s.OptInteger(3, -1), text))))
}

func byteCodes(s *State) int {
	text := s.CheckString(1)
	first := offset(s.OptInteger(2, 1), text)
	part := between(text, first, offset(s.OptInteger(3, int64(first)), text))
	if !s.HasRoom(len(part)) {
		s.Errorf("stack overflow (string slice too long)")
	}
	s.Spend(len(part))
	for i := range len(part) {
		s.Push(s.small[part[i]])
	}
	return len(part)
}

func fromCodes(s *State) int {
	out := s.newBuffer(s.Top())
	for i := 1; i <= s.Top(); i++ {
		code := s.CheckInt(i)
		if code < 0 || code > 255 {
			s.ArgError(i, "invalid value")
		}
		out.addByte(byte(code))
	}
	return s.Return(out.finish())
}

// dump refuses every function: there is no bytecode that anything could load.
func dump(s *State) int {
	s.CheckFunction(1)
	s.Errorf("unable to dump given function")
	return 0
}

func rewriting(rewrite func([]byte)) Func {
	return func(s *State) int {
		source := s.CheckString(1)
		s.Charge(len(source))
		text := []byte(source)
		rewrite(text)
		return s.Return(s.NewString(text))
	}
}

// flipCase changes the case of the 26 letters that start with a.
func flipCase(text []byte, a byte) {
	for i, c := range text {
		if c-a < 26 {
			text[i] ^= 0x20
		}
	}
}

func repeat(s *State) int {
	text, count := s.CheckString(1), max(s.CheckInt(2), 0)
	s.Charge(stringBytes + len(text)*count)
	return s.Return(String(strings.Repeat(text, count)))
}
