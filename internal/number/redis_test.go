package number

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var samples = flag.Int("samples", 50000, "how many random numbers to compare with Redis")

const batch = 1000

func TestScoresPrintAsInRedis(t *testing.T) {
	c := testkit.Dial(t, testkit.StartRedis(t, "--zset-max-listpack-entries", "0"))
	rng := rand.New(rand.NewPCG(5, 6))
	for range *samples / batch {
		var floats [batch]float64
		add, read := []string{"ZADD", "z"}, []string{"ZMSCORE", "z"}
		for i := range floats {
			floats[i] = randomFloat(rng)
			add = append(add, strconv.FormatFloat(floats[i], 'x', -1, 64), strconv.Itoa(i))
			read = append(read, strconv.Itoa(i))
		}
		c.Do("DEL", "z")
		c.Do(add...)
		want := c.Do(read...).Strings()
		for i, f := range floats {
			if got := AppendFloat(nil, f); string(got) != want[i] {
				t.Errorf("%x is printed as %s, want %s", f, got, want[i])
			}
		}
	}
}

// numerals returns the listed spellings and many random ones.
func numerals() []string {
	var texts []string
	for _, s := range spellings() {
		texts = append(texts, s.text)
	}
	rng := rand.New(rand.NewPCG(7, 8))
	for range *samples / 10 {
		texts = append(texts, randomNumeral(rng))
	}
	return texts
}

func textOf(r testkit.Reply) string {
	switch {
	case r.Text == "ERR increment would produce NaN or Infinity":
		return "inf"
	case r.IsError():
		return refused
	}
	return r.Text
}

func TestScoresParseAsInRedis(t *testing.T) {
	c := testkit.Dial(t, testkit.StartRedis(t))
	for i, text := range numerals() {
		if got, want := score(text), textOf(c.Do("ZINCRBY", strconv.Itoa(i), text, "m")); got != want {
			t.Errorf("%.60q is %s, want %s", text, got, want)
		}
	}
}

func TestSumsAsInRedis(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("Redis computes in 80 bits only on x86")
	}
	c := testkit.Dial(t, testkit.StartRedis(t))
	texts := numerals()
	for i, text := range texts {
		start := texts[len(texts)-1-i]
		c.Do("SET", "k", start)
		got, want := sum(start, text), textOf(c.Do("INCRBYFLOAT", "k", text))
		if got != want && (got != "-inf" || want != "inf") {
			t.Errorf("%.60q + %.60q = %.60s, want %.60s", start, text, got, want)
		}
	}
}
