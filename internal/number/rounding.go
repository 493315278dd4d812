package number

import "math"

// ExactSum returns a + b, and what rounding has left out of that.
func ExactSum(a, b float64) (sum, rest float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// ExactProduct returns a * b, and what rounding has left out of that.
func ExactProduct(a, b float64) (product, rest float64) {
	product = float64(a * b) // the conversion forbids a fused operation
	return product, math.FMA(a, b, -product)
}
