package lua

import "strings"

// search is string.find, which gives positions, and string.match.
func search(s *State, positions bool) int {
	text, pattern := s.CheckString(1), s.CheckString(2)
	start := min(max(offset(s.OptInteger(3, 1), text)-1, 0), len(text))
	s.Spend(len(pattern) / 8)
	if positions && (IsTrue(s.Arg(4)) || !strings.ContainsAny(beforeNUL(pattern), "^$*+?.([%-")) {
		i := strings.Index(text[start:], pattern)
		if i < 0 {
			s.Spend((len(text) - start) / 32)
			return s.Return(Nil)
		}
		s.Spend(i / 32)
		return s.pushSpan(start+i, start+i+len(pattern))
	}
	pattern, anchored := strings.CutPrefix(pattern, "^")
	m := newMatcher(s, text, pattern)
	switch start, end := m.find(start, anchored); {
	case end == noMatch:
		return s.Return(Nil)
	case positions:
		return s.pushSpan(start, end) + m.pushCaptures(m.count, start, end)
	default:
		return m.pushCaptures(max(m.count, 1), start, end)
	}
}

func (s *State) pushSpan(start, end int) int {
	return s.Return(s.NewNumber(float64(start+1))) + s.Return(s.NewNumber(float64(end)))
}

func matchEach(s *State) int {
	text, pattern, start := s.CheckString(1), s.CheckString(2), 0
	return s.Return(s.holding(s.NewFunction(func(s *State) int {
		m := newMatcher(s, text, pattern)
		at, end := m.find(start, false)
		if end == noMatch {
			return 0
		}
		start = max(end, at+1)
		return m.pushCaptures(max(m.count, 1), at, end)
	}), String(text), String(pattern)))
}

func substitute(s *State) int {
	text := s.CheckString(1)
	pattern, anchored := strings.CutPrefix(s.CheckString(2), "^")
	replacement, limit := s.Arg(3), s.OptInt(4, len(text)+1)
	switch with := replacement.(type) {
	case String, *Table, *Function:
	case Number:
		replacement = String(Describe(with))
	default:
		s.ArgError(3, "string/function/table expected")
	}
	m, out := newMatcher(s, text, pattern), s.newBuffer(len(text))
	count, copied := 0, 0
	for from := 0; count < limit && (count == 0 || !anchored); {
		start, end := m.find(from, anchored)
		if end == noMatch {
			break
		}
		out.add(text[copied:start])
		m.replace(out, replacement, start, end)
		count, copied, from = count+1, end, max(end, start+1)
		s.burst = 0 // its captures are garbage
	}
	out.add(text[copied:])
	return s.Return(out.finish()) + s.Return(s.NewNumber(float64(count)))
}

// replace adds what replaces the match from start to end.
func (m *matcher) replace(out *buffer, replacement Value, start, end int) {
	s := m.state
	var result Value
	switch with := replacement.(type) {
	case String:
		m.expand(out, string(with), start, end)
		return
	case *Table:
		result = s.Index(with, m.capture(0, start, end))
	default:
		s.Push(with)
		s.callPushed(m.pushCaptures(max(m.count, 1), start, end), 1)
		result = s.pop()
	}
	if !IsTrue(result) {
		out.add(m.text[start:end])
	} else if !out.addValue(result) {
		s.Errorf("invalid replacement value (a %s)", TypeName(result))
	}
}

func (m *matcher) expand(out *buffer, template string, start, end int) {
	m.state.Spend(len(template))
	for {
		plain, rest, found := strings.Cut(template, "%")
		out.add(plain)
		switch {
		case !found:
			return
		case rest == "":
			out.addByte(0) // Lua reads the terminator
			return
		case rest[0] == '0':
			out.add(m.text[start:end])
		case isDigit(rest[0]):
			out.addValue(m.capture(int(rest[0]-'1'), start, end))
		default:
			out.addByte(rest[0])
		}
		template = rest[1:]
	}
}

// capture returns capture i of a match. With no captures, the first is the whole match.
func (m *matcher) capture(i, start, end int) Value {
	s := m.state
	if i >= m.count {
		if i != 0 {
			s.Errorf("invalid capture index")
		}
		return s.CopyString(m.text[start:end])
	}
	c := m.captures[i]
	switch c.end {
	case openCapture:
		s.Errorf("unfinished capture")
	case positionCapture:
		return s.NewNumber(float64(c.start + 1))
	}
	return s.CopyString(m.text[c.start:c.end])
}

func (m *matcher) pushCaptures(count, start, end int) int {
	for i := range count {
		m.state.Push(m.capture(i, start, end))
	}
	return count
}
