package number

import (
	"math"
	"math/bits"
)

// grisu2 returns a short decimal, value × 10^scale, that rounds to the positive
// finite f.
//
// This is Grisu2 from Florian Loitsch's "Printing Floating-Point Numbers Quickly
// and Accurately with Integers" (2010). Its 64-bit arithmetic sometimes misses
// the shortest or closest digits. Redis misses the same ones, and clients
// compare scores as text.
func grisu2(f float64) (value uint64, scale int) {
	low, mid, high, exp := neighbourhood(f)
	power, powerExp, decimalExp := scalingPower(exp)
	// Each product may be off by a unit, so the interval gives one up at each end.
	low, mid, high = mulRound(low, power)+1, mulRound(mid, power), mulRound(high, power)-1
	value, scale = shortestWithin(high, high-low, high-mid, uint(-(exp + powerExp + 64)))
	return value, scale - decimalExp
}

// neighbourhood returns f and the points halfway to the doubles on each side of
// it, in units of 2^exp chosen so that high fills 64 bits.
func neighbourhood(f float64) (low, mid, high uint64, exp int) {
	const hidden = 1 << 52
	raw := math.Float64bits(f)
	mant, biased := raw%hidden, int(raw/hidden)
	if biased > 0 {
		mant += hidden
	}
	shift := bits.LeadingZeros64(mant)
	mid = mant << shift
	above := uint64(1) << (shift - 1)
	below := above
	if mant == hidden {
		below /= 2 // doubles are twice as dense below a power of two
	}
	return mid - below, mid, mid + above, max(biased, 1) - 1075 - shift
}

// mulRound returns the high half of a × b, rounded.
func mulRound(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi + lo>>63
}

// shortestWithin cuts digits from high for as long as the result stays within
// width of it, then steers the last digit to target below high. All three are
// fixed-point numbers with the given count of fraction bits.
func shortestWithin(high, width, target uint64, point uint) (value uint64, scale int) {
	one := uint64(1) << point
	value, rest := high>>point, high&(one-1)
	unit := one
	if rest <= width {
		for value >= 10 && rest+value%10*unit <= width {
			rest += value % 10 * unit
			value, unit, scale = value/10, unit*10, scale+1
		}
	} else {
		for rest >= width {
			rest, width, target = rest*10, width*10, target*10
			value, rest, scale = value*10+rest>>point, rest&(one-1), scale-1
		}
	}
	for rest < target && width-rest >= unit && (rest+unit < target || target-rest > rest+unit-target) {
		value, rest = value-1, rest+unit
	}
	return value, scale
}
