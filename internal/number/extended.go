package number

import (
	"cmp"
	"math/bits"
)

// Extended is the 80-bit long double of x86, in which INCRBYFLOAT and its
// relatives compute. The zero value is 0. There is no negative zero, which
// Redis prints as "0" anyway.
type Extended struct {
	mant     uint64 // 0, or with its top bit set, even in a denormal
	exp      int32  // the magnitude is mant × 2^exp
	negative bool
	nan      bool
}

const (
	infiniteExp = 16384 - 63 // the first exp that is too large marks infinity
	tiniestExp  = -16445     // every value is a multiple of 2^tiniestExp
)

func infinity(negative bool) Extended {
	return Extended{mant: 1 << 63, exp: infiniteExp, negative: negative}
}

// MaxExtended returns the largest finite value.
func MaxExtended() Extended { return Extended{mant: 1<<64 - 1, exp: infiniteExp - 1} }

// ExtendedFromInt converts n exactly.
func ExtendedFromInt(n int64) Extended {
	if n < 0 {
		return rounded(true, uint64(-n), 0, 0)
	}
	return rounded(false, uint64(n), 0, 0)
}

// rounded returns the nearest value, ties to even, to (hi + lo/2^64) × 2^exp.
func rounded(negative bool, hi, lo uint64, exp int) Extended {
	if hi == 0 {
		if lo == 0 {
			return Extended{}
		}
		hi, lo, exp = lo, 0, exp-64
	}
	shift := bits.LeadingZeros64(hi)
	hi, lo, exp = hi<<shift|lo>>(64-shift), lo<<shift, exp-shift
	if roundsUp(hi, lo) {
		if hi++; hi == 0 {
			hi, exp = 1<<63, exp+1
		}
	}
	if exp >= infiniteExp {
		return infinity(negative)
	}
	return Extended{mant: hi, exp: int32(exp), negative: negative}
}

// roundsUp reports whether hi + lo/2^64 rounds to hi+1.
func roundsUp(hi, lo uint64) bool { return lo|hi&1 > 1<<63 }

// shiftRight divides hi:lo by 2^n. If that loses anything it sets the lowest
// bit, so that the result cannot be mistaken for a tie.
func shiftRight(hi, lo uint64, n uint) (newHi, newLo uint64) {
	var lost uint64
	if n >= 64 {
		hi, lo, lost, n = 0, hi, lo, min(n-64, 64)
	}
	hi, lo, lost = hi>>n, hi<<(64-n)|lo>>n, lost|lo<<(64-n)
	return hi, lo | min(lost, 1)
}

// IsInf reports whether x is an infinity of either sign.
func (x Extended) IsInf() bool { return x.exp == infiniteExp }

// IsNaN reports whether x came from adding opposite infinities.
func (x Extended) IsNaN() bool { return x.nan }

// IsFinite reports whether x is neither infinite nor NaN.
func (x Extended) IsFinite() bool { return !x.IsInf() && !x.nan }

// Sign returns -1, 0 or +1. It is 0 for NaN.
func (x Extended) Sign() int {
	if x.negative {
		return -1
	}
	return int(x.mant >> 63)
}

// Neg returns -x.
func (x Extended) Neg() Extended {
	x.negative = !x.negative && x.mant != 0
	return x
}

// Cmp returns -1, 0 or +1 as x is below, equal to or above y. As in package
// cmp, NaN is below every number.
func (x Extended) Cmp(y Extended) int {
	switch {
	case x.nan && !y.nan:
		return -1
	case y.nan && !x.nan:
		return +1
	}
	return cmp.Or(cmp.Compare(x.Sign(), y.Sign()), x.Sign()*x.cmpMagnitude(y))
}

// cmpMagnitude compares two values that are not zero.
func (x Extended) cmpMagnitude(y Extended) int {
	return cmp.Or(cmp.Compare(x.exp, y.exp), cmp.Compare(x.mant, y.mant))
}

// Add returns x + y, rounded to nearest. A sum that is too large is infinite.
func (x Extended) Add(y Extended) Extended {
	switch {
	case x.nan || y.nan || x.IsInf() && y == x.Neg():
		return Extended{nan: true}
	case x.IsInf() || y.mant == 0:
		return x
	case y.IsInf() || x.mant == 0:
		return y
	}
	if x.cmpMagnitude(y) < 0 {
		x, y = y, x
	}
	// Both move down one more bit, to leave room for a carry.
	xHi, xLo := shiftRight(x.mant, 0, 1)
	yHi, yLo := shiftRight(y.mant, 0, uint(x.exp-y.exp)+1)
	var hi, lo, carry uint64
	if x.negative == y.negative {
		lo, carry = bits.Add64(xLo, yLo, 0)
		hi = xHi + yHi + carry
	} else {
		lo, carry = bits.Sub64(xLo, yLo, 0)
		hi = xHi - yHi - carry
	}
	return rounded(x.negative, hi, lo, int(x.exp)+1)
}
