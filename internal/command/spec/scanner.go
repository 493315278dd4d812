package spec

import (
	"fmt"
	"strconv"
	"strings"
)

// A scanner reads the words of a syntax line, skipping spaces before each. The
// first failure sticks and moves it to the end, which stops every loop.
type scanner struct {
	text string
	pos  int
	err  error
}

func (s *scanner) fail(want string) {
	if s.err == nil {
		s.err = fmt.Errorf("syntax %q: expected %s at byte %d", s.text, want, s.pos)
	}
	s.pos = len(s.text)
}

func (s *scanner) rest() string {
	rest := strings.TrimLeft(s.text[s.pos:], " ")
	s.pos = len(s.text) - len(rest)
	return rest
}

func (s *scanner) atEnd() bool { return s.rest() == "" }

func (s *scanner) sees(mark string) bool { return strings.HasPrefix(s.rest(), mark) }

func (s *scanner) accept(mark string) bool {
	seen := s.sees(mark)
	if seen {
		s.pos += len(mark)
	}
	return seen
}

func (s *scanner) expect(mark string) {
	if !s.accept(mark) {
		s.fail(strconv.Quote(mark))
	}
}

// until returns the text before the next mark, and passes both.
func (s *scanner) until(mark string) string {
	text, _, _ := strings.Cut(s.text[s.pos:], mark)
	s.pos += len(text)
	s.expect(mark)
	return text
}

// word reads a byte from lo to hi, then more of those, digits and bytes of also.
func (s *scanner) word(lo, hi byte, also string) string {
	rest, n := s.rest(), 0
	for ; n < len(rest); n++ {
		c := rest[n]
		follows := '0' <= c && c <= '9' || strings.IndexByte(also, c) >= 0
		if (c < lo || c > hi) && (n == 0 || !follows) {
			break
		}
	}
	s.pos += n
	return rest[:n]
}

func (s *scanner) name() string { return s.word('a', 'z', "-_") }

func (s *scanner) token() (token string, ok bool) {
	if s.accept(`"`) {
		return s.until(`"`), true
	}
	token = s.word('A', 'Z', "-_")
	return token, token != ""
}

func (s *scanner) integer() int {
	n, err := strconv.ParseUint(s.word('0', '9', ""), 10, 8)
	if err != nil {
		s.fail("a small number")
	}
	return int(n)
}

func (s *scanner) version() string {
	major := s.integer()
	s.expect(".")
	minor, patch := s.integer(), 0
	if s.accept(".") {
		patch = s.integer()
	}
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}
