package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var luaCount = flag.Int("lua", 3000, "how many Lua expressions and programs to generate")

// luaFrame runs a program among a few variables, and returns as one string
// what it logged, returned or raised, and what it left in them.
const luaFrame = `local out, kept = {}, {} math.randomseed(%d) ` +
	`local function show(v, depth) ` +
	`if type(v) == 'number' then return string.format('%%.17g', v) elseif type(v) == 'string' then return string.format('%%q', v) ` +
	`elseif type(v) ~= 'table' then return v == true and 'true' or v == false and 'false' or type(v) elseif depth > 2 then return '{...}' end ` +
	`local s = '{#' .. #v for key, item in next, v do s = s .. ' ' .. show(key, 3) .. '=' .. show(item, depth + 1) end return s .. '}' end ` +
	`local function log(...) for n = 1, select('#', ...) do out[#out + 1] = show((select(n, ...)), 0) end out[#out + 1] = ';' end ` +
	`local function keep(f) kept[#kept + 1] = f end ` +
	`local function f(...) log(...) return ... end local function g() end ` +
	`local a, b, c, i, j, t, u = 1, 'two', nil, 2, 3, {10, 20, 30, x = 1, y = {}}, {} ` +
	`local function bump() i = i + 1 return i end ` +
	`local meta = {__index = f, __add = f, __concat = f, __lt = f, __eq = g, __call = f, __unm = f} ` +
	`local o, p = setmetatable({}, meta), setmetatable({1}, meta) ` +
	`%s for _, f in ipairs(kept) do log(f()) end log(a, c, i, t, u) return table.concat(out, ' ')`

// A luaWriter makes random Lua from luaGrammar.
type luaWriter struct {
	*rand.Rand
	choices map[string][]string
}

var luaSymbol = regexp.MustCompile(`<[a-zA-Z]+>`)

func newLuaWriter() *luaWriter {
	w := &luaWriter{choices: map[string][]string{}}
	for symbol, alternatives := range luaGrammar {
		w.choices["<"+symbol+">"] = strings.Split(strings.Join(strings.Fields(alternatives), " "), " | ")
	}
	return w
}

func (w *luaWriter) expand(text string, depth int) string {
	return luaSymbol.ReplaceAllStringFunc(text, func(symbol string) string {
		choices := w.choices[symbol]
		if depth <= 0 && (depth < -3 || slices.ContainsFunc(choices, func(c string) bool { return len(c) > 30 && strings.Contains(c, "<") })) {
			choices = choices[:1]
		}
		return w.expand(choices[w.IntN(len(choices))], depth-1)
	})
}

const crowdStart = "local _ = "

var (
	quotedName  = regexp.MustCompile(`(field|method|to|calling) '[^']*'`)
	address     = regexp.MustCompile(`^\$\d+|: 0x[0-9a-f]+`)
	alternative = regexp.MustCompile(`(?s)\band\b.*\bor\s+\w+\s+\)`)
	namedValue  = regexp.MustCompile(`\w+ '\w+' \((a \w+ value)\)`)
)

// essence leaves out addresses, and the names in errors where they are known to differ: after 256 constants, and for
// "(a and b or c)".
func essence(program, reply string) string {
	if reply = address.ReplaceAllString(reply, ""); alternative.MatchString(program) {
		reply = namedValue.ReplaceAllString(reply, "$1")
	}
	if strings.HasPrefix(program, crowdStart) {
		return quotedName.ReplaceAllString(reply, "$1")
	}
	return reply
}

// write returns the program of a seed, and the script that runs it.
func (w *luaWriter) write(seed uint64) (program, script string) {
	w.Rand = rand.New(rand.NewPCG(seed, 0))
	starts := []string{"return <num>", "return <str>", "return <any>", "return <library>", "return <library>", "return <risky>",
		"<block>", "<block>", "<outermost>", "<change> <change> <change> <change> <change>", "<statements>"}
	start := w.IntN(len(starts))
	tokens := strings.Fields(w.expand(starts[start], 3+w.IntN(4)))
	broken := start == len(starts)-1
	if broken {
		at := w.IntN(len(tokens))
		tokens = slices.Replace(tokens, at, at+w.IntN(2), w.expand("<debris>", 1))
	}
	var text strings.Builder
	for i, token := range tokens {
		if i > 0 && w.IntN(10) == 0 && (token[0] != '(' || broken) {
			text.WriteByte('\n')
		}
		text.WriteString(token + " ")
	}
	program = text.String()
	if broken { // it is only compiled, since it might now loop for ever
		return program, "return select(2, loadstring([====[" + program + "]====])) or 'compiled'"
	}
	if w.IntN(8) == 0 { // with so many constants that some are out of an instruction's reach
		var crowd strings.Builder
		for n := range 210 + w.IntN(60) {
			fmt.Fprintf(&crowd, "i == %d or ", 1000+n)
		}
		program = crowdStart + crowd.String() + "nil " + program
	}
	call := "log(pcall(function(...) local b, j = b, j\n" + program + "\nend, 'dots', nil, 3))"
	if starts[start] == "<outermost>" { // where functions become constants
		call = "do " + program + " end"
	}
	return program, fmt.Sprintf(luaFrame, seed%1000, call)
}

func TestGeneratedLua(t *testing.T) {
	const batch = 100
	redis, sorrel := testkit.Dial(t, startRedis(t)), testkit.Dial(t, startSubject(t, "auto"))
	w, differences, finished := newLuaWriter(), 0, 0
	for first := 0; first < *luaCount && differences < maxReports; first += batch {
		var programs []string
		for i := first; i < min(first+batch, *luaCount); i++ {
			program, script := w.write(*firstSeed + uint64(i))
			programs = append(programs, program)
			redis.Send("EVAL", script, "0")
			sorrel.Send("EVAL", script, "0")
		}
		redis.Flush()
		sorrel.Flush()
		for i, program := range programs {
			want, redisErr := redis.TryReceive()
			got, sorrelErr := sorrel.TryReceive()
			if redisErr != nil || sorrelErr != nil {
				t.Fatalf("at -seed %d or soon after: Redis: %v; Sorrel: %v", *firstSeed+uint64(first+i), redisErr, sorrelErr)
			}
			if essence(program, got.Raw) != essence(program, want.Raw) {
				differences++
				t.Errorf("-lua 1 -seed %d\n%s\nRedis:  %s\nSorrel: %s", *firstSeed+uint64(first+i), program, want.Text, got.Text)
			}
			if strings.HasPrefix(want.Text, "true ") || strings.Contains(want.Text, "; true ") {
				finished++
			}
		}
	}
	if differences == 0 && *luaCount >= batch && finished < *luaCount/3 {
		t.Errorf("only %d of %d programs ran to their end", finished, *luaCount)
	}
}
