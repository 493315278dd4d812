package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

const refused = "refused"

// A spelling is a text, the score that ZADD stores for it, and the result of
// INCRBYFLOAT by it on a new key, or "" if that is valid but too long to list.
type spelling struct{ text, score, sum string }

func spellings() []spelling {
	zeros := func(n int) string { return strings.Repeat("0", n) }
	list := []spelling{
		{"+1", "1", "1"}, {"007", "7", "7"}, {".5", "0.5", "0.5"}, {"5.", "5", "5"}, {"1E5", "100000", "100000"},
		{"-0", "-0", "0"}, {"0e999999999999999999999", "0", "0"}, {"-1e-30", "-1e-30", "0"},
		{"inf", "inf", "inf"}, {"-INFinity", "-inf", "-inf"},
		{"0x10", "16", "16"}, {"0x1e5", "485", "485"}, {"-0X.8P-1", "-0.25", "-0.25"},
		{"1234.56789012", "1234.56789012", "1234.56789012000000005"},
		{"1e-6", "0.000001", "0.000001"}, {"1.5e-6", "1.5e-6", "0.0000015"},
		{"0.00123456789012345", "0.00123456789012345", "0.00123456789012345"},
		{"0.000123456789012345", "1.23456789012345e-4", "0.00012345678901234"},
		{"4611686018427387904", "4611686018427387904", "4611686018427387904"},
		{"4611686018427388928", "4611686018427389000", "4611686018427388928"},
		{"1e19", "1e+19", "1" + zeros(19)}, {"1e23", "99999999999999990000000", "1" + zeros(23)},
		{"1234567890123456789012345", "1.2345678901234568e+24", "1234567890123456788955136"},
		{"2.5e-324", "5e-324", "0"}, {"0x1.8p-1075", "5e-324", "0"}, {"0x1p-1075", refused, "0"},
		{"1e-342", "0", "0"}, {"1e-343", refused, "0"}, {"1.0e-342", refused, "0"},
		{"1." + zeros(18) + "e-324", "0", "0"}, {"1." + zeros(19) + "e-330", refused, "0"},
		{"2e-4951", refused, "0"}, {"0x1p-16445", refused, "0"}, {"0x1.8p-16446", refused, "0"},
		{"1" + zeros(4920) + "e-4920", "1", "1"},
		{zeros(5118) + "1", "1", "1"}, {zeros(5119) + "1", "1", refused},
		{"0." + zeros(100000) + "1e100001", "1", refused},
		{"9007199254740993." + zeros(6000), "9007199254740992", refused},
		{"9007199254740993." + zeros(6000) + "1", "9007199254740994", refused},
		{"1" + zeros(18) + "e308", "inf", ""}, {"1e309", refused, ""}, {"1.18e4932", refused, ""},
	}
	for _, text := range []string{
		"", " 1", "1 ", "\t1", "1\x00", "+", "+-1", ".", "1e", "1e+", "e5", "1.2.3", "1_0", "0b1", "1p1",
		"0x", "0x.", "0x1p", "0x1_0", "infinit", "nan", "nan(1)",
		"1.19e4932", "1e-4951", "0x1p16384", "0x1p-16446", "1e999999999", "1e-999999999", "1e18446744073709551617",
	} {
		list = append(list, spelling{text, refused, refused})
	}
	return list
}

func score(text string) string {
	f, ok := ParseFloat([]byte(text))
	if !ok {
		return refused
	}
	return string(AppendFloat(nil, f))
}

func TestScores(t *testing.T) {
	for _, s := range spellings() {
		if got := score(s.text); got != s.score {
			t.Errorf("%.40q is %s, want %s", s.text, got, s.score)
		}
	}
}

func TestParseBound(t *testing.T) {
	for text, want := range map[string]float64{
		"": 0, "\x001": 0, "\n 1": 1, "1\x00x": 1, " 0x2": 2, "1e-999": 0, "-1e999": math.Inf(-1),
	} {
		if got, ok := ParseBound([]byte(text)); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{" ", "1 ", "nan", "(1", "-"} {
		if got, ok := ParseBound([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

// randomFloat returns a finite double of one of the shapes that print differently.
func randomFloat(rng *rand.Rand) float64 {
	raw := rng.Uint64()
	switch rng.IntN(6) {
	case 0:
		return math.Float64frombits(raw>>63<<63 | rng.Uint64N(0x7ff<<52))
	case 1:
		return math.Float64frombits(raw >> (12 + rng.IntN(52))) // denormal
	case 2:
		return math.Float64frombits(rng.Uint64N(0x7fe)<<52 + 1<<52 + raw%3 - 1) // beside a power of two
	case 3:
		return math.Ldexp(float64(int64(raw)>>rng.IntN(64)), rng.IntN(120)-90)
	case 4:
		return float64(int64(raw)>>rng.IntN(64)) / math.Pow10(rng.IntN(12))
	}
	f, _ := strconv.ParseFloat(strconv.Itoa(rng.IntN(1000))+"e"+strconv.Itoa(rng.IntN(630)-325), 64)
	return f
}

func TestFloatsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 40_000 {
		f := randomFloat(rng)
		text := AppendFloat(nil, f)
		ours, ok := ParseFloat(text)
		theirs, err := strconv.ParseFloat(string(text), 64)
		if !ok || err != nil || ours != f || theirs != f || len(text) > MaxFloatLen {
			t.Fatalf("%v is printed as %s and read as %v", f, text, ours)
		}
	}
}

func TestScalingPowers(t *testing.T) {
	for exp := -1137; exp <= 960; exp++ {
		mant, mantExp, decimalExp := scalingPower(exp)
		exact, _ := new(big.Rat).SetString("1e" + strconv.Itoa(decimalExp))
		want := new(big.Float).SetPrec(64).SetRat(exact)
		if got := new(big.Float).SetUint64(mant); got.SetMantExp(got, mantExp).Cmp(want) != 0 {
			t.Fatalf("1e%d is %v", decimalExp, got)
		}
	}
}

func FuzzParseFloat(f *testing.F) {
	for _, s := range spellings() {
		f.Add(s.text[:min(len(s.text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := ParseFloat([]byte(text))
		if bound, boundOK := ParseBound([]byte(text)); ok && (!boundOK || bound != got) {
			t.Fatalf("%q is %v as a score and %v as a bound", text, got, bound)
		}
		lower := strings.ToLower(text)
		if strings.Contains(lower, "x") && !strings.Contains(lower, "p") {
			text += "p0"
		}
		want, err := strconv.ParseFloat(text, 64)
		mustAccept := err == nil && want != 0 && !strings.Contains(lower, "_") && !math.IsNaN(want)
		if len(text) < 500 && (ok && (got != want || err != nil && !math.IsInf(want, 0)) || mustAccept && !ok) {
			t.Fatalf("%q is %v, %v; strconv gives %v, %v", text, got, ok, want, err)
		}
	})
}

func TestEverydayValuesDoNotAllocate(t *testing.T) {
	dst := make([]byte, 0, 64)
	for _, s := range []string{"12345", "-10.50", "0.30000000000000004", "1.5e10"} {
		text := []byte(s)
		if n := testing.AllocsPerRun(10, func() {
			i, _ := ParseInt(text)
			f, _ := ParseFloat(text)
			x, _ := ParseExtended(text)
			AppendInt(dst, i)
			AppendFloat(dst, f)
			x.Add(x).Append(dst)
		}); n != 0 {
			t.Errorf("%s: %v allocations", s, n)
		}
	}
}

func BenchmarkParseFloat(b *testing.B) {
	text := []byte("12345.678")
	for b.Loop() {
		ParseFloat(text)
	}
}

func BenchmarkAppendFloat(b *testing.B) {
	dst := make([]byte, 0, MaxFloatLen)
	for b.Loop() {
		AppendFloat(dst, 12345.678)
	}
}

func TestAppendDigits(t *testing.T) {
	for four := range uint64(10_000) {
		for _, n := range []uint64{four, four * 1e4, four * 1_0001_0001_0001, math.MaxUint64 - four} {
			if got, want := string(appendDigits([]byte("x"), n)), "x"+strconv.FormatUint(n, 10); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func TestFewPlacesAgreesWithGrisu(t *testing.T) {
	rng, taken := rand.New(rand.NewPCG(1, 1)), 0
	const trials = 1_000_000
	for range trials {
		f := float64(rng.Int64N(1<<rng.IntN(48))+1) / math.Pow10(1+rng.IntN(4))
		if value, scale, ok := fewPlaces(f); ok && f != math.Trunc(f) {
			taken++
			if want, wantScale := grisu2(f); value != want || scale != wantScale {
				t.Fatalf("%v: got %de%d, want %de%d", f, value, scale, want, wantScale)
			}
		}
	}
	if taken < trials/2 {
		t.Errorf("the shortcut took only %d of %d", taken, trials)
	}
}
