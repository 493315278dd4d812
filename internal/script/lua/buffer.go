package lua

import "strings"

// A buffer builds a string, and charges for it as it grows.
type buffer struct {
	strings.Builder
	state *State
}

func (s *State) newBuffer(size int) *buffer {
	b := &buffer{state: s}
	b.reserve(size)
	return b
}

// reserve makes room for n more bytes. No census can find the buffer, so until
// it is finished the State holds its size.
func (b *buffer) reserve(n int) {
	if old := b.Cap(); n > old-b.Len() {
		b.state.Charge(2*old + n)
		b.Grow(n)
		b.state.held += b.Cap() - old
		b.state.burst -= 2*old + n
	}
}

func (b *buffer) add(text string) {
	b.reserve(len(text))
	b.WriteString(text)
}

func (b *buffer) addByte(c byte) {
	b.reserve(1)
	b.WriteByte(c)
}

// addValue adds a string or a number, and reports whether v was one.
func (b *buffer) addValue(v Value) bool {
	switch v := v.(type) {
	case String:
		b.add(string(v))
	case Number:
		var room [maxNumberLen]byte
		text := AppendNumber(room[:0], float64(v))
		b.reserve(len(text))
		b.Write(text)
	default:
		return false
	}
	return true
}

func (b *buffer) finish() Value {
	text := b.String()
	if b.Cap() > len(text)+len(text)/4+2*maxNumberLen {
		b.state.Charge(len(text))
		text = strings.Clone(text) // a census sees only the length
	}
	b.state.held -= b.Cap()
	b.state.Charge(stringBytes)
	return String(text)
}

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
