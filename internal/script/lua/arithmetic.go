package lua

import (
	"math"

	"github.com/sorreldb/sorrel/internal/script/libm"
)

func calculate(symbol byte, a, b float64) float64 {
	switch symbol {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '/':
		return a / b
	case '%':
		return a - float64(math.Floor(a/b)*b) // the conversion forbids a fused operation
	}
	return libm.Pow(a, b)
}

func arithmeticOperator(symbol byte, event string) Func {
	ofNumbers := arithmeticShortcut(symbol)
	return func(s *State) int {
		if result := s.Apply(ofNumbers); result != nil {
			return s.Return(result)
		}
		_, leftOK := s.ToNumber(s.Arg(1))
		return s.Return(s.binaryMetamethod(event, "perform arithmetic on", 1, leftOK))
	}
}

func negate(s *State) int {
	if f, ok := s.ToNumber(s.Arg(1)); ok {
		return s.Return(Number(-f))
	}
	s.Push(s.Arg(1))
	return s.Return(s.binaryMetamethod("__unm", "perform arithmetic on", 1, false))
}

// compareByMetamethod applies a metamethod, if both values have the same one.
func (s *State) compareByMetamethod(event string, a, b Value) (result, ok bool) {
	handler := s.metamethod(a, event)
	if handler == Nil || handler != s.metamethod(b, event) {
		return false, false
	}
	return IsTrue(s.Call(handler, a, b)), true
}

func (s *State) equalByMetamethod(a, b Value) bool {
	result, _ := s.compareByMetamethod("__eq", a, b)
	return result
}

func (s *State) less(a, b Value) bool {
	switch a := a.(type) {
	case Number:
		if b, ok := b.(Number); ok {
			return a < b
		}
	case String:
		if b, ok := b.(String); ok {
			s.Spend(min(len(a), len(b)) / 64)
			return a < b
		}
	}
	result, ok := s.compareByMetamethod("__lt", a, b)
	if !ok {
		s.orderError(a, b)
	}
	return result
}

func (s *State) atMostByMetamethod(a, b Value) bool {
	if result, ok := s.compareByMetamethod("__le", a, b); ok {
		return result
	}
	return !s.less(b, a)
}

func (s *State) orderError(a, b Value) { s.fail(orderProblem(TypeName(a), TypeName(b))) }

// orderProblem tells types apart by their third letters, as Lua does, and so
// takes a string and a thread for the same.
func orderProblem(a, b string) string {
	if a[2] == b[2] {
		return "attempt to compare two " + a + " values"
	}
	return "attempt to compare " + a + " with " + b
}
