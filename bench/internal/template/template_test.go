package template

import (
	"maps"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) *Template {
	t.Helper()
	parsed, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// decode returns the words of each command in a stream.
func decode(t *testing.T, stream []Batch) (commands [][]string) {
	t.Helper()
	for _, b := range stream {
		rest := string(b.Bytes)
		header := func(kind string) int {
			var line string
			line, rest, _ = strings.Cut(rest, "\r\n")
			n, err := strconv.Atoi(strings.TrimPrefix(line, kind))
			if err != nil {
				t.Fatalf("bad header in %q: %v", b.Bytes, err)
			}
			return n
		}
		for range b.Commands {
			words := make([]string, header("*"))
			for i := range words {
				n := header("$")
				words[i], rest = rest[:n], rest[n+2:]
			}
			commands = append(commands, words)
		}
		if rest != "" {
			t.Fatalf("%q follows the batch's %d commands", rest, b.Commands)
		}
	}
	return commands
}

// tally counts how often each value of a placeholder occurs in a stream.
func tally(t *testing.T, stream []Batch) map[string]int {
	t.Helper()
	seen := map[string]int{}
	for _, words := range decode(t, stream) {
		seen[words[0]]++
	}
	return seen
}

func TestPlaceholders(t *testing.T) {
	for text, want := range map[string]string{
		"GET key:{key}":   `GET key:[\w.]{10}`,
		"{rand}-{elem}":   `[\w.]{10}-[\w.]{10}`,
		"{n} {n+9}":       `0 9|1 10`,
		"{digits:3} {id}": `[1-9]\d\d \d{1,10}`,
		"a{pad:3}b":       `axxxb`,
	} {
		for _, words := range decode(t, mustParse(t, text).Once(Space{50, 2}, 8)) {
			if got := strings.Join(words, " "); !regexp.MustCompile("^(" + want + ")$").MatchString(got) {
				t.Errorf("%s gave %q, want %s", text, got, want)
			}
		}
	}
}

func TestDataIsFreshAndOfTheGivenLength(t *testing.T) {
	values := tally(t, mustParse(t, "{data:13}").Once(Space{Keys: 100}, 8))
	if len(values) != 100 {
		t.Errorf("%d distinct values, want 100", len(values))
	}
	for value := range values {
		if len(value) != 13 {
			t.Errorf("%q is not 13 bytes long", value)
		}
	}
}

func TestParseRejects(t *testing.T) {
	for _, text := range []string{"", "PING;", "GET {nope}", "GET {key", "{data}", "{data:0}", "{data:x}", "{key+1}", "{7}"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestSweepVisitsEachElementOnce(t *testing.T) {
	space := Space{Keys: 1001, Elements: 10}
	for text, want := range map[string]int{"{key}": 1001, "{n}": 10, "{elem}": 10010, "{id}": 10010, "{half}": 10010} {
		seen := tally(t, mustParse(t, text).Once(space, 32))
		if len(seen) != want {
			t.Errorf("%s took %d values, want %d", text, len(seen), want)
		}
		for value, n := range seen {
			if n != space.Size()/want {
				t.Fatalf("%s was %q %d times", text, value, n)
			}
		}
	}
}

func TestRandomCoversExactlyWhatSweepLoads(t *testing.T) {
	space := Space{Keys: 300, Elements: 7}
	for random, sweep := range map[string]string{"{key}{elem}": "{key}{elem}", "{rand}": "{key}"} {
		asked := tally(t, mustParse(t, random).Random(space, 32))
		loaded := tally(t, mustParse(t, sweep).Once(space, 32))
		if !maps.EqualFunc(asked, loaded, func(int, int) bool { return true }) {
			t.Errorf("%s: the %d names asked for are not the %d loaded", random, len(asked), len(loaded))
		}
	}
}

func TestHalfSharesHalfOfTheElements(t *testing.T) {
	if got := len(tally(t, mustParse(t, "{elem}; {half}").Once(Space{20, 10}, 32))); got != 300 {
		t.Errorf("the union has %d elements, want 300", got)
	}
}

func TestRandomKeepsARequestInOneBatch(t *testing.T) {
	pair := mustParse(t, "LPUSH {key} {data:4}; RPOP {key}")
	for pipeline, want := range map[int]int{1: 2, 32: 32} {
		stream := pair.Random(Space{Keys: 100}, pipeline)
		for i, b := range stream {
			if words := decode(t, stream[i:i+1]); b.Commands != want || words[0][1] != words[1][1] {
				t.Fatalf("pipeline %d: batch %q", pipeline, words)
			}
		}
		if !reflect.DeepEqual(stream, pair.Random(Space{Keys: 100}, pipeline)) {
			t.Error("two renderings differ")
		}
	}
}
