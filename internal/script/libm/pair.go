package libm

import (
	"math"

	"github.com/sorreldb/sorrel/internal/number"
)

// A pair is the exact sum of two doubles, of which high is the nearest to it.
type pair struct{ high, low float64 }

func exact(x float64) pair { return pair{high: x} }

// normalize takes a sum whose first term is the larger.
func normalize(a, b float64) pair {
	sum := a + b
	return pair{sum, b - (sum - a)}
}

func sum(a, b float64) pair {
	high, low := number.ExactSum(a, b)
	return pair{high, low}
}

func product(a, b float64) pair {
	high, low := number.ExactProduct(a, b)
	return pair{high, low}
}

func (a pair) negated() pair { return pair{-a.high, -a.low} }

func (a pair) plus(b pair) pair {
	high, low := sum(a.high, b.high), sum(a.low, b.low)
	high = normalize(high.high, high.low+low.high)
	return normalize(high.high, high.low+low.low)
}

func (a pair) minus(b pair) pair { return a.plus(b.negated()) }

func (a pair) times(b pair) pair {
	p := product(a.high, b.high)
	return normalize(p.high, p.low+(a.high*b.low+a.low*b.high))
}

func (a pair) over(b pair) pair {
	first := a.high / b.high
	return normalize(first, a.minus(b.times(exact(first))).high/b.high)
}

func (a pair) sqrt() pair {
	root := math.Sqrt(a.high)
	if root == 0 {
		return pair{}
	}
	return normalize(root, a.minus(product(root, root)).high/(2*root))
}

// invalid is the NaN of an invalid operation.
func invalid() float64 { return math.Copysign(math.NaN(), -1) }

func isFinite(x float64) bool { return x-x == 0 }
