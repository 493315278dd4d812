package number

import "bytes"

// maxExponent caps a written exponent. It is beyond what the digits of the
// longest argument could bring back into range.
const maxExponent = 1 << 40

// A numeral is a float in C's syntax, split up but not yet rounded.
type numeral struct {
	negative, infinite, hex bool

	// The digits on each side of the point, from the first that is not 0.
	whole, fraction []byte

	// The digits, read as one integer, are multiplied by 10^scale, or by
	// 2^scale if they are hexadecimal.
	scale int64
}

// scan reports whether all of b is a float other than NaN.
func (n *numeral) scan(b []byte) bool {
	n.negative, b = cutSign(b)
	marker, digitScale := byte('e'), int64(1)
	if len(b) > 2 {
		if b[0]|' ' == 'i' {
			n.infinite = spells(b, "inf") || spells(b, "infinity")
			return n.infinite
		}
		if b[0] == '0' && b[1]|' ' == 'x' {
			n.hex, b, marker, digitScale = true, b[2:], 'p', 4
		}
	}
	n.whole, b = cutDigits(b, n.hex)
	if len(b) > 0 && b[0] == '.' {
		n.fraction, b = cutDigits(b[1:], n.hex)
	}
	if n.digits() == 0 {
		return false
	}
	n.scale = -digitScale * int64(len(n.fraction))
	if n.whole = bytes.TrimLeft(n.whole, "0"); len(n.whole) == 0 {
		n.fraction = bytes.TrimLeft(n.fraction, "0")
	}
	if len(b) == 0 {
		return true
	}
	exponent, ok := parseExponent(b[1:])
	n.scale += exponent
	return ok && b[0]|' ' == marker
}

// digits is the count of significant digits, which is 0 for zero.
func (n *numeral) digits() int { return len(n.whole) + len(n.fraction) }

// short returns the digits as an integer, if they are decimal and sure to fit.
func (n *numeral) short() (value uint64, ok bool) {
	if n.hex || n.digits() > exactDigits {
		return 0, false
	}
	for _, c := range n.whole {
		value = value*10 + uint64(c-'0')
	}
	for _, c := range n.fraction {
		value = value*10 + uint64(c-'0')
	}
	return value, true
}

func parseExponent(b []byte) (exponent int64, ok bool) {
	negative, b := cutSign(b)
	digits, rest := cutDigits(b, false)
	for _, c := range digits {
		exponent = min(exponent*10+int64(c-'0'), maxExponent)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, len(digits) > 0 && len(rest) == 0
}

func cutSign(b []byte) (negative bool, rest []byte) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[0] == '-', b[1:]
	}
	return false, b
}

func cutDigits(b []byte, hex bool) (digits, rest []byte) {
	i := 0
	for i < len(b) && (b[i]-'0' < 10 || hex && (b[i]|' ')-'a' < 6) {
		i++
	}
	return b[:i], b[i:]
}

// spells reports whether b is the lower-case word in any ASCII case.
func spells(b []byte, word string) bool {
	if len(b) != len(word) {
		return false
	}
	for i, c := range b {
		if c|' ' != word[i] {
			return false
		}
	}
	return true
}
