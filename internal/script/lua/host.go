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

// CopyString is NewString for part of a longer text, which it does not keep alive.
func (s *State) CopyString(part string) Value { return s.substring(part) }

// Pop removes the last n values from the running Func's stack.
func (s *State) Pop(n int) { s.l.Pop(n) }
