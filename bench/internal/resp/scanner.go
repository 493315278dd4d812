package resp

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	maxLineBytes = 4096
	maxLength    = 1 << 30 // of a bulk string or an array
)

var errMalformed = errors.New("malformed reply")

// Counts is what a Scanner has seen.
type Counts struct {
	Replies int // complete top-level replies
	Nulls   int // nulls and empty arrays, at any depth
	Zeros   int // integers below 1, at any depth
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Replies += other.Replies
	c.Nulls += other.Nulls
	c.Zeros += other.Zeros
}

// A Scanner counts the replies in a stream that arrives in arbitrary pieces.
// It jumps over bulk strings, and needs no stack for nested arrays because it
// only has to know how many values the current reply still owes.
type Scanner struct {
	Counts
	owed    int    // values of the current reply whose header is yet to come
	skip    int    // bytes of the current bulk string yet to come
	partial []byte // a line cut by the end of the previous piece
}

// Scan consumes the next piece of the stream. An error reply is an error, and
// the Scanner is of no use after one.
func (s *Scanner) Scan(p []byte) error {
	if len(s.partial) > 0 {
		end := bytes.IndexByte(p, '\n') + 1
		if end == 0 {
			return s.keep(p)
		}
		line := append(s.partial, p[:end]...)
		s.partial, p = line[:0], p[end:]
		if err := s.scanLines(line); err != nil {
			return err
		}
	}
	if s.skip > 0 {
		n := min(s.skip, len(p))
		s.skip, p = s.skip-n, p[n:]
		if s.skip == 0 && s.owed == 0 {
			s.Replies++
		}
	}
	return s.scanLines(p)
}

// scanLines consumes p, which starts at the start of a value.
func (s *Scanner) scanLines(p []byte) error {
	for i := 0; i < len(p); {
		// Lines are a few bytes long, so a plain loop beats bytes.IndexByte.
		end := i
		for p[end] != '\n' {
			if end++; end == len(p) {
				return s.keep(p[i:])
			}
		}
		if end-i < 2 || end-i > maxLineBytes || p[end-1] != '\r' {
			return malformed(p[i:end])
		}
		kind, body := p[i], p[i+1:end-1]
		i = end + 1
		s.owed = max(s.owed-1, 0)

		switch kind {
		case '+', ',', '#', '(':
		case '_':
			s.Nulls++
		case ':':
			if string(body) == "0" || len(body) > 0 && body[0] == '-' {
				s.Zeros++
			}
		case '$', '=', '*', '~', '%':
			n, ok := parseLength(body)
			switch {
			case !ok:
				return malformed(body)
			case n < 0, n == 0 && kind != '$':
				s.Nulls++
			case kind == '%':
				s.owed += 2 * n
			case kind == '*', kind == '~':
				s.owed += n
			default:
				if i += n + len("\r\n"); i > len(p) {
					s.skip = i - len(p)
					return nil
				}
			}
		case '-':
			return fmt.Errorf("error reply: %s", body)
		default:
			return malformed([]byte{kind})
		}
		if s.owed == 0 {
			s.Replies++
		}
	}
	return nil
}

func (s *Scanner) keep(p []byte) error {
	if s.partial = append(s.partial, p...); len(s.partial) > maxLineBytes {
		return malformed(s.partial)
	}
	return nil
}

func parseLength(digits []byte) (n int, ok bool) {
	for _, c := range digits {
		if c-'0' > 9 || n > maxLength/10 {
			return -1, string(digits) == "-1"
		}
		n = n*10 + int(c-'0')
	}
	return n, len(digits) > 0
}

func malformed(near []byte) error {
	return fmt.Errorf("%w near %.40q", errMalformed, near)
}
