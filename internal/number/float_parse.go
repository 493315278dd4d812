package number

import (
	"bytes"
	"math"
	"strconv"
)

// ParseFloat reads a score as ZADD does: decimal or hexadecimal with an
// optional sign and exponent, "inf" or "infinity". It refuses NaN, spaces, and
// most numbers that round to infinity or to zero.
func ParseFloat(b []byte) (float64, bool) {
	var n numeral
	if !n.scan(b) {
		return 0, false
	}
	f := n.float()
	if (f == 0 || math.IsInf(f, 0)) && n.digits() > 0 && !n.saturates() {
		return 0, false
	}
	return f, true
}

// ParseBound reads one end of a score range, after any "(", as ZCOUNT does.
// Unlike ParseFloat it skips leading space, stops at a NUL byte, takes an empty
// string as 0, and lets any number round to infinity or to zero.
func ParseBound(b []byte) (float64, bool) {
	b, _, _ = bytes.Cut(b, []byte{0})
	if len(b) == 0 {
		return 0, true
	}
	var n numeral
	if !n.scan(bytes.TrimLeft(b, " \t\n\v\f\r")) {
		return 0, false
	}
	return n.float(), true
}

// saturates reports whether Redis overlooks that n is out of range, as it does
// for a short decimal with a modest scale: "2e308" is a score, "1e309" is not.
func (n *numeral) saturates() bool {
	return !n.hex && n.digits() <= exactDigits && -342 <= n.scale && n.scale <= 308
}

// float rounds n to the nearest double.
func (n *numeral) float() float64 {
	var f float64
	value, short := n.short()
	switch {
	case n.infinite:
		f = math.Inf(1)
	case n.digits() == 0:
	case short && n.scale == 0:
		f = float64(value)
	case short && value <= 1<<53 && -exactDigits <= n.scale && n.scale < 0:
		// Both operands are exact, so the division rounds only once.
		f = float64(value) / float64(pow10[-n.scale])
	default:
		f = n.respelled()
	}
	if n.negative {
		return -f
	}
	return f
}

// decisiveDigits is more than any halfway point between two doubles has. Of the
// digits after these it only matters whether one is not 0.
const decisiveDigits = 780

// respelled has strconv round the magnitude of n. The original text will not
// do: strconv needs a hexadecimal exponent, and misplaces the point in
// thousands of digits.
func (n *numeral) respelled() float64 {
	var buf [32]byte
	text, marker, digitScale := buf[:0], byte('e'), int64(1)
	if n.hex {
		text, marker, digitScale = append(text, "0x"...), 'p', 4
	}
	whole := min(len(n.whole), decisiveDigits)
	fraction := min(len(n.fraction), decisiveDigits-whole)
	text = append(append(text, n.whole[:whole]...), n.fraction[:fraction]...)
	dropped := n.digits() - whole - fraction
	if dropped > 0 && (nonzero(n.whole[whole:]) || nonzero(n.fraction[fraction:])) {
		text = append(text, '1')
		dropped--
	}
	text = AppendInt(append(text, marker), n.scale+digitScale*int64(dropped))
	f, _ := strconv.ParseFloat(string(text), 64) // the only error is overflow, with f infinite
	return f
}

func nonzero(digits []byte) bool { return len(bytes.TrimLeft(digits, "0")) > 0 }
