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

// A List is a table that the host fills afresh for each run, which saves making
// one. It is for a State in which nothing outlasts a run.
type List struct{ *Table }

// Fill sets the items, and keeps the strings that are the same as last time.
func (l List) Fill(texts [][]byte) {
	if len(texts) > cap(l.array) {
		l.state.Charge(len(texts) * slotBytes)
		l.array = make([]Value, len(texts))
	}
	if len(texts) < len(l.array) {
		clear(l.array[len(texts):])
	}
	l.array = l.array[:len(texts)]
	for i, text := range texts {
		if old, ok := l.array[i].(String); !ok || string(old) != string(text) {
			l.array[i] = l.state.NewString(text)
		}
	}
}

// Tidy undoes what a run has done to the table, and lets go of all but a few short strings.
func (l List) Tidy() {
	const keptItems, keptLen = 32, 64
	if l.nodes != nil || l.meta != nil || cap(l.array) > keptItems {
		*l.Table = Table{state: l.state}
	}
	for i, v := range l.array {
		if text, ok := v.(String); !ok || len(text) > keptLen {
			l.array[i] = nil
		}
	}
}
