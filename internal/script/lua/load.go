package lua

func loadString(s *State) int {
	source := s.CheckString(1)
	return s.returnCompiled(s.OptString(2, source), source)
}

func load(s *State) int {
	name := s.OptString(2, "=(load)")
	reader := s.CheckFunction(1)
	source := s.newBuffer(0)
	for {
		s.l.SetTop(2)
		s.Push(reader)
		failure := s.protect(0)
		if failure != nil {
			source.finish()
			return s.Return(Nil) + s.Return(failure.Value)
		}
		if piece := s.Arg(3); piece == Nil || piece == String("") {
			return s.returnCompiled(name, string(source.finish().(String)))
		} else if !source.addValue(piece) {
			source.finish()
			return s.Return(Nil) + s.Return(String(s.Where(1)+"reader function must return a string"))
		}
	}
}

func (s *State) returnCompiled(name, source string) int {
	s.Spend(len(source))
	f, err := s.Compile(beforeNUL(name), source)
	if err != nil {
		return s.Return(Nil) + s.Return(s.CopyString(err.Error()))
	}
	chunkOf(f).bytes += len(name)
	return s.Return(f)
}
