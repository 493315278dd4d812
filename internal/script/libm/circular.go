package libm

import "math"

const (
	// maxReduced is the largest angle that three doubles of pi reduce precisely.
	maxReduced = 1 << 46
	// tiny is an angle below which a sine is its argument.
	tiny = 0x1p-28
)

// sinCos returns the sine and cosine of an angle up to maxReduced.
func sinCos(x float64) (sin, cos pair) {
	quarters := math.Round(x / (math.Pi / 2))
	r := exact(x)
	for _, part := range [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33} {
		r = r.minus(product(quarters, part))
	}
	// Of the sine's series, only the first terms need both halves.
	const lastPrecise = 8.0
	square, tail := r.times(r), 1.0
	for n := 22.0; n > lastPrecise; n -= 2 {
		tail = 1 - tail*(square.high/(n*(n+1)))
	}
	series := exact(tail)
	for n := lastPrecise; n > 0; n -= 2 {
		series = exact(1).minus(series.times(square).over(exact(n * (n + 1))))
	}
	sin = series.times(r)
	cos = exact(1).minus(sin.times(sin)).sqrt()
	for range int64(quarters) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

// circular applies a function of the sine and cosine, or the plain one to an extreme angle.
func circular(x float64, plain func(float64) float64, precise func(sin, cos pair) pair) float64 {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return x
	case math.IsInf(x, 0):
		return invalid()
	case size > maxReduced || size < tiny:
		return plain(x)
	}
	return precise(sinCos(x)).high
}

// Sin returns the sine of x.
func Sin(x float64) float64 { return circular(x, math.Sin, func(sin, _ pair) pair { return sin }) }

// Cos returns the cosine of x.
func Cos(x float64) float64 { return circular(x, math.Cos, func(_, cos pair) pair { return cos }) }

// Tan returns the tangent of x.
func Tan(x float64) float64 { return circular(x, math.Tan, pair.over) }

// angle improves an estimate by one step of Newton's method.
func angle(y, x pair) float64 {
	estimate := math.Copysign(math.Atan2(y.high, x.high), y.high)
	size := max(math.Abs(y.high), math.Abs(x.high))
	if y.high == 0 || math.Abs(estimate) < 1e-100 || size < 1e-150 || size > 1e150 {
		return estimate
	}
	sin, cos := sinCos(estimate)
	return estimate + y.times(cos).minus(x.times(sin)).high/(x.high*cos.high+y.high*sin.high)
}

// Atan2 returns the angle of the point (x, y).
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) {
		return x
	} else if math.IsNaN(y) {
		return y
	}
	return angle(exact(y), exact(x))
}

// Atan returns the angle whose tangent is x.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Asin returns the angle whose sine is x.
func Asin(x float64) float64 {
	return onUnitCircle(x, func(other pair) float64 { return angle(exact(x), other) })
}

// Acos returns the angle whose cosine is x.
func Acos(x float64) float64 {
	return onUnitCircle(x, func(other pair) float64 { return angle(other, exact(x)) })
}

// onUnitCircle applies f to the other coordinate of a point that has x for one.
func onUnitCircle(x float64, f func(other pair) float64) float64 {
	if math.IsNaN(x) {
		return x
	} else if math.Abs(x) > 1 {
		return math.NaN()
	}
	return f(exact(1).minus(product(x, x)).sqrt())
}
