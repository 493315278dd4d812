package glob

import (
	"strings"
	"testing"
)

// The expected results are those of KEYS on Redis 8.8.
var cases = []struct {
	pattern, s string
	want       bool
}{
	{"", "", true},
	{"*", "", true},
	{"**", "", false},
	{"", "a", false},
	{"?", "", false},
	{"a**", "a", true},
	{"user:*", "user:1/x", true},
	{"user:*", "use", false},
	{"*:1", "user:1:1", true},
	{"ab*b", "ab", false},
	{"*ab*", "aab", true},
	{"*ab?", "ababab", false},
	{"*ab?", "abababc", true},
	{"h?llo", "hállo", false},
	{"h??llo", "hállo", true},
	{"[a-c]", "b", true},
	{"[c-a]", "b", true},
	{"[^a-c]", "b", false},
	{"[!a]", "b", false},
	{"[]", "]", false},
	{"[^]", "x", true},
	{"[", "[", false},
	{"[^", "x", true},
	{"[ab", "b", true},
	{"[a*", "*", true},
	{"[a-]", "^", true},
	{"[a-]", "-", false},
	{`[\]]`, "]", true},
	{`[\`, `\`, true},
	{`a\`, `a\`, true},
	{`\*`, "*", true},
	{`\*`, "a", false},
	{"[a-\xff]", "z", false},
	{"[a-\xff]", "0", true},
	{"[\x80-\xff]", "\xc3", true},
	{strings.Repeat("*a", 1000) + "*", strings.Repeat("a", 1001), true},
	{strings.Repeat("*a", 1001), strings.Repeat("a", 1001), false},
	// These would outlast the test's deadline if matching backtracked freely.
	{strings.Repeat("a*", 100) + "b", strings.Repeat("a", 5000), false},
	{strings.Repeat("*?", 100) + "[b]", strings.Repeat("a", 5000), false},
}

func TestMatch(t *testing.T) {
	for _, c := range cases {
		if got := Match([]byte(c.pattern), []byte(c.s)); got != c.want {
			t.Errorf("Match(%.40q, %.40q) = %v", c.pattern, c.s, got)
		}
	}
}

func TestMatchFold(t *testing.T) {
	for pattern, want := range map[string]bool{
		"HZ": true, "*Z": true, "[G-I]z": true, `\Hz`: true, "[H]z": true,
		`[\H]z`: false, "[^H]z": false, "[Z-a]z": false,
	} {
		if got := MatchFold([]byte(pattern), []byte("hz")); got != want {
			t.Errorf("MatchFold(%q, hz) = %v", pattern, got)
		}
	}
}

func TestMatchAllocatesNothing(t *testing.T) {
	pattern, s := []byte(`u*:[0-9]?*\x*z`), []byte("user:12:x:z")
	allocs := testing.AllocsPerRun(10, func() {
		if !Match(pattern, s) || !MatchFold(pattern, s) {
			t.Error("no match")
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// naive tracks every prefix of s that the pattern so far can match. It shares
// single elements with the real matcher; the test against Redis covers those.
func naive(pattern, s []byte, fold bool) bool {
	if len(s) == 0 {
		return len(pattern) == 0 || string(pattern) == "*"
	}
	reached := make([]bool, len(s)+1)
	reached[0] = true
	for len(pattern) > 0 {
		next := make([]bool, len(s)+1)
		width := 1
		if pattern[0] == '*' {
			for i := range next {
				next[i] = reached[i] || i > 0 && next[i-1]
			}
		} else {
			for i, c := range s {
				var ok bool
				width, ok = matchOne(pattern, c, fold)
				next[i+1] = reached[i] && ok
			}
		}
		reached, pattern = next, pattern[width:]
	}
	return reached[len(s)]
}

func FuzzMatch(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.pattern), []byte(c.s))
	}
	f.Fuzz(func(t *testing.T, pattern, s []byte) {
		pattern, s = pattern[:min(len(pattern), 200)], s[:min(len(s), 200)]
		for _, fold := range []bool{false, true} {
			if got, want := match(pattern, s, fold), naive(pattern, s, fold); got != want {
				t.Errorf("match(%q, %q, fold=%v) = %v, want %v", pattern, s, fold, got, want)
			}
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	s := []byte("session:0123456789abcdef:cart")
	for _, text := range []string{"session:*", "*:cart", "*x*", "*[x-z]?*"} {
		pattern := []byte(text)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				Match(pattern, s)
			}
		})
	}
}
