package number

import (
	"math"
	"strconv"
)

// MaxFloatLen bounds the length of what AppendFloat appends.
const MaxFloatLen = 32

// AppendFloat appends f as Redis prints a score. ParseFloat reads the text back
// as the same double, unless it is "nan".
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	if f <= 1<<62 && f == float64(int64(f)) {
		return AppendInt(dst, int64(f))
	}
	if f > math.MaxFloat64 {
		return append(dst, "inf"...)
	}
	var buf [MaxIntLen]byte
	value, scale := grisu2(f)
	return appendScaled(dst, strconv.AppendUint(buf[:0], value, 10), scale)
}

// appendScaled lays out digits × 10^scale, with an exponent if it is very large
// or very small.
func appendScaled(dst, digits []byte, scale int) []byte {
	const zeros = "0000000"
	point := len(digits) + scale
	exponent := point - 1
	switch {
	case 0 <= scale && scale <= len(zeros):
		return append(append(dst, digits...), zeros[:scale]...)
	case scale < 0 && (scale > -7 || -4 < exponent && exponent < 4):
		if point <= 0 {
			dst = append(append(dst, "0."...), zeros[:-point]...)
			return append(dst, digits...)
		}
		dst = append(append(dst, digits[:point]...), '.')
		return append(dst, digits[point:]...)
	}
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	dst = append(dst, 'e')
	if exponent >= 0 {
		dst = append(dst, '+')
	}
	return AppendInt(dst, int64(exponent))
}
