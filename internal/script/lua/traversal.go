package lua

// All yields the keys and values in the order of next: for k, v := range t.All.
func (t *Table) All(yield func(key, v Value) bool) {
	for position := 0; ; {
		var key, v Value
		if key, v, position = t.entryFrom(position); key == nil || !yield(key, v) {
			return
		}
	}
}

// entryFrom returns the first entry at or after a position, which counts the
// array and then the nodes, and the position after it. At the end, key is Go's nil.
func (t *Table) entryFrom(start int) (key, v Value, next int) {
	i := start
	for ; i < len(t.array) && key == nil; i++ {
		if v = t.array[i]; v != nil {
			key = t.state.NewNumber(float64(i + 1))
		}
	}
	for ; key == nil && i-len(t.array) < len(t.nodes); i++ {
		if n := &t.nodes[i-len(t.array)]; n.value != nil {
			key, v = n.key, n.value
		}
	}
	t.state.Spend(i - start)
	return key, v, i
}

// positionAfter returns where a traversal goes on after key.
func (t *Table) positionAfter(key Value) int {
	if key == Nil {
		return 0
	}
	if i, ok := arrayIndex(key); ok && i <= len(t.array) {
		return i
	}
	i := t.find(key, t.hash(key))
	if i < 0 {
		t.state.Raise(String("invalid key to 'next'"))
	}
	return len(t.array) + i + 1
}

// iterating returns pairs or ipairs.
func (s *State) iterating(step Func, start Value) *Function {
	iterator := s.NewFunction(step)
	return s.NewFunction(func(s *State) int {
		t := s.CheckTable(1)
		s.Push(iterator)
		s.Push(t)
		s.Push(start)
		return 3
	})
}

func next(s *State) int {
	t := s.CheckTable(1)
	key, v, _ := t.entryFrom(t.positionAfter(s.Arg(2)))
	if key == nil {
		return s.Return(Nil)
	}
	s.Push(key)
	s.Push(v)
	return 2
}

func nextItem(s *State) int {
	i := s.CheckInt(2) + 1
	v := s.CheckTable(1).at(i)
	if v == nil {
		return 0
	}
	s.Push(s.NewNumber(float64(i)))
	s.Push(v)
	return 2
}
