package number

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func sum(a, b string) string {
	x, okX := ParseExtended([]byte(a))
	y, okY := ParseExtended([]byte(b))
	if !okX || !okY {
		return refused
	}
	return string(x.Add(y).Append(nil))
}

func TestSums(t *testing.T) {
	for _, s := range spellings() {
		if got := sum("0", s.text); got != s.sum && (s.sum != "" || got == refused || got == "inf") {
			t.Errorf("%.40q is %.40s, want %s", s.text, got, s.sum)
		}
	}
	for _, tc := range [][3]string{
		{"0.1", "0.2", "0.3"}, {"5", "-5", "0"}, {"0.999999999999999999", "0", "1"},
		{"18446744073709551615", "0.5", "18446744073709551616"},
		{"18446744073709551614", "0.5", "18446744073709551614"},
		{"1e4932", "1e4932", "inf"}, {"-inf", "1e4932", "-inf"}, {"inf", "inf", "inf"}, {"inf", "-inf", "nan"},
	} {
		if got := sum(tc[0], tc[1]); got != tc[2] {
			t.Errorf("%s + %s = %.40s, want %s", tc[0], tc[1], got, tc[2])
		}
	}
}

func TestExtendedOrder(t *testing.T) {
	nan := infinity(true).Add(infinity(false))
	ascending := []Extended{
		nan, infinity(true), ExtendedFromInt(math.MinInt64), ExtendedFromInt(-1),
		{}, ExtendedFromInt(2), ExtendedFromInt(3), infinity(false),
	}
	for i, x := range ascending {
		if x.IsNaN() != (i == 0) || x.IsFinite() != (1 < i && i < 7) {
			t.Errorf("%s is misclassified", x.Append(nil))
		}
		for j, y := range ascending {
			if got := x.Cmp(y); got != max(-1, min(1, i-j)) {
				t.Errorf("%s compared with %s is %d", x.Append(nil), y.Append(nil), got)
			}
		}
	}
}

func TestDenormalsLoseBits(t *testing.T) {
	for text, same := range map[string]string{
		"0x1.8p-16445": "0x2p-16445", "0x2.8p-16445": "0x2p-16445", "0x2.81p-16445": "0x3p-16445",
		"2e-4951": "0x1p-16445", "0xffffffffffffffff.8p-16445": "0x1p-16381",
	} {
		got, ok := ParseExtended([]byte(text))
		if want, _ := ParseExtended([]byte(same)); !ok || got != want {
			t.Errorf("%s is %+v, want %+v", text, got, want)
		}
	}
}

// randomNumeral returns a float's text, now and then at the edge of a range.
func randomNumeral(rng *rand.Rand) string {
	sign, digits := []string{"", "-"}[rng.IntN(2)], rng.Uint64()>>rng.IntN(64)
	switch rng.IntN(8) {
	case 0:
		return fmt.Sprintf("%s0x%x.%xp%d", sign, digits, rng.IntN(16), rng.IntN(200)-130)
	case 1:
		return fmt.Sprintf("%s0x%xp%d", sign, ^uint64(0)<<rng.IntN(64)+digits%2, rng.IntN(140)-130)
	case 2:
		edge := []int{0, 0, 0, 300, -330, 4920, -4960}[rng.IntN(7)]
		return fmt.Sprintf("%s%de%d", sign, digits, edge+rng.IntN(50)-25)
	case 3:
		return fmt.Sprintf("%s%d.%d", sign, digits, rng.Uint64()>>rng.IntN(64))
	}
	return fmt.Sprintf("%s%d.%0*d", sign, digits>>30, rng.IntN(8), rng.IntN(1000))
}

func (x Extended) big() *big.Float {
	f := new(big.Float).SetUint64(x.mant)
	if x.negative {
		f.Neg(f)
	}
	return f.SetMantExp(f, int(x.exp))
}

// checkWithBig compares parsing, adding and printing with math/big at 64 bits,
// away from the limits of the exponent, which math/big does not share.
func checkWithBig(t *testing.T, texts ...string) {
	t.Helper()
	var total Extended
	want := new(big.Float).SetPrec(64)
	for _, text := range texts {
		x, ok := ParseExtended([]byte(text))
		if !ok || x.mant == 0 || x.exp < -2000 || x.exp > 2000 {
			return
		}
		exact, ok := new(big.Rat).SetString(text)
		if !ok || new(big.Float).SetPrec(64).SetRat(exact).Cmp(x.big()) != 0 {
			t.Fatalf("%q is read as %v", text, x.big())
		}
		total = total.Add(x)
		if want.Add(want, x.big()).Cmp(total.big()) != 0 {
			t.Fatalf("%q add up to %v, want %v", texts, total.big(), want)
		}
	}
	printed := strings.TrimSuffix(strings.TrimRight(want.Text('f', 17), "0"), ".")
	if printed == "-0" {
		printed = "0"
	}
	if got := total.Append(nil); string(got) != printed {
		t.Fatalf("the sum of %q is printed as %s, want %s", texts, got, printed)
	}
}

func TestExtendedAgainstBig(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 50000 {
		checkWithBig(t, randomNumeral(rng), randomNumeral(rng))
	}
}

func FuzzExtended(f *testing.F) {
	for _, s := range spellings() {
		f.Add(s.text[:min(len(s.text), 100)], "-0.1")
	}
	f.Add("0x1p64", "-0x8000000000000001p-64")
	f.Fuzz(func(t *testing.T, a, b string) { checkWithBig(t, a, b) })
}
