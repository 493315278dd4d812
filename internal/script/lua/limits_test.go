package lua

import (
	"errors"
	"flag"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

var testMemory = flag.Int("lua-memory", 4<<20, "the limit on the memory of runaway scripts, in bytes")

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestEveryWayToAllocateIsLimited(t *testing.T) {
	const each = `local t = {} for i = 1, math.huge do `
	for name, source := range map[string]string{
		"doubling":          `local s = 'x' while true do s = s .. s end`,
		"one string":        `return ('x'):rep(2^31 - 1)`,
		"caught":            `while true do pcall(string.rep, 'x', 2^30) end`,
		"numbers":           each + `local x = i for j = 1, 20 do x = x + 0.5 end t[i] = x end`,
		"booleans":          each + `table.insert(t, true) end`,
		"sparse keys":       each + `t[i * 1e6] = true end`,
		"strings":           each + `t[i] = 'key' .. i end`,
		"tables":            each + `t = {t} end`,
		"metatables":        each + `t = setmetatable({}, t) end`,
		"closures":          each + `local before = t t = function() return before, i end end`,
		"local functions":   each + `local before = t local function f() return before end t = f end`,
		"arg":               `local function f(...) return arg end ` + each + `t = f(t, t, t) end`,
		"iterators":         each + `t[i] = (('x'):rep(1e4) .. i):gmatch('x') end`,
		"messages":          each + `t[i] = select(2, pcall(function() error(('x'):rep(1e4)) end)) end`,
		"coroutines":        each + `t[i] = coroutine.wrap(function() coroutine.yield() end) t[i]() end`,
		"coroutines' data":  each + `t[i] = coroutine.wrap(function(...) coroutine.yield() return ... end) t[i](('x'):rep(1e5)) end`,
		"stacks":            `local function f(n, ...) if n == 0 then return pcall(f, 20, ...) end return (f(n - 1, ...)) end f(20, unpack({}, 1, 7000))`,
		"code":              each + `t[i] = loadstring('return function() return ' .. i .. ' end')() end`,
		"a reader":          `load(function() return ('x'):rep(1000) end)`,
		"table.concat":      `local t, s = {}, ('x'):rep(1e6) for i = 1, 1e4 do t[i] = s end return table.concat(t)`,
		"gsub":              `local s = ('x'):rep(1e6) return s:gsub('', s)`,
		"gsub within gsub":  `local s = ('x'):rep(LIMIT / 40) local function f(c) return c == 'a' and s or ('ab'):gsub('.', f) end f()`,
		"format":            `local s = 'x' while true do s = ('%s%q'):format(s, s) end`,
		"a hidden variadic": `local function f(...) return (f(('x'):rep(1e5), ...)) end f()`,
	} {
		t.Run(name, func(t *testing.T) {
			var s *State
			censuses, peak := uint32(0), 0
			s = sealed(Options{MemoryBytes: *testMemory, Hook: func() error {
				if s.credit < s.limit/8 && s.censuses >= censuses {
					censuses, peak = s.censuses+1, max(peak, liveHeap())
				}
				return nil
			}})
			before := liveHeap()
			if _, failure := run(t, s, strings.ReplaceAll(source, "LIMIT", Describe(Number(*testMemory)))); failure == nil || !errors.Is(failure, ErrMemory) {
				t.Errorf("got %v", failure)
			}
			if peak-before > 2**testMemory {
				t.Errorf("it held %d bytes", peak-before)
			}
			stillWorks(t, s)
		})
	}
}

func TestGarbageIsNotHeldAgainstAScript(t *testing.T) {
	s := sealed(Options{MemoryBytes: 2 << 20})
	const source = `
		local big, kept = ('x'):rep(5e5), {}
		for i = 1, 1000 do kept[i] = big end
		for i = 1, 20000 do
			kept[i % 100 + 2000] = {big:sub(1, 1000) .. i, function() return i end, pcall(string.format, '%s%d', 'x', {})}
			if i % 100 == 0 then coroutine.wrap(function() coroutine.yield(big:sub(4e5):gsub('y', 'z')) end)() end
		end
		return 'done'`
	if v, failure := run(t, s, source); v != String("done") || s.censuses < 10 {
		t.Errorf("got %v, %v after %d censuses", v, failure, s.censuses)
	}
}

func TestATransientRunKeepsNoGarbage(t *testing.T) {
	s := New(Options{MemoryBytes: 2 << 20})
	var held int
	s.Globals().SetField("measure", s.NewFunction(func(*State) int { held = liveHeap(); return 0 }))
	const source = `
		local tables = {}
		for i = 1, 100 do tables[i] = {0, x = 0} end
		for i = 1, 100 do
			local t, big = tables[i], ('x'):rep(5e5)
			t[1], t.x, tables[i] = big, big
		end
		measure()`
	before := liveHeap()
	s.BeginTransient()
	if _, failure := run(t, s, source); failure != nil || held-before > 4<<20 {
		t.Errorf("it held %d bytes, and failed with %v", held-before, failure)
	}
}

func TestTheHookIsNeverFarAway(t *testing.T) {
	calls := 0
	s := sealed(Options{Hook: func() error { calls++; return nil }})
	s.Globals().Set(String("restart"), s.NewFunction(func(*State) int { calls = 0; return 0 }))
	long := strings.Repeat("n = -n ", hookSteps)
	for name, source := range map[string]string{
		"comparisons": `local a, b = ('x'):rep(2e7), 'y' restart() ` + strings.Repeat("if a == b then return end ", 200),
		"long calls":  `local function f(n) ` + long + ` end for i = 1, 20 do f(i) end`,
		"returns":     `local function f(n) if n == 0 then return restart() end f(n - 1) ` + long[:7*longFunction] + ` end f(2000)`,
		"far ticks":   `local n = 0 ` + manyConstants() + ` for i = 1, 5e4 do end`,
	} {
		calls = 0
		if _, failure := run(t, s, source); failure != nil || calls < 10 {
			t.Errorf("%s: %d calls, %v", name, calls, failure)
		}
	}
}

// A library's variables, and a script's constants, were not made by the run that uses them.
func TestStringsOfAnEarlierRunArePaidFor(t *testing.T) {
	const size, rounds = hookSteps * scannedPerStep, 4
	calls := 0
	s := New(Options{Hook: func() error { calls++; return nil }})
	long := strings.Repeat("x", 2*hookSteps*comparedPerStep)
	s.Globals().SetField("A", String(strings.Repeat("x", size+1)))
	s.Globals().SetField("B", String(long))
	for _, use := range []string{
		`if a == b then end`, `if b < a then end`, `if b <= '` + long + `' then end`, `rawequal(a, b)`,
		`local v = t['` + long + `']`, `t['` + long + `'] = 1`, `pcall(collectgarbage, a)`, `tonumber(b)`,
	} {
		f, err := s.Compile("=test", `local a, b, t = A, B, {x = 1} for i = 1, `+strconv.Itoa(rounds)+` do `+use+` end`)
		if err != nil {
			t.Fatal(err)
		}
		calls = 0
		if _, failure := s.Run(f); failure != nil || calls < rounds {
			t.Errorf("%.30s: %d calls, %v", use, calls, failure)
		}
	}
}

// manyConstants uses up the constants that an instruction can name.
func manyConstants() (source string) {
	for i := range isConstant {
		source += "n = n + " + strconv.Itoa(i+1) + " "
	}
	return source
}

func TestEveryWayToRecurseIsLimited(t *testing.T) {
	s := sealed(Options{})
	const plain = `local function f() return 1 + f() end `
	for source, want := range map[string]string{
		plain + `f()`:                                      "test:1: stack overflow",
		plain + `error(select(2, pcall(f)), 0)`:            "test:1: stack overflow",
		plain + `coroutine.wrap(f)()`:                      "test:1: test:1: stack overflow",
		plain + `error(select(2, xpcall(f, f)), 0)`:        "error in error handling",
		`local function f(...) return (f(1, ...)) end f()`: "test:1: stack overflow",

		`local function f() assert(pcall(f)) end f()`:                                  "C stack overflow",
		`local function f() coroutine.wrap(f)() end f()`:                               "C stack overflow",
		`local function f() for _ in f do end end f()`:                                 "C stack overflow",
		`local function f() ('x'):gsub('.', f) end f()`:                                "C stack overflow",
		`local function f() table.sort({1, 2}, f) end f()`:                             "C stack overflow",
		`return setmetatable({}, {__index = function(t) return t.x end}).x`:            "C stack overflow",
		`return tostring(setmetatable({}, {__tostring = tostring}))`:                   "C stack overflow",
		`local t = {} return setmetatable(t, {__call = function() t() end})()`:         "C stack overflow",
		`local t = {} return setmetatable(t, {__index = t}).x`:                         "loop in gettable",
		`return ('a'):rep(1e5):find(('a?'):rep(1e5))`:                                  "pattern too complex",
		`local function f() return assert(load(f)) end return f()`:                     "C stack overflow",
		`local t = {} setmetatable(t, {__newindex = t}).x = 1`:                         "loop in settable",
		`local t = setmetatable({}, {__add = function(a) return a + 1 end}) t = t + 1`: "C stack overflow",
	} {
		if _, failure := run(t, s, source); failure == nil || failure.Cause != nil || !strings.HasSuffix(failure.Error(), want) {
			t.Errorf("%s: %.200v", source, failure)
		}
		stillWorks(t, s)
	}
}

func TestNothingEscapesTheHook(t *testing.T) {
	killed, calls := errors.New("killed"), 0
	s := sealed(Options{Hook: func() error {
		if calls++; calls == 20 { // only once, so that a script that catches it never ends
			return killed
		}
		return nil
	}})
	const spin = `local function spin() while true do end end `
	for _, source := range []string{
		`while true do end`,
		`repeat until false`,
		`local t = {} while true do t[1] = true end`,
		`local t = {} while true do local n = 1 if n == 2 then t[1] = true end end`,
		`local t = {} function t:f() return self:f() end t:f()`,
		`local function f() return f() end f()`,
		spin + `while true do pcall(spin) end`,
		spin + `while true do xpcall(spin, spin) end`,
		spin + `while true do xpcall(error, spin) end`,
		spin + `while true do coroutine.resume(coroutine.create(spin)) end`,
		spin + `while true do pcall(coroutine.wrap(function() pcall(spin) end)) end`,
		spin + `while true do load(spin) end`,
		spin + `table.sort({1, 2}, spin)`,
		`for _ in math.random, 1, 5 do end`,
		`return ('a'):rep(100):find(('a*'):rep(20) .. 'b')`,
		`return ('('):rep(1e6):find('%b()')`,
		`return ('a'):rep(1e6):gsub('.-b', '')`,
		`local f = tonumber f = function() return f() end f()`,
		`local f = type f = function(n) if n > 0 then f(n - 1) f(n - 1) end end f(100)`,
		`table.insert({}, -2^31, nil)`,
		`load(os.clock)`,
	} {
		calls = 0
		if _, failure := run(t, s, source); failure == nil || !errors.Is(failure, killed) || failure.Line != 1 {
			t.Errorf("%s: %+v", source, failure)
		}
		calls = 100
		stillWorks(t, s)
	}
}
