package image_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/testkit"
)

const farFuture = 4_000_000_000_000

// filler gives a server keys of every type, form and size that a version of the format can hold.
type filler struct {
	*rand.Rand
	t       testing.TB
	c       *testkit.Client
	version rdb.Version
	sent    int
}

func fill(t testing.TB, c *testkit.Client, version rdb.Version, keys int) {
	f := filler{Rand: rand.New(rand.NewPCG(uint64(version), 1)), t: t, c: c, version: version}
	for i := range keys {
		f.send("SELECT", f.oneOf("0", "0", "3", "15"))
		key := strconv.Itoa(i) + f.oneOf("", ":key", strings.Repeat("long", 30))
		[]func(string, int){f.text, f.list, f.set, f.sortedSet, f.hash, f.stream}[i%6](key, []int{1, 2, 9, 100, 129, 700}[i/6%6])
		if f.IntN(3) == 0 {
			f.send("PEXPIREAT", key, f.time())
		}
		c.Flush()
		for ; f.sent > 0; f.sent-- {
			if r := c.Receive(); r.IsError() {
				t.Fatalf("filling %s: %s", key, r)
			}
		}
	}
}

func (f *filler) send(args ...string) {
	f.c.Send(args...)
	f.sent++
}

func (f *filler) oneOf(words ...string) string { return words[f.IntN(len(words))] }
func (f *filler) time() string                 { return strconv.Itoa(farFuture + f.IntN(5)<<f.IntN(30)) }

// words returns a source of integers, of short strings too, or of any strings.
func (f *filler) words() func() string {
	variety := []int{1, 3, 3, 5}[f.IntN(4)]
	return func() string {
		switch f.IntN(variety) {
		case 0:
			return strconv.FormatInt(int64(f.Uint64())>>f.IntN(64), 10)
		case 1:
			return f.oneOf("", "-0", "007", "1.5", "\xff\x00", "-9223372036854775808", "9223372036854775808")
		case 2:
			return fmt.Sprintf("w%x", f.Uint64())
		case 3:
			return strings.Repeat(fmt.Sprintf("%x", f.Uint64()>>f.IntN(64)), 1+f.IntN(40))
		}
		noise := make([]byte, []int{63, 64, 126, 300, 4096, 16379}[f.IntN(1+f.IntN(1+f.IntN(6)))])
		for i := range noise {
			noise[i] = byte(f.Uint32())
		}
		return string(noise)
	}
}

func (f *filler) repeat(n int, item func() []string, command ...string) {
	for range n {
		command = append(command, item()...)
	}
	f.send(command...)
}

func (f *filler) text(key string, n int) { f.send("SET", key, strings.Repeat(f.words()(), n)) }

func (f *filler) list(key string, n int) {
	word := f.words()
	f.repeat(n, func() []string { return []string{word()} }, "RPUSH", key)
}

func (f *filler) set(key string, n int) {
	word := f.words()
	f.repeat(n, func() []string { return []string{word()} }, "SADD", key)
}

func (f *filler) sortedSet(key string, n int) {
	word := f.words()
	f.repeat(n, func() []string {
		return []string{f.oneOf("1", "0", "-inf", "inf", "5e-324", strconv.Itoa(f.Int()), fmt.Sprint(f.NormFloat64())), word()}
	}, "ZADD", key)
}

func (f *filler) hash(key string, n int) {
	word, timed := f.words(), f.version > rdb.BaseVersion && f.IntN(3) > 0
	for range n {
		name := word()
		if f.send("HSET", key, name, word()); timed && f.IntN(2) == 0 {
			f.send("HPEXPIREAT", key, f.time(), "FIELDS", "1", name)
		}
	}
}

func (f *filler) stream(key string, n int) {
	word, ids := f.words(), make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprintf("%d-%d", farFuture+i/3<<(i/50), []uint64{0, 7, 1<<64 - 1}[i%3])
		f.repeat(1+f.IntN(8)/7, func() []string { return []string{f.oneOf("a", "a", "a", "a", "12", ""), word()} }, "XADD", key, ids[i])
	}
	for g := range f.IntN(3) {
		group := strconv.Itoa(g)
		f.send("XGROUP", "CREATE", key, group, f.oneOf("0", "0", "$"))
		f.send("XGROUP", "CREATECONSUMER", key, group, "idle")
		for range 4 {
			f.send("XREADGROUP", "GROUP", group, f.oneOf("ann", "bob"), "COUNT", strconv.Itoa(1+n/5), "STREAMS", key, ">")
			if f.send("XACK", key, group, f.oneOf(ids...)); f.version == 14 {
				f.send("XNACK", key, group, f.oneOf("SILENT", "FAIL", "FATAL"), "IDS", "2", f.oneOf(ids...), f.oneOf(ids...))
			}
		}
	}
	for range f.IntN(3) {
		f.send("XDEL", key, f.oneOf(ids...))
	}
	if (f.version == 13 || f.version == 14) && f.IntN(2) == 0 {
		f.send("XCFGSET", key, "IDMP-DURATION", "5000", "IDMP-MAXSIZE", "3")
		for range 9 {
			f.send("XADD", key, "IDMP", f.oneOf("p", "q"), strconv.Itoa(f.IntN(6)), "*", "a", "b")
		}
	}
}

// contents describes every key of a server, leaving out what depends on how it is stored.
func contents(c *testkit.Client) map[string]string {
	all := map[string]string{}
	for db := range 16 {
		c.Do("SELECT", strconv.Itoa(db))
		for _, key := range c.Do("KEYS", "*").Strings() {
			kind := c.Do("TYPE", key).Text
			all[fmt.Sprint(db, " ", key)] = fmt.Sprint(kind, " ", c.Do("PEXPIRETIME", key).Text, " ", describe(c, kind, key))
		}
	}
	c.Do("SELECT", "0")
	return all
}

func describe(c *testkit.Client, kind, key string) any {
	switch kind {
	case "string":
		return c.Do("GET", key).Text
	case "list":
		return c.Do("LRANGE", key, "0", "-1").Strings()
	case "set":
		return slices.Sorted(slices.Values(c.Do("SMEMBERS", key).Strings()))
	case "zset":
		var pairs []string
		for i, word := range c.Do("ZRANGE", key, "0", "-1", "WITHSCORES").Strings() {
			if score, err := strconv.ParseFloat(word, 64); i%2 == 1 && err == nil {
				word = fmt.Sprint(score)
			}
			pairs = append(pairs, word)
		}
		return pairs
	case "hash":
		pairs, fields := c.Do("HGETALL", key).Strings(), map[string]string{}
		var names []string
		for pair := range slices.Chunk(pairs, 2) {
			names, fields[pair[0]] = append(names, pair[0]), pair[1]
		}
		times := c.Do(append([]string{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(names))}, names...)...).Strings()
		for i, at := range times {
			if at != "-1" {
				fields[names[i]] += "@" + at
			}
		}
		return fields
	}
	return describeStream(c.Do("XINFO", "STREAM", key, "FULL", "COUNT", "0"))
}

// describeStream leaves out the figures of the index, and those that only some servers give if they have their defaults.
func describeStream(r testkit.Reply) (words []string) {
	unsaid := []string{"idmp-duration 100", "idmp-maxsize 100", "pids-tracked 0", "iids-tracked 0", "iids-added 0", "iids-duplicates 0", "nacked-count 0"}
	for i := 0; i < len(r.Items); i++ {
		item := r.Items[i]
		if i+1 < len(r.Items) && (strings.HasPrefix(item.Text, "radix-tree") || slices.Contains(unsaid, item.Text+" "+r.Items[i+1].Text)) {
			i++
			continue
		}
		words = append(append(words, item.Text), describeStream(item)...)
	}
	return words
}

func expectContents(t *testing.T, where string, c *testkit.Client, want map[string]string) {
	t.Helper()
	t.Log("comparing", where)
	expectAlike(t, contents(c), want, strings.Clone)
}

func withoutConsumerTimes(description string) string {
	return regexp.MustCompile(`(seen|active)-time -?\d+`).ReplaceAllString(description, "")
}

func expectAlike(t *testing.T, got, want map[string]string, blur func(string) string) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("there are %d keys, want %d", len(got), len(want))
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if a, b := blur(got[key]), blur(want[key]); a != b {
			at := 0
			for at < min(len(a), len(b)) && a[at] == b[at] {
				at++
			}
			at = max(at-60, 0)
			t.Fatalf("the %.6s %.30q differs:\n got %.200q\nwant %.200q", b, key, a[at:], b[at:])
		}
	}
}
