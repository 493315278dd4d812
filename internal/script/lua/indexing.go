package lua

// maxIndexChain bounds a chain of __index or __newindex tables.
const maxIndexChain = 100

const readOnly = "Attempt to modify a readonly table"

// Index returns object[key] as a script would see it, through any __index. It is for a Func.
func (s *State) Index(object, key Value) Value { return s.indexOperand(object, key, 0) }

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
