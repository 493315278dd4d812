package glob

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func randomText(rng *rand.Rand, alphabet string, maxLen int) string {
	text := make([]byte, rng.IntN(maxLen+1))
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

func TestMatchAgreesWithKEYS(t *testing.T) {
	redis := testkit.Dial(t, testkit.StartRedis(t))
	rng := rand.New(rand.NewPCG(1, 2))
	var keys, patterns []string
	for _, c := range cases {
		keys, patterns = append(keys, c.s), append(patterns, c.pattern)
	}
	for range 300 {
		keys = append(keys, randomText(rng, "aaabbcA*?[]^-\\\x00\x80\xff", 5))
	}
	for range 10000 {
		patterns = append(patterns, randomText(rng, "aabc***?[[]]^--\\\x00\x80\xff", 8))
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	for _, key := range keys {
		redis.Do("SET", key, "")
	}
	for _, pattern := range patterns {
		want := redis.Do("KEYS", pattern).Strings()
		slices.Sort(want)
		got := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
			return !Match([]byte(pattern), []byte(key))
		})
		if !slices.Equal(got, want) {
			t.Fatalf("pattern %.40q matches\n%.10q\nbut in Redis\n%.10q", pattern, got, want)
		}
	}
}

func TestMatchFoldAgreesWithCOMMANDLIST(t *testing.T) {
	redis := testkit.Dial(t, testkit.StartRedis(t))
	rng := rand.New(rand.NewPCG(3, 4))
	names := redis.Do("COMMAND", "LIST").Strings()
	slices.Sort(names)
	for range 2000 {
		pattern := randomText(rng, `sSeEZa*?[[]^--\`, 6) + "*"
		want := redis.Do("COMMAND", "LIST", "FILTERBY", "PATTERN", pattern).Strings()
		slices.Sort(want)
		got := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !MatchFold([]byte(pattern), []byte(name))
		})
		if !slices.Equal(got, want) {
			t.Fatalf("pattern %q matches\n%q\nbut in Redis\n%q", pattern, got, want)
		}
	}
}
