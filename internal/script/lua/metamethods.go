package lua

import (
	"fmt"

	vm "github.com/yuin/gopher-lua"
)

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

// operandError raises the error for a value of the wrong type, with its name if it has one.
func (s *State) operandError(action string, v Value, operand int) {
	if name := s.operatorSite().operand(operand); name.kind != unnamed {
		s.fail(fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, name.kind, name.name, TypeName(v)))
	}
	s.fail(fmt.Sprintf("attempt to %s a %s value", action, TypeName(v)))
}
