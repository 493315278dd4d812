package lcs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestKnownAnswers(t *testing.T) {
	for _, tc := range []struct {
		a, b, common string
		want         []Match
	}{
		{"", "", "", nil},
		{"abc", "", "", nil},
		{"", "abc", "", nil},
		{"abc", "xyz", "", nil},
		{"ohmytext", "mynewtext", "mytext", []Match{{4, 5, 4}, {2, 0, 2}}},
		{"ab", "ba", "b", []Match{{1, 0, 1}}},
		{"aaa", "a", "a", []Match{{2, 0, 1}}},
	} {
		a, b := []byte(tc.a), []byte(tc.b)
		got := new(Finder).Matches(a, b)
		common := string(AppendSubsequence(nil, a, got))
		if n := new(Finder).Length(a, b); !slices.Equal(got, tc.want) || common != tc.common || n != len(common) {
			t.Errorf("%q, %q: got %v, %q, %d; want %v, %q", a, b, got, common, n, tc.want, tc.common)
		}
	}
}

func randomText(rng *rand.Rand, n, alphabet int) []byte {
	text := make([]byte, n)
	for i := range text {
		text[i] = byte(rng.IntN(alphabet))
	}
	return text
}

// randomPair favours small alphabets, which have the most ties.
func randomPair(rng *rand.Rand) (a, b []byte) {
	alphabet := 1 << rng.IntN(9)
	return randomText(rng, rng.IntN(2<<rng.IntN(9)), alphabet), randomText(rng, rng.IntN(2<<rng.IntN(9)), alphabet)
}

// textbook returns the subsequence from a full table of lengths.
func textbook(a, b []byte) (common []byte) {
	cell := make([][]int, len(a)+1)
	for i := range cell {
		cell[i] = make([]int, len(b)+1)
		for j := 1; i > 0 && j <= len(b); j++ {
			cell[i][j] = max(cell[i-1][j], cell[i][j-1])
			if a[i-1] == b[j-1] {
				cell[i][j] = cell[i-1][j-1] + 1
			}
		}
	}
	for i, j := len(a), len(b); cell[i][j] > 0; {
		switch {
		case a[i-1] == b[j-1]:
			common, i, j = append(common, a[i-1]), i-1, j-1
		case cell[i][j-1] == cell[i][j]:
			j--
		default:
			i--
		}
	}
	slices.Reverse(common)
	return common
}

func TestAgainstFullTable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		a, b := randomPair(rng)
		got, want := AppendSubsequence(nil, a, new(Finder).Matches(a, b)), textbook(a, b)
		if n := new(Finder).Length(a, b); !slices.Equal(got, want) || n != len(want) {
			t.Fatalf("%q, %q: got %q and length %d, want %q", a, b, got, n, want)
		}
	}
}

func TestAgainstRedis(t *testing.T) {
	c := testkit.Dial(t, testkit.StartRedis(t))
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		a, b := randomPair(rng)
		c.Send("MSET", "a", string(a), "b", string(b))
		c.Send("LCS", "a", "b")
		c.Send("LCS", "a", "b", "IDX", "WITHMATCHLEN")
		c.Flush()
		c.Receive()
		common := c.Receive().Text
		var want []Match
		for _, m := range c.Receive().Field("matches").Items {
			inA, inB := m.Items[0].Items[0], m.Items[1].Items[0]
			want = append(want, Match{int(inA.Int()), int(inB.Int()), int(m.Items[2].Int())})
		}
		if got := new(Finder).Matches(a, b); !slices.Equal(got, want) || string(AppendSubsequence(nil, a, got)) != common {
			t.Fatalf("%q, %q:\n got %v\nwant %v", a, b, got, want)
		}
	}
}

func BenchmarkMatches(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 6))
	x, y := randomText(rng, 10000, 26), randomText(rng, 10000, 26)
	b.ReportAllocs()
	for b.Loop() {
		new(Finder).Matches(x, y)
	}
}
