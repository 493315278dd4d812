package lua

import "strings"

const (
	maxCaptures = 32
	// maxPatternDepth bounds the choices that a match may have open.
	maxPatternDepth = 20000
)

// The ends of captures that have no text.
const (
	openCapture     = -1
	positionCapture = -2
)

const noMatch = -1

// A matcher matches one of Lua's patterns by backtracking. A malformed part of
// the pattern is an error only if the match gets that far.
type matcher struct {
	state         *State
	text, pattern string
	depth, count  int
	captures      [maxCaptures]struct{ start, end int }
}

// newMatcher is small enough to be inlined, which keeps the matcher off the heap.
func newMatcher(s *State, text, pattern string) *matcher {
	return &matcher{state: s, text: text, pattern: s.meteredPattern(pattern)}
}

func (s *State) meteredPattern(pattern string) string {
	s.Spend(len(pattern) / 32)
	return beforeNUL(pattern)
}

// find returns the first match from a place on, with an end of noMatch if there is none. An anchored one can only start there.
func (m *matcher) find(from int, anchored bool) (start, end int) {
	first, repeat := m.patternByte(0), m.patternByte(1)
	isPlain := !anchored && strings.IndexByte("\x00()$%[.", first) < 0 && repeat != '*' && repeat != '?' && repeat != '-'
	for start = from; start <= len(m.text); start++ {
		if isPlain {
			skipped := strings.IndexByte(m.text[start:], first)
			if skipped < 0 {
				skipped = len(m.text) - start
			}
			m.state.Spend(skipped / 32)
			start += skipped
		}
		m.count = 0
		if end = m.try(start, 0); end != noMatch || anchored {
			return start, end
		}
	}
	return start, noMatch
}

// try matches the pattern from p on against the text from at on.
func (m *matcher) try(at, p int) int {
	if m.depth++; m.depth > maxPatternDepth {
		m.state.Errorf("pattern too complex")
	}
	end := m.match(at, p)
	m.depth--
	return end
}

func (m *matcher) match(at, p int) int {
	for at != noMatch && p < len(m.pattern) {
		m.state.Spend(1)
		switch c, following := m.pattern[p], m.patternByte(p+1); {
		case c == '(' && following == ')':
			return m.open(at, p+2, positionCapture)
		case c == '(':
			return m.open(at, p+1, openCapture)
		case c == ')':
			return m.close(at, p+1)
		case c == '$' && following == 0:
			return onlyIf(at == len(m.text), at)
		case c == '%' && following == 'b':
			at, p = m.balanced(at, p+2), p+4
		case c == '%' && following == 'f':
			at, p = m.frontier(at, p+2)
		case c == '%' && isDigit(following):
			at, p = m.again(at, int(following)-'1'), p+2
		default:
			end := m.itemEnd(p)
			switch m.patternByte(end) {
			case '?':
				if m.matchesAt(at, p, end) {
					if result := m.try(at+1, end+1); result != noMatch {
						return result
					}
				}
				p = end + 1
			case '*':
				return m.longest(at, at, p, end)
			case '+':
				return m.longest(at, at+1, p, end)
			case '-':
				return m.shortest(at, p, end)
			default:
				at, p = onlyIf(m.matchesAt(at, p, end), at+1), end
			}
		}
	}
	return at
}

func onlyIf(matched bool, at int) int {
	if matched {
		return at
	}
	return noMatch
}

func (m *matcher) patternByte(p int) byte { return byteOrNUL(m.pattern, p) }

func byteOrNUL(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// longest repeats the item from p to end as often as it can, and at least up to least.
func (m *matcher) longest(at, least, p, end int) int {
	for m.matchesAt(at, p, end) {
		at++
	}
	for ; at >= least; at-- {
		if result := m.try(at, end+1); result != noMatch {
			return result
		}
	}
	return noMatch
}

func (m *matcher) shortest(at, p, end int) int {
	for ; ; at++ {
		if result := m.try(at, end+1); result != noMatch || !m.matchesAt(at, p, end) {
			return result
		}
	}
}

func (m *matcher) open(at, p, kind int) int {
	if m.count == maxCaptures {
		m.state.Errorf("too many captures")
	}
	m.captures[m.count].start, m.captures[m.count].end = at, kind
	m.count++
	result := m.try(at, p)
	if result == noMatch {
		m.count--
	}
	return result
}

func (m *matcher) close(at, p int) int {
	for i := m.count - 1; i >= 0; i-- {
		if c := &m.captures[i]; c.end == openCapture {
			c.end = at
			result := m.try(at, p)
			if result == noMatch {
				c.end = openCapture
			}
			return result
		}
	}
	m.state.Errorf("invalid pattern capture")
	return noMatch
}

// again matches the text of an earlier capture.
func (m *matcher) again(at, i int) int {
	if i < 0 || i >= m.count || m.captures[i].end == openCapture {
		m.state.Errorf("invalid capture index")
	}
	c := m.captures[i]
	m.state.Spend(max(c.end-c.start, 0) / 32)
	return onlyIf(c.end >= 0 && strings.HasPrefix(m.text[at:], m.text[c.start:c.end]), at+c.end-c.start)
}

func (m *matcher) balanced(at, p int) int {
	if p+1 >= len(m.pattern) {
		m.state.Errorf("unbalanced pattern")
	}
	if byteOrNUL(m.text, at) != m.pattern[p] {
		return noMatch
	}
	for depth := 1; at+1 < len(m.text); m.state.Spend(1) {
		switch at++; m.text[at] {
		case m.pattern[p+1]:
			if depth--; depth == 0 {
				return at + 1
			}
		case m.pattern[p]:
			depth++
		}
	}
	return noMatch
}

// frontier matches between a byte outside the set at p and one in it.
func (m *matcher) frontier(at, p int) (result, end int) {
	if m.patternByte(p) != '[' {
		m.state.Errorf("missing '[' after '%%f' in pattern")
	}
	end = m.itemEnd(p)
	set := m.pattern[p+1 : end-1]
	return onlyIf(!inSet(byteOrNUL(m.text, at-1), set) && inSet(byteOrNUL(m.text, at), set), at), end
}

// itemEnd returns the end of the byte, class or set at p.
func (m *matcher) itemEnd(p int) int {
	switch m.pattern[p] {
	case '%':
		if p+1 == len(m.pattern) {
			m.state.Errorf("malformed pattern (ends with '%%')")
		}
		return p + 2
	case '[':
		start := p
		if p++; m.patternByte(p) == '^' {
			p++
		}
		for first := true; first || m.patternByte(p) != ']'; first, p = false, p+1 {
			if p >= len(m.pattern) {
				m.state.Errorf("malformed pattern (missing ']')")
			}
			if m.pattern[p] == '%' {
				p++
			}
		}
		m.state.Spend(p - start)
	}
	return p + 1
}

// matchesAt reports whether the text has a byte that the item from p to end matches.
func (m *matcher) matchesAt(at, p, end int) bool {
	if at >= len(m.text) {
		return false
	}
	m.state.Spend(end - p)
	switch c := m.text[at]; m.pattern[p] {
	case '.':
		return true
	case '%':
		return inClass(c, m.pattern[p+1])
	case '[':
		return inSet(c, m.pattern[p+1:end-1])
	default:
		return c == m.pattern[p]
	}
}
