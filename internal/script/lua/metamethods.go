package lua

import (
	"fmt"
	"math"

	vm "github.com/yuin/gopher-lua"

	"github.com/sorreldb/sorrel/internal/script/libm"
)

// maxIndexChain bounds a chain of __index or __newindex tables.
const maxIndexChain = 100

const readOnly = "Attempt to modify a readonly table"

// takeOverFallbacks gives every type a metatable that only the machine sees.
// Whenever an instruction meets operands that it cannot handle by itself, it
// then comes here, for Lua's coercions, metamethods and error messages.
func (s *State) takeOverFallbacks() {
	fallbacks := func() *vm.LTable {
		t := s.l.CreateTable(0, 0)
		for _, e := range []Export{
			{"__add", arithmeticOperator('+', "__add")}, {"__sub", arithmeticOperator('-', "__sub")},
			{"__unm", negate}, {"__call", callObject}, {"__index", findMethod},
			{"__eq", func(s *State) int { return s.Return(Bool(s.equalByMetamethod(s.Arg(1), s.Arg(2)))) }},
			{"__lt", func(s *State) int { return s.Return(Bool(s.less(s.Arg(1), s.Arg(2)))) }},
			{"__le", func(s *State) int { return s.Return(Bool(s.atMostByMetamethod(s.Arg(1), s.Arg(2)))) }},
		} {
			t.RawSetString(e.Name, s.newOperator(e.Func))
		}
		return t
	}
	shared := fallbacks()
	for _, sample := range []Value{Nil, True, Number(0), s.trampoline, s.globals, &Userdata{}, &coroutine{}} {
		s.l.SetMetatable(sample, shared)
	}
	methods, ofStrings := s.l.CreateTable(0, 0), fallbacks()
	for name, f := range s.stringMeta.Field("__index").(*Table).All {
		methods.RawSet(name, f)
	}
	ofStrings.RawSetString("__index", methods)
	s.l.SetMetatable(String(""), ofStrings)
}

func (s *State) metatable(v Value) *Table {
	switch v := v.(type) {
	case *Table:
		return v.meta
	case String:
		return s.stringMeta
	}
	return nil
}

// metamethod returns a field of v's metatable, or Nil.
func (s *State) metamethod(v Value, event string) Value {
	if meta := s.metatable(v); meta != nil {
		return meta.Field(event)
	}
	return Nil
}

// Index returns object[key] as a script would see it, through any __index. It is for a Func.
func (s *State) Index(object, key Value) Value { return s.index(object, key) }

func (s *State) index(object, key Value) Value { return s.indexOperand(object, key, 0) }

func (s *State) indexOperand(object, key Value, operand int) Value {
	for range maxIndexChain {
		t, isTable := object.(*Table)
		if isTable {
			if v := t.get(key); v != nil || t.meta == nil {
				return orNil(v)
			}
		}
		handler := s.metamethod(object, "__index")
		if handler == Nil {
			if !isTable {
				s.operandError("index", object, operand)
			}
			return Nil
		}
		if f, ok := handler.(*Function); ok {
			return s.Call(f, object, key)
		}
		object, operand = handler, -1
	}
	s.fail("loop in gettable")
	return Nil
}

func findMethod(s *State) int { return s.Return(s.indexOperand(s.Arg(1), s.Arg(2), 1)) }

func (s *State) assign(object, key, v Value) {
	operand := 0
	for range maxIndexChain {
		handler := Nil
		if t, ok := object.(*Table); ok {
			if t.frozen {
				s.fail(readOnly)
			}
			s.checkKey(key)
			slot := t.slot(key)
			if *slot == nil && t.meta != nil {
				handler = t.meta.Field("__newindex")
			}
			if handler == Nil {
				*slot = s.stored(v)
				return
			}
		} else {
			s.operandError("index", object, operand)
		}
		if f, ok := handler.(*Function); ok {
			s.Call(f, object, key, v)
			return
		}
		object, operand = handler, -1
	}
	s.fail("loop in settable")
}

func (s *State) checkKey(key Value) {
	if problem := keyProblem(key); problem != "" {
		s.fail(problem)
	}
}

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
	return func(s *State) int {
		a, leftOK := s.toNumber(s.Arg(1))
		b, rightOK := s.toNumber(s.Arg(2))
		if leftOK && rightOK {
			return s.Return(s.NewNumber(calculate(symbol, a, b)))
		}
		return s.Return(s.binaryMetamethod(event, "perform arithmetic on", 1, leftOK))
	}
}

func negate(s *State) int {
	if f, ok := s.toNumber(s.Arg(1)); ok {
		return s.Return(Number(-f))
	}
	s.Push(s.Arg(1))
	return s.Return(s.binaryMetamethod("__unm", "perform arithmetic on", 1, false))
}

func (s *State) concatenateByMetamethod(left int) Value {
	_, leftOK := ToString(s.Arg(left))
	return s.binaryMetamethod("__concat", "concatenate", left, leftOK)
}

// binaryMetamethod applies a metamethod to argument left and the next, or blames one of them.
func (s *State) binaryMetamethod(event, action string, left int, leftOK bool) Value {
	for i := left; i <= left+1; i++ {
		if handler := s.metamethod(s.Arg(i), event); handler != Nil {
			return s.Call(handler, s.Arg(left), s.Arg(left+1))
		}
	}
	if leftOK {
		left++
	}
	s.operandError(action, s.Arg(left), left-1)
	return Nil
}

func callObject(s *State) int {
	handler, ok := s.metamethod(s.Arg(1), "__call").(*Function)
	if !ok {
		s.operandError("call", s.Arg(1), 0)
	}
	s.l.Insert(handler, 1)
	s.callPushed(s.Top()-1, vm.MultRet)
	return s.Top()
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

// operandError raises the error for a value of the wrong type, with its name if it has one.
func (s *State) operandError(action string, v Value, operand int) {
	if name := s.operatorSite().operand(operand); name.kind != unnamed {
		s.fail(fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, name.kind, name.name, TypeName(v)))
	}
	s.fail(fmt.Sprintf("attempt to %s a %s value", action, TypeName(v)))
}
