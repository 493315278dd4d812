package lua

import vm "github.com/yuin/gopher-lua"

// An operator is a Go function that compiled code calls in place of an
// instruction that the machine gets wrong, or that touches a table.
type operatorKind int

const (
	getIndex operatorKind = iota
	setIndex
	getGlobal
	setGlobal
	length
	concatenate
	multiply // the machine drops the sign of a zero
	divide
	modulo
	power
	loopBound
	prepareIterator
	packArguments
	passValues
	chargeClosure
	operatorKinds
)

func (s *State) newOperator(f Func) *Function {
	operator := s.NewFunction(f)
	operator.Env = s.l.Env
	return operator
}

// reversed returns an operator whose two operands come in the other order.
func (s *State) reversed(kind operatorKind) *Function {
	forward := kind.build()
	return s.newOperator(func(s *State) int {
		right := s.Arg(1)
		s.l.Replace(1, s.Arg(2))
		s.l.Replace(2, right)
		return forward(s)
	})
}

func (k operatorKind) build() Func {
	switch k {
	case getIndex:
		return func(s *State) int { return s.Return(s.Index(s.Arg(1), s.Arg(2))) }
	case setIndex:
		return func(s *State) int { s.assign(s.Arg(1), s.Arg(2), s.Arg(3)); return 0 }
	case getGlobal:
		return func(s *State) int { return s.Return(s.Index(s.globals, s.Arg(1))) }
	case setGlobal:
		return func(s *State) int { s.assign(s.globals, s.Arg(1), s.Arg(2)); return 0 }
	case length:
		return lengthOf
	case concatenate:
		return concatenateAll
	case multiply:
		return arithmeticOperator('*', "__mul")
	case divide:
		return arithmeticOperator('/', "__div")
	case modulo:
		return arithmeticOperator('%', "__mod")
	case power:
		return arithmeticOperator('^', "__pow")
	case loopBound:
		return numberIfPossible
	case prepareIterator:
		return iterator
	case packArguments:
		return argTable
	case chargeClosure:
		return func(s *State) int { s.Charge(closureBytes); return s.Top() }
	}
	return (*State).Top // passValues
}

func lengthOf(s *State) int {
	n := s.Apply(quickLength)
	if n == nil {
		s.operandError("get length of", s.Arg(1), 0)
	}
	return s.Return(n)
}

// concatenateAll works from the right, joining each run of strings and numbers at once.
func concatenateAll(s *State) int {
	for top := s.Top(); top > 1; top = s.Top() {
		first, size := top+1, 0
		for ; first > 1; first-- {
			if text, ok := s.Arg(first - 1).(String); ok {
				size += len(text)
			} else if _, ok := s.Arg(first - 1).(Number); ok {
				size += maxNumberLen
			} else {
				break
			}
		}
		var result Value
		if first < top {
			out := s.newBuffer(size)
			for i := first; i <= top; i++ {
				out.addValue(s.Arg(i))
			}
			result = out.finish()
		} else {
			first = top - 1
			result = s.concatenateByMetamethod(first)
		}
		s.l.SetTop(first - 1)
		s.Push(result)
	}
	return 1
}

func numberIfPossible(s *State) int {
	if text, ok := s.Arg(1).(String); ok {
		if f, ok := s.ToNumber(text); ok {
			s.Push(Number(f))
		}
	}
	return 1
}

// iterator returns the three values of a generic for. The machine would call
// a Lua iterator recursively, and uncounted, so that is done from here.
func iterator(s *State) int {
	s.l.SetTop(3)
	f := s.Arg(1)
	if direct, ok := f.(*Function); ok && direct.IsG {
		return 3
	}
	s.l.Replace(1, s.holding(s.newOperator(func(s *State) int {
		s.l.Insert(f, 1)
		s.callPushed(2, vm.MultRet)
		return s.Top()
	}), f))
	return 3
}

// argTable makes the arg of a variadic function that does not use "...".
func argTable(s *State) int {
	t := s.NewTable(s.Top(), 1)
	for i := range t.array {
		t.array[i] = s.stored(s.Arg(i + 1))
	}
	t.SetField("n", s.NewNumber(float64(s.Top())))
	return s.Return(t)
}
