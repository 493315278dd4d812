package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var libraryCases = flag.Int("library-cases", 1000, "how many values each Lua library is compared with Redis's on")

// TestCommandsInScripts runs the transcripts' commands through redis.pcall on both servers.
func TestCommandsInScripts(t *testing.T) {
	redis, subject := startRedis(t), startSubject(t, "auto")
	declared := declarationsOf(t, subject)
	scriptable := func(w words) bool {
		name, lacking := declared.lacks(w)
		r := ruleFor(w)
		return !lacking && r.match == nil && r.surround == nil && !r.ownErrors && !slices.Contains([]string{"server", "connection", "scripting", "transactions"}, declared[name].group)
	}
	eachScript(t, "testdata", func(t *testing.T, _ string, s *script) {
		for _, c := range s.cases {
			if slices.ContainsFunc(c.commands(), func(w words) bool { return !scriptable(w) }) {
				continue
			}
			for _, p := range protocols {
				// RESP3's maps and sets pass through tables, whose order must be Redis's too.
				source := fmt.Sprintf("redis.setresp(%d) return redis.pcall(unpack(ARGV))", int(p))
				var steps []step
				for _, command := range c.commands() {
					steps = append(steps, step{command: append(words{"EVAL", source, "0"}, command...)})
				}
				compareSteps(t, redis, subject, p, steps)
			}
		}
	})
}

func compareSteps(t *testing.T, redis, subject string, p protocol, steps []step) {
	t.Helper()
	servers := pair{redis: dialEmptied(t, redis, p), subject: dialEmptied(t, subject, p)}
	defer servers.close()
	const batch, maxReports = 200, 10
	reports := 0
	for some := range slices.Chunk(steps, batch) {
		exchanges, err := servers.run(some)
		if err != nil {
			t.Fatal(err)
		}
		for _, x := range exchanges {
			if !x.agrees() && reports < maxReports {
				reports++
				t.Errorf("%v: %.600q\n%v", p, []string(x.command), &x)
			}
		}
	}
}

func TestLuaLibrariesOnGeneratedValues(t *testing.T) {
	redis, subject := startRedis(t), startSubject(t, "auto")
	g := luaValues{rand.New(rand.NewPCG(*firstSeed, 0))}
	// cmsgpack.pack shows every bit of a number, and the order of a table.
	const show = "local function show(ok, ...) if ok then return cmsgpack.pack(true, ...) end return ... end "
	for name, generate := range map[string]func() words{
		"cjson.encode":  func() words { return words{"cjson.encode, " + g.value(3)} },
		"cjson.decode":  func() words { return words{"cjson.decode, ARGV[1]", g.damage(g.json(3), `{}[]:,"\u0 e.-`)} },
		"cmsgpack.pack": func() words { return words{"cmsgpack.unpack, cmsgpack.pack(" + g.value(3) + ", " + g.value(1) + ")"} },
		"cmsgpack.unpack": func() words {
			return words{"cmsgpack.unpack_limit, ARGV[1], " + g.of("0", "0", "2", "1, 1"), g.packed()}
		},
		"bit": func() words {
			return words{"bit." + g.of("tobit", "bnot", "band", "bor", "bxor", "lshift", "rshift", "arshift", "rol", "ror", "bswap", "tohex") + ", " + g.list(g.IntN(3)+1, g.number)}
		},
		"struct.pack": func() words { return words{"struct.pack, ARGV[1], " + g.list(g.IntN(6)+1, g.scalar), g.format()} },
		"struct.unpack": func() words {
			return words{"struct.unpack, ARGV[1], ARGV[2], " + g.of("1", "1", "2", "6"), g.format(), g.bytes(40)}
		},
		"struct.size": func() words { return words{"struct.size, ARGV[1]", g.format()} },
	} {
		t.Run(name, func(t *testing.T) {
			g.Rand = rand.New(rand.NewPCG(*firstSeed, 0))
			steps := make([]step, *libraryCases)
			for i := range steps {
				call := generate()
				steps[i].command = append(words{"EVAL", show + "return show(pcall(" + call[0] + "))", "0"}, call[1:]...)
			}
			compareSteps(t, redis, subject, resp2, steps)
		})
	}
}

// luaValues makes up Lua expressions, and input for the decoders.
type luaValues struct{ *rand.Rand }

func (g luaValues) of(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g luaValues) list(n int, item func() string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

func (g luaValues) numeral() string {
	switch g.IntN(4) {
	case 0:
		return strconv.Itoa(g.IntN(40) - 5)
	case 1:
		return strconv.FormatInt(int64(1-2*g.IntN(2))<<g.IntN(63)+g.Int64N(3)-1, 10)
	case 2:
		return strconv.FormatFloat(float64(g.IntN(4000)-2000)/8, 'g', -1, 64)
	}
	return fmt.Sprintf("%ve%d", g.NormFloat64()+10, g.IntN(50)-25)
}

func (g luaValues) number() string {
	if g.IntN(30) == 0 {
		return g.of("math.huge", "-math.huge", "2^63", "2^64", "1e300")
	}
	return g.numeral()
}

func (g luaValues) bytes(most int) string {
	b := make([]byte, g.IntN(most))
	for i := range b {
		b[i] = []byte{byte(g.Uint32()), byte(g.IntN(4)), 'a' + byte(g.IntN(26)), "\"\\/\n\x7f\xff"[g.IntN(6)]}[g.IntN(4)]
	}
	return string(b)
}

func (g luaValues) scalar() string {
	if g.IntN(4) > 0 {
		return g.number()
	}
	quoted := ""
	for _, c := range []byte(g.bytes(6)) {
		quoted += fmt.Sprintf(`\%03d`, c)
	}
	return `("` + quoted + `"):rep(` + g.of("1", "1", "1", "8", "64") + ")"
}

func (g luaValues) value(depth int) string {
	inner := func() string { return g.value(depth - 1) }
	switch kind := g.IntN(6); {
	case kind == 0:
		return g.of("true", "false", "nil", "cjson.null", "{}")
	case depth == 0 || kind == 1:
		return g.scalar()
	case kind < 4:
		return "{" + g.list(g.IntN(3+18/(depth*depth)), inner) + "}"
	}
	return "{" + g.list(g.IntN(6), func() string { return "[" + g.of(g.scalar(), "1", "2", "'id'") + "] = " + inner() }) + "}"
}

func (g luaValues) jsonString() string {
	text := ""
	for range g.IntN(4) {
		text += g.of("a", "id", "é", `\n`, `\/`, `\"`, `\u00e9`, `\u0000`, `\uFFFD`, `\ud83d\ude00`, strconv.Itoa(g.IntN(100)))
	}
	return `"` + text + `"`
}

func (g luaValues) json(depth int) string {
	switch kind := g.IntN(6); {
	case kind == 0:
		return g.of("true", "false", "null", "-inf", "Infinity", "0x1f", "0x.8p1", "+1", "007")
	case depth == 0 || kind == 1:
		return g.of(g.numeral(), g.jsonString())
	case kind < 4:
		return "[" + g.list(g.IntN(5), func() string { return g.json(depth - 1) }) + "]"
	}
	return "{" + g.list(g.IntN(7), func() string { return g.jsonString() + ":" + g.json(depth-1) }) + "}"
}

// damage leaves half of all texts whole, and in the others changes a byte or cuts off the end.
func (g luaValues) damage(text, with string) string {
	switch at := g.IntN(len(text)); g.IntN(6) {
	case 0:
		return text[:at]
	case 1, 2:
		return text[:at] + string(with[g.IntN(len(with))]) + text[at+1:]
	}
	return text
}

func (g luaValues) packed() (text string) {
	for range g.IntN(8) {
		text += g.of("\x92", "\x81\xa1k", "\x81\x07", "\xdc\x00\x01", "\xde\x00\x01\x01", "\xa2hi", "\xd9\x01x", "\xc0", "\xc3", "\xe0", "\x05", "\x05",
			"\xcd\xff\xfe", "\xd1\xff\xfe", "\xca\x3f\xc0\x00\x01", "\xcf\x80\x00\x00\x00\x00\x00\x01\x00", g.bytes(3))
	}
	return text
}

func (g luaValues) format() (text string) {
	for range g.IntN(6) {
		text += g.of("<", ">", "!", "!4", "!2", " ", "x", "b", "B", "h", "H", "l", "L", "T", "i", "I", "i3", "I5", "i9", "f", "d", "s", "c", "c2", "Bc0")
	}
	return text
}
