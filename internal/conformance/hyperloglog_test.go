package conformance

import (
	"flag"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var sketchElements = flag.Int("sketch-elements", 1_000_000, "how many elements TestSketchesEqualRedis adds")

// A twin runs each command on Redis and on the subject, and demands the same reply.
type twin struct {
	t              *testing.T
	redis, subject *testkit.Client
}

func newTwin(t *testing.T) twin {
	return twin{t, dialEmptied(t, startRedis(t), resp2), dialEmptied(t, startSubject(t, "auto"), resp2)}
}

func (w twin) do(command ...string) testkit.Reply {
	w.t.Helper()
	want, got := w.redis.Do(command...), w.subject.Do(command...)
	if want.Raw != got.Raw {
		w.t.Fatalf("%v\n  Redis:  %.600v\n  Sorrel: %.600v", words(command), want, got)
	}
	return got
}

func addition(key string, count int, element func() string) words {
	command := words{"PFADD", key}
	for range count {
		command = append(command, element())
	}
	return command
}

func TestSketchesEqualRedis(t *testing.T) {
	w, added := newTwin(t), 0
	for total := 10; total <= *sketchElements; total *= 10 {
		for added < total {
			w.do(addition("h", min(total-added, 1000), func() string { added++; return "visitor:" + strconv.Itoa(added) })...)
		}
		w.do("GET", "h")
		t.Logf("%d elements count as %d", total, w.do("PFCOUNT", "h").Int())
		w.do("PFCOUNT", "h", "absent")
		w.do("GET", "h")
	}
	if reply := w.subject.Do("PFSELFTEST"); reply.Text != "OK" {
		t.Errorf("PFSELFTEST: %v", reply)
	}
}

// The larger limits let sparse forms fill up, so that their runs split and join.
func TestSparseSketchesEqualRedis(t *testing.T) {
	w, random := newTwin(t), rand.New(rand.NewPCG(*firstSeed, 0))
	for _, limit := range []string{"0", "100", "3000", "9000", "20000"} {
		w.do("FLUSHALL")
		w.do("CONFIG", "SET", "hll-sparse-max-bytes", limit)
		for round := range 120 {
			key := strconv.Itoa(round % 2)
			w.do(addition(key, 1+random.IntN(1+5*round), func() string { return strconv.FormatUint(random.Uint64()>>random.IntN(40), 7) })...)
			if w.do("GET", key); round%10 == 0 {
				w.do("PFCOUNT", "0", "1")
				w.do("PFMERGE", "fresh", key)
				w.do("PFMERGE", "union", "0", "1")
				w.do("PFCOUNT", "union")
				w.do("GETDEL", "fresh")
				w.do("GET", "union")
			}
		}
	}
}

func TestDamagedSketchesEqualRedis(t *testing.T) {
	const header = "HYLL\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"
	w, random := newTwin(t), rand.New(rand.NewPCG(*firstSeed, 1))
	element := func() string { return strconv.Itoa(random.Int()) }
	for round := range 150 {
		w.do("DEL", "h", "union")
		w.do(addition("h", 1+random.IntN(300), element)...)
		at := 16 + random.Int64N(w.do("STRLEN", "h").Int()-18)
		w.do("SETRANGE", "h", strconv.FormatInt(at, 10), randomText(byte(round), 1))
		w.do("APPEND", "h", "\x00"[:round%2])
		if round%5 == 0 { // registers that no elements could have set
			w.do("SET", "h", header+strings.Repeat(randomText(byte(round), 3<<(round%13)), 4096>>(round%13)))
		}
		w.do("PFCOUNT", "h")
		w.do("PFCOUNT", "h", "h")
		w.do("PFMERGE", "union", "h")
		w.do("PFADD", "h", element())
		w.do("MGET", "h", "union")
	}
}
