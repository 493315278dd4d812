package lua

func assert(s *State) int {
	if !IsTrue(s.CheckAny(1)) {
		s.Errorf("%s", beforeNUL(s.OptString(2, "assertion failed!")))
	}
	return s.Top()
}

func raise(s *State) int {
	level := s.OptInt(2, 1)
	if text, ok := ToString(s.Arg(1)); ok && level > 0 {
		s.raiseText(s.Where(min(level, maxCalls)) + text)
	}
	s.Raise(s.Arg(1))
	return 0
}

// pcall is Redis's, which turns an error reply into its text. Its oddities are
// Redis's too: a third result after any other table, and no complaint about no arguments.
func pcall(s *State) int {
	if s.Top() == 0 {
		s.Push(True)
	}
	failure := s.protect(s.Top() - 1)
	s.l.Insert(Bool(failure == nil), 1)
	if failure == nil {
		return s.Top()
	}
	raised := failure.Value
	if t, ok := raised.(*Table); ok {
		reply := s.Index(t, String("err"))
		if _, ok := ToString(reply); !ok {
			return 1 + s.Return(t) + s.Return(reply)
		}
		raised = reply
	}
	return 1 + s.Return(raised)
}

// xpcall runs the handler after the stack is unwound. Without a debug library, nothing can tell.
func xpcall(s *State) int {
	handler := s.CheckAny(2)
	s.l.SetTop(2)
	s.Push(s.Arg(1))
	failure := s.protect(0)
	s.l.Replace(2, Bool(failure == nil))
	if failure == nil {
		return s.Top() - 1
	}
	s.l.Replace(1, handler)
	_, callable := handler.(*Function)
	for tries := 0; callable && tries < maxNesting; tries++ {
		s.Push(handler)
		s.Push(failure.Value)
		if failure = s.protect(1); failure == nil {
			s.l.SetTop(3)
			return 2
		}
	}
	return 1 + s.Return(String("error in error handling"))
}
