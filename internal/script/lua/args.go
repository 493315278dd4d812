package lua

import "slices"

const (
	// maxResults bounds the values on a Go function's stack.
	maxResults = 8000
	// scannedPerStep prices a string argument, which any Func may search once without paying more.
	scannedPerStep = 4096
)

// Top returns how many values are on the running Func's stack: its arguments,
// and then what it has pushed.
func (s *State) Top() int { return s.l.GetTop() }

// Arg returns argument i, counted from 1, or Nil if there are fewer.
func (s *State) Arg(i int) Value { return s.l.Get(i) }

// Push adds a result.
func (s *State) Push(v Value) { s.l.Push(v) }

// Pop removes the last n values from the running Func's stack.
func (s *State) Pop(n int) { s.l.Pop(n) }

// Return pushes v and returns 1.
func (s *State) Return(v Value) int {
	s.l.Push(v)
	return 1
}

// HasRoom reports whether n more values may be pushed.
func (s *State) HasRoom(n int) bool { return n <= maxResults && s.Top()+n <= maxResults }

// CheckAny returns argument i, which may be nil but must be there.
func (s *State) CheckAny(i int) Value {
	if i > s.Top() {
		s.ArgError(i, "value expected")
	}
	return s.Arg(i)
}

// CheckNumber returns argument i as a number.
func (s *State) CheckNumber(i int) float64 {
	v := s.Arg(i)
	if n, ok := v.(Number); ok {
		return float64(n)
	}
	f, ok := s.ToNumber(v)
	if !ok {
		s.TypeError(i, "number")
	}
	return f
}

// ToNumber returns the value of a number, or of a string that spells one.
func (s *State) ToNumber(v Value) (float64, bool) {
	switch v := v.(type) {
	case Number:
		return float64(v), true
	case String:
		s.Spend(len(v) / 4)
		return ParseNumber(string(v))
	}
	return 0, false
}

// CheckInteger returns argument i as C's long.
func (s *State) CheckInteger(i int) int64 { return ToInteger(s.CheckNumber(i)) }

// CheckInt returns argument i as C's int, which keeps the low 32 bits.
func (s *State) CheckInt(i int) int { return int(int32(s.CheckInteger(i))) }

// OptInteger is CheckInteger, with a default for nil or no argument.
func (s *State) OptInteger(i int, otherwise int64) int64 {
	if s.Arg(i) == Nil {
		return otherwise
	}
	return s.CheckInteger(i)
}

// OptInt is CheckInt, with a default for nil or no argument.
func (s *State) OptInt(i, otherwise int) int { return int(int32(s.OptInteger(i, int64(otherwise)))) }

// CheckString returns argument i, a string or a number, as text.
func (s *State) CheckString(i int) string {
	text, ok := ToString(s.Arg(i))
	if !ok {
		s.TypeError(i, "string")
	}
	s.Spend(len(text) / scannedPerStep)
	return text
}

// OptString is CheckString, with a default for nil or no argument.
func (s *State) OptString(i int, otherwise string) string {
	if s.Arg(i) == Nil {
		return otherwise
	}
	return s.CheckString(i)
}

// CheckOption returns the index of argument i among options. If otherwise is
// not empty, it stands for a missing argument.
func (s *State) CheckOption(i int, otherwise string, options ...string) int {
	name := otherwise
	if otherwise == "" || s.Arg(i) != Nil {
		name = beforeNUL(s.CheckString(i))
	}
	index := slices.Index(options, name)
	if index < 0 {
		s.ArgError(i, "invalid option '"+name+"'")
	}
	return index
}

// CheckTable returns argument i, which must be a table.
func (s *State) CheckTable(i int) *Table {
	t, ok := s.Arg(i).(*Table)
	if !ok {
		s.TypeError(i, "table")
	}
	return t
}

// CheckFunction returns argument i, which must be a function.
func (s *State) CheckFunction(i int) *Function {
	f, ok := s.Arg(i).(*Function)
	if !ok {
		s.TypeError(i, "function")
	}
	return f
}

// TypeError raises the error for an argument that is not of the wanted type.
func (s *State) TypeError(i int, wanted string) {
	got := "no value"
	if i <= s.Top() {
		got = TypeName(s.Arg(i))
	}
	s.ArgError(i, wanted+" expected, got "+got)
}

// ArgError raises the error for a bad argument. It names the function as its caller did.
func (s *State) ArgError(i int, problem string) {
	var callee variable
	if at := s.siteAt(1); at.site != nil && at.isCall {
		callee = at.operand(0)
	}
	if callee.kind == method {
		if i--; i == 0 {
			s.Errorf("calling '%s' on bad self (%s)", callee.name, problem)
		}
	}
	if callee.kind == unnamed {
		callee.name = "?"
	}
	s.Errorf("bad argument #%d to '%s' (%s)", i, callee.name, problem)
}
