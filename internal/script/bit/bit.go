// Package bit is the Lua library of that name: operations on 32-bit integers, whose results are signed.
package bit

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// Open returns the library.
func Open(s *lua.State) *lua.Table {
	return s.NewLibrary([]lua.Export{
		{Name: "tobit", Func: unary(func(x uint32) uint32 { return x })},
		{Name: "bnot", Func: unary(func(x uint32) uint32 { return ^x })},
		{Name: "band", Func: fold(func(x, y uint32) uint32 { return x & y })},
		{Name: "bor", Func: fold(func(x, y uint32) uint32 { return x | y })},
		{Name: "bxor", Func: fold(func(x, y uint32) uint32 { return x ^ y })},
		{Name: "lshift", Func: shift(func(x uint32, n int) uint32 { return x << n })},
		{Name: "rshift", Func: shift(func(x uint32, n int) uint32 { return x >> n })},
		{Name: "arshift", Func: shift(func(x uint32, n int) uint32 { return uint32(int32(x) >> n) })},
		{Name: "rol", Func: shift(bits.RotateLeft32)},
		{Name: "ror", Func: shift(func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) })},
		{Name: "bswap", Func: unary(bits.ReverseBytes32)},
		{Name: "tohex", Func: toHex},
	})
}

// operand rounds an argument to even, modulo 2^32. Adding the bias leaves that in the low bits of the double, and
// gives Redis's results for numbers beyond 2^51 too.
func operand(s *lua.State, i int) uint32 {
	const bias = 1<<52 + 1<<51
	f := s.CheckNumber(i)
	if math.IsNaN(f) {
		return 0
	}
	return uint32(math.Float64bits(f + bias))
}

func result(s *lua.State, x uint32) int { return s.Return(s.NewNumber(float64(int32(x)))) }

func unary(op func(uint32) uint32) lua.Func {
	return func(s *lua.State) int { return result(s, op(operand(s, 1))) }
}

func fold(op func(x, y uint32) uint32) lua.Func {
	return func(s *lua.State) int {
		x := operand(s, 1)
		for i := s.Top(); i > 1; i-- {
			x = op(x, operand(s, i))
		}
		return result(s, x)
	}
}

func shift(op func(x uint32, n int) uint32) lua.Func {
	return func(s *lua.State) int { return result(s, op(operand(s, 1), int(operand(s, 2)%32))) }
}

func toHex(s *lua.State) int {
	const maxDigits = 8
	x, digits, format := operand(s, 1), int64(maxDigits), "%08x"
	if s.Top() > 1 {
		digits = int64(int32(operand(s, 2)))
	}
	if digits < 0 {
		digits, format = -digits, "%08X"
	}
	return s.Return(s.NewString(fmt.Appendf(nil, format, x)[maxDigits-min(digits, maxDigits):]))
}
