package cjson

import "strings"

func isDigit(c byte) bool    { return c-'0' < 10 }
func isHexDigit(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 6 }
func isWord(c byte) bool     { return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' }

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// isBeyondJSON reports whether text starts as one of the numbers that decode_invalid_numbers is about.
func isBeyondJSON(text string) bool {
	if text[0] == '+' {
		return true
	}
	text = strings.TrimPrefix(text, "-")
	return hasPrefixFold(text, "0x") || byteAt(text, 0) == '0' && isDigit(byteAt(text, 1)) ||
		hasPrefixFold(text, "inf") || hasPrefixFold(text, "nan")
}

// numeralLength returns how much of text C's strtod would read.
func numeralLength(text string) int {
	start := skipSign(text, 0)
	switch rest := text[start:]; {
	case isDigit(byteAt(rest, 0)) || byteAt(rest, 0) == '.':
	case hasPrefixFold(rest, "infinity"):
		return start + len("infinity")
	case hasPrefixFold(rest, "nan("):
		if end := skip(text, start+len("nan("), isWord); byteAt(text, end) == ')' {
			return end + 1
		}
		fallthrough
	case hasPrefixFold(rest, "inf"), hasPrefixFold(rest, "nan"):
		return start + len("nan")
	}
	if hasPrefixFold(text[start:], "0x") {
		if end := digitsEnd(text, start+len("0x"), isHexDigit, 'p'); end > 0 {
			return end
		}
	}
	return digitsEnd(text, start, isDigit, 'e')
}

// digitsEnd returns the end of a mantissa and any exponent, or 0 if there is no digit at start.
func digitsEnd(text string, start int, isOwnDigit func(byte) bool, exponent byte) int {
	end, points := skip(text, start, isOwnDigit), 0
	if byteAt(text, end) == '.' {
		end, points = skip(text, end+1, isOwnDigit), 1
	}
	if end-start == points {
		return 0
	}
	if power := skipSign(text, end+1); byteAt(text, end)|0x20 == exponent && isDigit(byteAt(text, power)) {
		return skip(text, power, isDigit)
	}
	return end
}

func skipSign(text string, at int) int {
	if c := byteAt(text, at); c == '+' || c == '-' {
		return at + 1
	}
	return at
}

func skip(text string, at int, is func(byte) bool) int {
	for is(byteAt(text, at)) {
		at++
	}
	return at
}
