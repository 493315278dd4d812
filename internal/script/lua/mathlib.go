package lua

import (
	"math"

	"github.com/sorreldb/sorrel/internal/script/libm"
)

func (s *State) mathLibrary() *Table {
	const radiansPerDegree = float64(math.Pi) / 180
	library := s.NewLibrary([]Export{
		{"abs", ofOne(math.Abs)}, {"acos", ofOne(libm.Acos)}, {"asin", ofOne(libm.Asin)},
		{"atan2", ofTwo(libm.Atan2)}, {"atan", ofOne(libm.Atan)}, {"ceil", ofOne(math.Ceil)},
		{"cosh", ofOne(libm.Cosh)}, {"cos", ofOne(libm.Cos)},
		{"deg", ofOne(func(x float64) float64 { return x / radiansPerDegree })},
		{"exp", ofOne(libm.Exp)}, {"floor", ofOne(math.Floor)}, {"fmod", ofTwo(libm.Mod)},
		{"frexp", splitExponent}, {"ldexp", scale}, {"log10", ofOne(libm.Log10)}, {"log", ofOne(libm.Log)},
		{"max", extreme(greater)}, {"min", extreme(lesser)},
		{"modf", splitFraction}, {"pow", ofTwo(libm.Pow)},
		{"rad", ofOne(func(x float64) float64 { return x * radiansPerDegree })},
		{"random", random},
		{"randomseed", func(s *State) int { s.random = uint64(uint32(s.CheckInt(1)))<<16 | seedLowBits; return 0 }},
		{"sinh", ofOne(libm.Sinh)}, {"sin", ofOne(libm.Sin)}, {"sqrt", ofOne(math.Sqrt)},
		{"tanh", ofOne(libm.Tanh)}, {"tan", ofOne(libm.Tan)},
	})
	for name, f := range map[string]func(float64) float64{"floor": math.Floor, "ceil": math.Ceil, "abs": math.Abs} {
		s.AddShortcut(library.Field(name), quickOfOne(f))
	}
	s.AddShortcut(library.Field("max"), quickExtreme(greater))
	s.AddShortcut(library.Field("min"), quickExtreme(lesser))
	library.SetField("pi", Number(math.Pi))
	library.SetField("huge", Number(math.Inf(1)))
	library.SetField("mod", library.Field("fmod"))
	return library
}

func ofOne(f func(float64) float64) Func {
	return func(s *State) int { return s.Return(s.NewNumber(f(s.CheckNumber(1)))) }
}

func quickOfOne(f func(float64) float64) Shortcut {
	return func(s *State, args []Value) Value {
		if len(args) == 1 {
			if x, ok := args[0].(Number); ok {
				return s.looseNumber(f(float64(x)))
			}
		}
		return nil
	}
}

// ofTwo checks its second argument first, as Redis's build does.
func ofTwo(f func(a, b float64) float64) Func {
	return func(s *State) int {
		b := s.CheckNumber(2)
		return s.Return(s.NewNumber(f(s.CheckNumber(1), b)))
	}
}

func greater(a, b float64) bool { return a > b }
func lesser(a, b float64) bool  { return a < b }

func quickExtreme(better func(a, b float64) bool) Shortcut {
	return func(_ *State, args []Value) Value {
		if len(args) != 2 {
			return nil
		}
		a, firstOK := args[0].(Number)
		b, secondOK := args[1].(Number)
		switch {
		case !firstOK || !secondOK:
			return nil
		case better(float64(b), float64(a)):
			return args[1]
		}
		return args[0]
	}
}

func extreme(better func(a, b float64) bool) Func {
	return func(s *State) int {
		best := s.CheckNumber(1)
		for i := 2; i <= s.Top(); i++ {
			if n := s.CheckNumber(i); better(n, best) {
				best = n
			}
		}
		s.Spend(s.Top())
		return s.Return(s.NewNumber(best))
	}
}

func splitExponent(s *State) int {
	fraction, exponent := math.Frexp(s.CheckNumber(1))
	return s.Return(Number(fraction)) + s.Return(Number(exponent))
}

func scale(s *State) int {
	exponent := s.CheckInt(2)
	return s.Return(Number(math.Ldexp(s.CheckNumber(1), exponent)))
}

func splitFraction(s *State) int {
	x := s.CheckNumber(1)
	whole, fraction := math.Modf(x)
	switch {
	case math.IsInf(x, 0):
		fraction = math.Copysign(0, x)
	case math.IsNaN(x):
		whole, fraction = x, x
	}
	return s.Return(Number(whole)) + s.Return(Number(fraction))
}

// The generator is POSIX's lrand48. Its sequence goes on from script to script.
const (
	seedLowBits      = 0x330e
	firstRandomState = 0x1234abcd<<16 | seedLowBits
)

func random(s *State) int {
	s.random = (s.random*0x5deece66d + 0xb) & (1<<48 - 1)
	r := float64(s.random>>17%math.MaxInt32) / math.MaxInt32
	low := 1
	switch s.Top() {
	case 0:
		return s.Return(Number(r))
	case 1:
	case 2:
		low = s.CheckInt(1)
	default:
		s.Errorf("wrong number of arguments")
	}
	high := s.CheckInt(s.Top())
	if low > high {
		s.ArgError(s.Top(), "interval is empty")
	}
	return s.Return(s.NewNumber(math.Floor(r*float64(int32(high-low+1))) + float64(low)))
}
