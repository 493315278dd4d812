package number

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// MaxFloatLen bounds the length of what AppendFloat appends.
const MaxFloatLen = 32

// AppendFloat appends f as Redis prints a score. ParseFloat reads the text back
// as the same double, unless it is "nan". It may overwrite up to MaxFloatLen
// bytes of dst's spare capacity.
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "nan"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	if f <= 1<<62 && f == float64(int64(f)) {
		return appendDigits(dst, uint64(int64(f)))
	}
	if f > math.MaxFloat64 {
		return append(dst, "inf"...)
	}
	var buf [MaxIntLen]byte
	value, scale, ok := fewPlaces(f)
	if !ok {
		value, scale = grisu2(f)
	}
	return appendScaled(dst, appendDigits(buf[:0], value), scale)
}

// fewPlaces is a shortcut to grisu2's result for prices and the like: a positive
// f that is not whole, and is very close to a decimal with up to four places.
func fewPlaces(f float64) (value uint64, scale int, ok bool) {
	if f >= 1e10 {
		return 0, 0, false
	}
	scaled := float64(int64(float64(f*1e4) + 0.5))
	// Grisu2 can overlook a decimal that only just rounds to f, so stay clear of
	// half the gap to the double below.
	gap := f - math.Float64frombits(math.Float64bits(f)-1)
	if math.Abs(math.FMA(f, 1e4, -scaled)) >= 0.49*1e4*gap {
		return 0, 0, false
	}
	value, scale = uint64(int64(scaled)), -4
	if value%100 == 0 {
		value, scale = value/100, -2
	}
	if value%10 == 0 {
		value, scale = value/10, scale+1
	}
	return value, scale, true
}

// appendDigits appends n in decimal, a word at a time.
func appendDigits(dst []byte, n uint64) []byte {
	if n >= 1e8 {
		return binary.LittleEndian.AppendUint64(appendDigits(dst, n/1e8), eightDigits(n%1e8)|zeros)
	}
	word := eightDigits(n)
	leading := bits.TrailingZeros64(word|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, word>>(8*leading)|zeros)[:len(dst)+8-leading]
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
