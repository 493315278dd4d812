package libm

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestWholePowersAreTheNearestDoubles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		x, n := 0.5+random.Float64(), 3+random.IntN(200)
		power := big.NewFloat(1).SetPrec(300)
		for range n {
			power.Mul(power, big.NewFloat(x))
		}
		if want, _ := power.Float64(); Pow(x, float64(n)) != want {
			t.Errorf("Pow(%v, %d) = %v, want %v", x, n, Pow(x, float64(n)), want)
		}
	}
}

func TestDecimalLogarithmsCountDigits(t *testing.T) {
	for n := range 23 {
		if got := Log10(math.Pow10(n)); got != float64(n) {
			t.Errorf("Log10(1e%d) = %v", n, got)
		}
	}
}

func TestFunctionsAgreeWithPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	arguments := []float64{0, 1, -1, 1e-300, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 500 {
		arguments = append(arguments, random.NormFloat64()*math.Pow10(random.IntN(4)-1))
	}
	for name, both := range map[string][2]func(float64) float64{
		"exp": {Exp, math.Exp}, "log": {Log, math.Log}, "log10": {Log10, math.Log10},
		"sin": {Sin, math.Sin}, "cos": {Cos, math.Cos}, "tan": {Tan, math.Tan},
		"asin": {Asin, math.Asin}, "acos": {Acos, math.Acos}, "atan": {Atan, math.Atan},
		"sinh": {Sinh, math.Sinh}, "cosh": {Cosh, math.Cosh}, "tanh": {Tanh, math.Tanh},
	} {
		for _, x := range arguments {
			got, want := both[0](x), both[1](x)
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got/want-1) > 1e-11 {
				t.Errorf("%s(%v) = %v, and package math gives %v", name, x, got, want)
			}
		}
	}
}

func TestRemaindersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for i := range 5000 {
		x, y := math.Float64frombits(random.Uint64()>>(i%2*10)), math.Float64frombits(random.Uint64()>>(i%3*6))
		if i%5 == 0 { // just below a multiple, where the quotient rounds up
			x = math.Nextafter(y*float64(random.Uint64()>>random.IntN(64)), 0)
		}
		if got, want := Mod(x, y), math.Mod(x, y); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("Mod(%v, %v) = %v, want %v", x, y, got, want)
		}
	}
}
