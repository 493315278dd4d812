package number

import (
	"math/big"
	"math/bits"
)

// MaxExtendedLen is the longest text that ParseExtended accepts. Append never
// gives more.
const MaxExtendedLen = 5119

// ParseExtended reads an operand of INCRBYFLOAT. The syntax is ParseFloat's,
// infinities included. A number that rounds to infinity or to zero is refused.
func ParseExtended(b []byte) (Extended, bool) {
	var n numeral
	if len(b) > MaxExtendedLen || !n.scan(b) {
		return Extended{}, false
	}
	if n.infinite {
		return infinity(n.negative), true
	}
	if n.digits() == 0 {
		return Extended{}, true
	}
	if value, ok := n.short(); ok && -exactDigits <= n.scale && n.scale <= exactDigits {
		if n.scale < 0 {
			return quotient(n.negative, value, pow10[-n.scale]), true
		}
		hi, lo := bits.Mul64(value, pow10[n.scale])
		return rounded(n.negative, hi, lo, 64), true
	}
	if x := n.extended(); x.mant != 0 && !x.IsInf() {
		return x, true
	}
	return Extended{}, false
}

// quotient rounds a/b, of which neither is zero.
func quotient(negative bool, a, b uint64) Extended {
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	hi, rem := bits.Div64(a>>1, a<<63, b)
	lo, rem := bits.Div64(rem, 0, b)
	return rounded(negative, hi, lo|min(rem, 1), bShift-aShift-63)
}

// extended rounds any numeral that is not zero. It gives zero, without the
// arithmetic, for a scale that no digits could bring into range.
func (n *numeral) extended() Extended {
	base, limit := 10, int64(5000+MaxExtendedLen)
	if n.hex {
		base, limit = 16, 4*limit
	}
	if n.scale < -limit || n.scale > limit {
		return Extended{}
	}
	num, _ := new(big.Int).SetString(string(n.whole)+string(n.fraction), base)
	den := big.NewInt(1)
	if !n.hex { // 10^scale is 5^scale × 2^scale
		fives := new(big.Int).Exp(big.NewInt(5), big.NewInt(max(n.scale, -n.scale)), nil)
		if n.scale < 0 {
			den = fives
		} else {
			num.Mul(num, fives)
		}
	}
	return bigQuotient(n.negative, num, den, int(n.scale))
}

// bigQuotient rounds num/den × 2^exp. It overwrites num and den.
func bigQuotient(negative bool, num, den *big.Int, exp int) Extended {
	shift := 127 - num.BitLen() + den.BitLen() // for a quotient of 127 or 128 bits
	num.Lsh(num, uint(max(shift, 0)))
	den.Lsh(den, uint(max(-shift, 0)))
	quo, rem := num.QuoRem(num, den, new(big.Int))
	lo := quo.Uint64() | uint64(rem.Sign())
	hi := quo.Rsh(quo, 64).Uint64()
	exp += 64 - shift
	if exp <= tiniestExp { // a denormal has fewer bits to round to
		hi, lo = shiftRight(hi, lo, uint(tiniestExp-exp))
		if roundsUp(hi, lo) {
			if hi++; hi == 0 {
				return rounded(negative, 1, 0, tiniestExp+64)
			}
		}
		lo, exp = 0, tiniestExp
	}
	return rounded(negative, hi, lo, exp)
}
