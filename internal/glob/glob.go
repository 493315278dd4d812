package glob

import "bytes"

// maxStars is how many runs of stars Redis follows before it gives up. A run
// that ends the pattern does not count.
const maxStars = 1000

// Match reports whether pattern matches all of s.
func Match(pattern, s []byte) bool { return match(pattern, s, false) }

// MatchFold is Match without regard to ASCII case.
func MatchFold(pattern, s []byte) bool { return match(pattern, s, true) }

// match remembers only the latest star. Every other element takes exactly one
// byte, so the earliest fit of the text between two stars is never worse than
// a later one, and earlier stars need no second try.
func match(pattern, s []byte, fold bool) bool {
	if len(s) == 0 {
		return len(pattern) == 0 || len(pattern) == 1 && pattern[0] == '*'
	}
	var (
		p, i    int    // positions in pattern and s
		stars   int    // runs of stars passed
		retryP  int    // the element after the latest star
		retryI  int    // where in s that element was last tried
		literal []byte // the plain bytes at retryP, which a search can skip to
	)
	// Most patterns begin with plain bytes, which need none of the machinery below.
	for i < len(s) && p < len(pattern) && pattern[p] == s[i] && !isSpecial(s[i]) {
		p++
		i++
	}
	for i < len(s) {
		if p < len(pattern) && pattern[p] == '*' {
			if p = skipStars(pattern, p); p == len(pattern) {
				return true
			}
			if stars++; stars > maxStars {
				return false
			}
			retryP, retryI = p, i
			if !fold {
				literal = Prefix(pattern[p:])
				if p+len(literal) == len(pattern) {
					return bytes.HasSuffix(s[i:], literal)
				}
			}
		} else {
			if p < len(pattern) {
				if width, ok := matchOne(pattern[p:], s[i], fold); ok {
					p += width
					i++
					continue
				}
			}
			if stars == 0 {
				return false
			}
			retryI++
		}
		if len(literal) > 0 {
			n := bytes.Index(s[retryI:], literal)
			if n < 0 {
				return false
			}
			retryI += n
		}
		p, i = retryP+len(literal), retryI+len(literal)
	}
	return skipStars(pattern, p) == len(pattern)
}

func skipStars(pattern []byte, p int) int {
	for p < len(pattern) && pattern[p] == '*' {
		p++
	}
	return p
}

func isSpecial(c byte) bool { return c == '*' || c == '?' || c == '[' || c == '\\' }

// Prefix returns the bytes before pattern's first special one, with which every match starts.
func Prefix(pattern []byte) []byte {
	for n, c := range pattern {
		if isSpecial(c) {
			return pattern[:n]
		}
	}
	return pattern
}

// matchOne tests c against pattern's first element, which is not a star, and
// returns that element's width.
func matchOne(pattern []byte, c byte, fold bool) (width int, ok bool) {
	switch pattern[0] {
	case '?':
		return 1, true
	case '[':
		return matchClass(pattern, c, fold)
	case '\\':
		if len(pattern) > 1 {
			return 2, equal(pattern[1], c, fold)
		}
	}
	return 1, equal(pattern[0], c, fold)
}

func matchClass(pattern []byte, c byte, fold bool) (width int, ok bool) {
	p := 1
	negated := p < len(pattern) && pattern[p] == '^'
	if negated {
		p++
	}
	for p < len(pattern) {
		switch rest := pattern[p:]; {
		case rest[0] == ']':
			return p + 1, ok != negated
		case rest[0] == '\\' && len(rest) >= 2:
			ok = ok || rest[1] == c // Redis does not fold an escaped member.
			p += 2
		case len(rest) >= 3 && rest[1] == '-':
			ok = ok || inRange(rest[0], rest[2], c, fold)
			p += 3
		default:
			ok = ok || equal(rest[0], c, fold)
			p++
		}
	}
	return p, ok != negated
}

// inRange orders the ends before it folds them, so a folded [Z-a] is empty.
func inRange(lo, hi, c byte, fold bool) bool {
	if int8(lo) > int8(hi) {
		lo, hi = hi, lo
	}
	if fold {
		lo, hi, c = lower(lo), lower(hi), lower(c)
	}
	return int8(lo) <= int8(c) && int8(c) <= int8(hi)
}

func equal(a, b byte, fold bool) bool {
	return a == b || fold && lower(a) == lower(b)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
