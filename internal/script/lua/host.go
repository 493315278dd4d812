package lua

// Grow returns buf with room for n more bytes, and charges for any new memory.
func (s *State) Grow(buf []byte, n int) []byte {
	if cap(buf)-len(buf) >= n {
		return buf
	}
	return s.regrow(buf, n)
}

func (s *State) regrow(buf []byte, n int) []byte {
	const leastBytes = 64
	size := len(buf) + max(n, len(buf), leastBytes)
	s.Charge(size)
	return append(make([]byte, 0, size), buf...)
}

// Pop removes the last n values from the running Func's stack.
func (s *State) Pop(n int) { s.l.Pop(n) }

// Refill makes t a list of texts, whatever it was before.
func (t *Table) Refill(texts [][]byte) {
	s := t.state
	if *t = (Table{state: s}); len(texts) == 0 {
		return
	}
	s.chargeStructure(len(texts) * slotBytes)
	t.array = s.arena.slots.take(&s.arena, len(texts))
	for i, text := range texts {
		t.array[i] = s.NewString(text)
	}
}
