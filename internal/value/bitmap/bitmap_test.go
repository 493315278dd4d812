package bitmap

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomBitmap is noise, or all zeros or all ones with a few exceptions.
func randomBitmap(r *rand.Rand, n int) []byte {
	b, changes := bytes.Repeat([]byte{byte(-r.IntN(2))}, n), min(n, r.IntN(3))
	if r.IntN(2) == 0 {
		changes = 2 * n
	}
	for range changes {
		b[r.IntN(n)] = byte(r.Uint32())
	}
	return b
}

func TestCountAndFindMatchSingleBits(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 3000 {
		n := 1 + r.IntN(1<<r.IntN(10))
		if round == 0 {
			n = countBlockBytes + 1000
		}
		b, first := randomBitmap(r, n), r.Int64N(int64(n)*8)
		span := Range{first, first + r.Int64N(int64(n)*8-first)}
		if round == 0 {
			span = Range{3, int64(n)*8 - 3}
		}
		set, firstWith := int64(0), map[bool]int64{false: -1, true: -1}
		for at := span.Last; at >= span.First; at-- {
			if firstWith[Get(b, at)] = at; Get(b, at) {
				set++
			}
		}
		if got := Count(b, span); got != set {
			t.Fatalf("%v of %.40x: counted %d, want %d", span, b, got, set)
		}
		for on, want := range firstWith {
			if got := Find(b, span, on); got != want {
				t.Fatalf("%v of %.40x: found %v at %d, want %d", span, b, on, got, want)
			}
		}
	}
}

func TestCombineMatchesSingleBits(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for round := range 400 {
		op, sources := Operator(round%8), make([][]byte, 1+r.IntN(5))
		if op == Not {
			sources = sources[:1]
		} else if Diff <= op && op <= AndOr {
			sources = append(sources, nil)
		}
		for i := range sources {
			if sources[i] = randomBitmap(r, r.IntN(3*blockBytes>>r.IntN(8))); round%3 == 0 && i > 0 {
				sources[i] = randomBitmap(r, len(sources[0]))
			}
		}
		longest := slices.MaxFunc(sources, func(a, b []byte) int { return len(a) - len(b) })
		want := make([]byte, len(longest))
		for at := range int64(len(want)) * 8 {
			first, all := Get(sources[0], at), 0
			for _, source := range sources {
				if Get(source, at) {
					all++
				}
			}
			Set(want, at, [...]bool{
				And: all == len(sources), Or: all > 0, Xor: all%2 == 1, One: all == 1, Not: all == 0,
				Diff: first && all == 1, Diff1: !first && all > 0, AndOr: first && all > 1,
			}[op])
		}
		for _, dst := range [][]byte{randomBitmap(r, len(want)), longest} {
			if Combine(op, dst, sources); !bytes.Equal(dst, want) {
				t.Fatalf("round %d: operator %d is wrong on %d sources", round, op, len(sources))
			}
		}
	}
}

func TestFieldsMatchBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20_000 {
		f := Field{At: r.Int64N(24), Width: uint8(1 + r.IntN(64))}
		f.Signed = f.Width == 64 || r.IntN(2) == 0
		b := randomBitmap(r, int(f.End())+r.IntN(2))
		increment := []int64{int64(r.Uint64()) >> r.IntN(64), math.MinInt64, math.MaxInt64}[max(r.IntN(10)-7, 0)]
		sum := new(big.Int).Add(big.NewInt(f.Get(b)), big.NewInt(increment))
		least, most := f.limits()
		clamped := sum
		if sum.Cmp(big.NewInt(least)) < 0 {
			clamped = big.NewInt(least)
		} else if sum.Cmp(big.NewInt(most)) > 0 {
			clamped = big.NewInt(most)
		}
		if got, _ := f.Add(f.Get(b), increment, Saturate); got != clamped.Int64() {
			t.Fatalf("%+v: %v saturates to %d", f, sum, got)
		}
		if _, ok := f.Add(f.Get(b), increment, Fail); ok != (clamped == sum) {
			t.Fatalf("%+v: %v fits: %v", f, sum, ok)
		}
		want := slices.Clone(b)
		for i := range int(f.Width) {
			Set(want, f.At+int64(i), sum.Bit(int(f.Width)-1-i) == 1)
		}
		wrapped, _ := f.Add(f.Get(b), increment, Wrap)
		if f.Set(b, wrapped); !bytes.Equal(b, want) || f.Get(b) != wrapped {
			t.Fatalf("%+v: %v wraps to %d in %x, want %x", f, sum, wrapped, b, want)
		}
	}
}
