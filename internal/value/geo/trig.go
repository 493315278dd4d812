package geo

import (
	"math"

	"github.com/sorreldb/sorrel/internal/number"
)

// The functions here nearly always round correctly. So does the C library, and they therefore nearly always agree
// with it to the last bit, which package math makes no attempt to.

// wide is a number with twice the precision of a float64: the sum of two, of which lo is the rounding error of hi.
type wide struct{ hi, lo float64 }

const (
	halfPiHi = 0x1.921fb54442d18p0
	halfPiLo = math.Pi/2 - halfPiHi

	knotsPerRadian = 64
)

func exactSum(a, b float64) wide {
	hi, lo := number.ExactSum(a, b)
	return wide{hi, lo}
}

func exactProduct(a, b float64) wide {
	hi, lo := number.ExactProduct(a, b)
	return wide{hi, lo}
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

func (a wide) plus(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

// scaled multiplies by a fraction.
func (a wide) scaled(numerator, denominator float64) wide {
	product := exactProduct(a.hi, numerator)
	quotient := product.hi / denominator
	rest := math.FMA(-quotient, denominator, product.hi) + math.FMA(a.lo, numerator, product.lo)
	return exactSum(quotient, rest/denominator)
}

type knot struct{ sin, cos wide }

// knots holds the sine and cosine at even steps up to a right angle. It never changes.
var knots = sumKnots()

func sumKnots() (table [102]knot) {
	const terms = 18
	for i := range table {
		x, term := float64(i)/knotsPerRadian, wide{1, 0}
		for n := 0.0; n < 2*terms; n += 2 {
			table[i].cos, term = table[i].cos.plus(term), term.scaled(x, n+1)
			table[i].sin, term = table[i].sin.plus(term), term.scaled(-x, n+2)
		}
	}
	return table
}

// nearestKnot returns the knot for an angle from 0 to a right angle, and the rest of the angle.
func nearestKnot(x float64) (*knot, float64) {
	i := int(float64(x*knotsPerRadian) + 0.5)
	return &knots[i], x - float64(float64(i)/knotsPerRadian)
}

// sineExcess returns sin d - d, for an angle up to half the step between knots.
func sineExcess(d float64) float64 {
	square := float64(d * d)
	return float64(d * square * (-1.0/6 + float64(square*(1.0/120-float64(square*(1.0/5040))))))
}

// turn returns a cos d + b sin d for such an angle, to which a tiny one is added.
func turn(a, b wide, d, tiny float64) wide {
	square := float64(d * d)
	cosineExcess := float64(square*(-1.0/2+float64(square*(1.0/24-float64(square*(1.0/720)))))) - float64(d*tiny)
	linear := exactProduct(b.hi, d)
	sum := exactSum(a.hi, linear.hi)
	small := a.lo + linear.lo + float64(b.lo*d) + float64(b.hi*(sineExcess(d)+tiny)) + float64(a.hi*cosineExcess)
	return wide{sum.hi, sum.lo + small}
}

// absSin returns the magnitude of the sine of an angle from -π to π.
func absSin(x float64) float64 {
	var tiny float64
	if x = math.Abs(x); x < 0.5/knotsPerRadian {
		return x + sineExcess(x)
	} else if x > halfPiHi {
		x, tiny = 2*halfPiHi-x, 2*halfPiLo
	}
	k, d := nearestKnot(x)
	sine := turn(k.sin, k.cos, d, tiny)
	return sine.hi + sine.lo
}

// cos returns the cosine of a valid latitude, in radians.
func cos(x float64) float64 {
	k, d := nearestKnot(math.Abs(x))
	cosine := turn(k.cos, k.sin.negated(), d, 0)
	return cosine.hi + cosine.lo
}

// asin returns the arcsine of a number from 0 to 1. It takes a larger one as 1.
func asin(x float64) float64 {
	switch {
	case x < 0.5/knotsPerRadian:
		square := float64(x * x)
		return x + float64(x*square*(1.0/6+float64(square*(3.0/40+float64(square*(15.0/336+float64(square*(105.0/3456))))))))
	case x <= 0.5:
		angle := gentleAsin(wide{x, 0})
		return angle.hi + angle.lo
	case x >= 1:
		return halfPiHi
	}
	// The slope is steep here, so go by way of half the complementary angle.
	square := float64((1 - x) / 2)
	root := math.Sqrt(square)
	half := gentleAsin(wide{root, math.FMA(-root, root, square) / (2 * root)})
	return wide{halfPiHi, halfPiLo}.plus(half.plus(half).negated()).hi
}

// gentleAsin improves on package math by a step of Newton's method, for a sine up to a half.
func gentleAsin(x wide) wide {
	guess := math.Asin(x.hi)
	k, d := nearestKnot(guess)
	sine := turn(k.sin, k.cos, d, 0)
	return wide{guess, (x.hi - sine.hi - sine.lo + x.lo) / math.Sqrt(1-float64(x.hi*x.hi))}
}
