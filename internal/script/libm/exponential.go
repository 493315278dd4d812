package libm

import "math"

func ln2() pair { return pair{math.Ln2, 2.3190468138462996e-17} }

const (
	stepBits = 6
	steps    = 1 << stepBits
)

// powersOfTwo holds 2^(i/steps). It never changes.
var powersOfTwo = func() (table [steps]pair) {
	step := exact(2)
	for range stepBits {
		step = step.sqrt()
	}
	table[0] = exact(1)
	for i := 1; i < steps; i++ {
		table[i] = table[i-1].times(step)
	}
	return table
}()

// exp returns e to the x as a fraction near 1 and a power of two.
func exp(x pair) (fraction pair, exponent int) {
	const sixth = 0x1.5555555555555p-3
	k := math.RoundToEven(x.high * (steps / math.Ln2))
	r := x.minus(ln2().times(exact(k / steps)))
	// Of the series for e^r - 1, only the first terms need both halves.
	h := r.high
	tail := h * h * h * h * (1.0/24 + h*(1.0/120+h*(1.0/720+h*(1.0/5040+h*(1.0/40320+h/362880)))))
	square := r.times(r)
	late := square.times(r).times(pair{sixth, 1.0/6 - sixth}).plus(exact(tail))
	early := r.plus(pair{square.high / 2, square.low / 2}).plus(exact(1))
	return early.plus(late).times(powersOfTwo[int(k)&(steps-1)]), int(k) >> stepBits
}

func roundedExp(x pair) float64 {
	if math.Abs(x.high) > 800 {
		return math.Exp(x.high)
	}
	fraction, exponent := exp(x)
	return math.Ldexp(fraction.high, exponent)
}

// log improves an estimate by one step of Newton's method. x is positive and finite.
func log(x float64) pair {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = fraction*2, exponent-1
	}
	estimate := math.Log(fraction)
	inverse, k := exp(exact(-estimate))
	miss := inverse.times(exact(math.Ldexp(fraction, k))).minus(exact(1))
	return miss.plus(exact(estimate)).plus(ln2().times(exact(float64(exponent))))
}

// Exp returns e to the x.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	return roundedExp(exact(x))
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	switch {
	case x < 0:
		return math.NaN()
	case x == 0:
		return math.Inf(-1)
	case !isFinite(x):
		return x
	}
	return log(x).high
}

// Log10 returns the decimal logarithm of x. C's is not the nearest double, but
// what comes of adding the logarithms of the fraction and the power of two.
func Log10(x float64) float64 {
	const log2High, log2Low = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	if x <= 0 || !isFinite(x) {
		return Log(x)
	}
	fraction, exponent := math.Frexp(x)
	if exponent > 0 {
		fraction, exponent = fraction*2, exponent-1
	}
	k := float64(exponent)
	return float64(k*log2Low) + float64(math.Log10E*Log(fraction)) + float64(k*log2High)
}

// Pow returns x to the y.
func Pow(x, y float64) float64 {
	whole := y == math.Trunc(y)
	odd := whole && math.Abs(y) < 1<<53 && int64(y)&1 == 1
	switch {
	case y == 2:
		return x * x
	case y == 0 || x == 1:
		return 1
	case math.IsNaN(x) && odd:
		return math.Abs(x)
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	case x == 0 || !isFinite(x) || !isFinite(y):
		return math.Pow(x, y)
	case x < 0 && !whole:
		return invalid()
	case x < 0 && odd:
		return -Pow(-x, y)
	}
	x = math.Abs(x)
	if whole && math.Abs(y) <= 64 && x > 1e-4 && x < 1e4 {
		return wholePower(x, int(y))
	}
	logarithm := log(x)
	if rough := logarithm.high * y; math.Abs(rough) > 800 || rough == 0 {
		return math.Exp(rough)
	}
	return roundedExp(logarithm.times(exact(y)))
}

// wholePower squares and multiplies. Nothing on the way may overflow.
func wholePower(x float64, n int) float64 {
	result, base := exact(1), exact(x)
	for rest := max(n, -n); rest > 0; rest >>= 1 {
		if rest&1 == 1 {
			result = result.times(base)
		}
		base = base.times(base)
	}
	if n < 0 {
		result = exact(1).over(result)
	}
	return result.high
}

// Mod returns the remainder of x over y, with the sign of x.
func Mod(x, y float64) float64 {
	switch {
	case math.IsNaN(x) && (!math.Signbit(x) || !math.IsNaN(y)):
		return x
	case math.IsNaN(y):
		return y
	case y == 0 || !isFinite(x):
		return invalid()
	}
	// Each round takes off a multiple of y that is small enough for the rest to be exact. Package math goes bit by bit.
	const quotientBits = 50
	rest, y := math.Abs(x), math.Abs(y)
	for rest >= y {
		step := y
		if rest/y > 1<<(quotientBits+1) {
			step = math.Ldexp(y, math.Ilogb(rest)-math.Ilogb(y)-quotientBits)
		}
		if rest = math.FMA(-math.Trunc(rest/step), step, rest); rest < 0 {
			rest += step
		}
	}
	return math.Copysign(rest, x)
}

// The hyperbolic functions of C are these formulas, and not the nearest doubles.

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	size, half := math.Abs(x), math.Copysign(0.5, x)
	switch t := math.Expm1(size); {
	case !isFinite(x) || size < 0x1p-28:
		return x
	case size < 1:
		return half * (2*t - t*t/(t+1))
	case size < 22:
		return half * (t + t/(t+1))
	}
	return halfExp(half, size)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return x
	case size < math.Ln2/2:
		t := math.Expm1(size)
		return 1 + t*t/(2*(1+t))
	case size < 22:
		t := Exp(size)
		return t/2 + 0.5/t
	default:
		return halfExp(0.5, size)
	}
}

func halfExp(half, x float64) float64 {
	if whole := Exp(x); isFinite(whole) {
		return half * whole
	}
	root := Exp(x / 2)
	return half * root * root
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return x
	case size < 1:
		t := math.Expm1(-2 * size)
		return math.Copysign(t/(t+2), x)
	default:
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	}
}
