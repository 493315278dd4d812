package lua

import (
	"errors"
	"strings"
	"testing"
)

func sealed(options Options) *State {
	s := New(options)
	s.Seal(s.Globals())
	s.BindGlobals()
	return s
}

func run(t testing.TB, s *State, source string) (Value, *Error) {
	t.Helper()
	f, err := s.Compile("@test", source)
	if err != nil {
		t.Fatal(err)
	}
	return s.Run(f)
}

// stillWorks checks that a failure has left nothing behind in the State.
func stillWorks(t *testing.T, s *State) {
	t.Helper()
	const probe = `return select(2, pcall(coroutine.wrap(function() coroutine.yield(('x'):rep(2) .. #{1}) end))) .. tostring(coroutine.running())`
	if v, failure := run(t, s, probe); v != String("xx1nil") {
		t.Errorf("afterwards: %v, %v", v, failure)
	}
}

func TestNoScriptChangesTheWorld(t *testing.T) {
	s := sealed(Options{})
	for _, source := range []string{
		`x = 1`, `tostring = nil`, `_G.x = 1`, `string.rep = nil`, `math.pi = 3`, `function table.x() end`,
		`rawset(_G, 'x', 1)`, `rawset(string, 'len', 1)`, `setmetatable(_G, nil)`, `setmetatable(os, {})`,
		`table.insert(math, 1)`, `getmetatable('').__index = {}`, `getmetatable('').__index.len = 1`,
		`getmetatable(_G).__index = nil`, `rawset(getmetatable(''), '__add', 1)`,
		`setmetatable({}, {__newindex = _G}).x = 1`, `loadstring('x = 1')()`, `coroutine.wrap(function() x = 1 end)()`,
		`local a a, coroutine.yield = 1, 2`,
	} {
		if _, failure := run(t, s, source); failure == nil || !strings.HasSuffix(failure.Error(), readOnly) {
			t.Errorf("%s: %v", source, failure)
		}
	}
	for _, name := range strings.Fields("io debug require package module dofile loadfile print getfenv setfenv newproxy") {
		if _, failure := run(t, s, "return "+name); failure == nil || !strings.Contains(failure.Error(), "nonexistent global") {
			t.Errorf("%s: %v", name, failure)
		}
	}
	stillWorks(t, s)
}

func TestGlobalsSetAfterBindingStayVariable(t *testing.T) {
	s := sealed(Options{})
	f, err := s.Compile("@test", `return KEYS[1] .. _G.KEYS[1] .. #KEYS`)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []String{"a", "b"} {
		keys := s.NewTable(1, 0)
		keys.SetAt(1, key)
		s.Globals().SetField("KEYS", keys)
		if v, failure := s.Run(f); v != key+key+"1" {
			t.Errorf("got %v, %v", v, failure)
		}
	}
}

func TestAPanicInGoFailsOnlyItsRun(t *testing.T) {
	s := New(Options{})
	s.Globals().SetField("broken", s.NewFunction(func(*State) int { panic("a bug") }))
	for _, source := range []string{`broken()`, `pcall(broken)`, `coroutine.resume(coroutine.create(function() pcall(broken) end))`} {
		if _, failure := run(t, s, source); failure == nil || failure.Cause == nil || !strings.Contains(failure.Error(), "a bug") {
			t.Errorf("%s: %v", source, failure)
		}
		stillWorks(t, s)
	}
}

func TestOversizedSourceIsRefused(t *testing.T) {
	s := sealed(Options{})
	for source, want := range map[string]string{
		"return " + strings.Repeat("(", 1e5):                "too many syntax levels",
		strings.Repeat("do ", 1e5):                          "too many syntax levels",
		"return x" + strings.Repeat("+x", 1e5):              tooComplex,
		"return x" + strings.Repeat(".y", 1e5):              tooComplex,
		"if x then" + strings.Repeat(" elseif x then", 1e5): tooComplex,
		"f(" + strings.Repeat("x,", 300) + "x)":             tooComplex,
		"return {" + strings.Repeat("function() end,", 1e5): "too large to compile",
		strings.Repeat("y = x.a.b.c.d ", 2e4):               "control structure too long",
	} {
		if _, err := s.Compile("@test", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: %v", source, err)
		}
	}
}

// FuzzSource checks that any text either is refused or runs without harm.
func FuzzSource(f *testing.F) {
	for _, seed := range []string{
		`local a, b = 1, "x" a, b = b, a return a .. b, {1, x = 2, [3] = ...}`,
		`for i = 1, 3 do local c = i if c > 1 and not x then break end pcall(function() return c % 2 end) end`,
		`local function f(...) repeat local n = #arg until n return f end return coroutine.wrap(f)()`,
		`for k, v in ("a=1"):gmatch("(%w+)=[^,]-%f[%z]") do return ("%5.1s%q"):format(k, v):gsub(".", "%0") end --[==[ ]==]`,
	} {
		f.Add(seed)
	}
	stop, calls := errors.New("long enough"), 0
	s := sealed(Options{MemoryBytes: 8 << 20, Hook: func() error {
		if calls++; calls > 10 {
			return stop
		}
		return nil
	}})
	f.Fuzz(func(t *testing.T, source string) {
		compiled, err := s.Compile("@fuzz", source)
		if err != nil {
			return
		}
		calls = 0
		if _, failure := s.Run(compiled); failure != nil && failure.Cause != nil && !errors.Is(failure, stop) && !errors.Is(failure, ErrMemory) {
			t.Fatal(failure)
		}
	})
}

func BenchmarkScripts(b *testing.B) {
	for _, script := range []struct{ name, source string }{
		{"empty", `return 1`},
		{"unlock", `if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0`},
		{"limit", `local now, window = tonumber(ARGV[1]), tonumber(ARGV[2])
			redis.call('zremrangebyscore', KEYS[1], 0, now - window)
			if #redis.call('zcard', KEYS[1]) < tonumber(ARGV[2]) then redis.call('zadd', KEYS[1] .. ':z', now, now .. '-' .. ARGV[2]) return {1, now} end`},
		{"arithmetic", `local sum = 0 for i = 1, 1000 do sum = (sum + i * i) % 1000003 end return sum`},
		{"calls", `local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end return fib(15)`},
		{"tables", `local t, sum = {}, 0 for i = 1, 1000 do t[i] = {id = i} end for _, v in ipairs(t) do sum = sum + v.id end return sum`},
		{"strings", `local t = {} for i = 1, 200 do t[#t + 1] = string.format('%d:%s', i, 'x') .. i end return table.concat(t, ','):gsub('%d+', '#')`},
	} {
		b.Run(script.name, func(b *testing.B) {
			s := New(Options{Hook: func() error { return nil }})
			var reply Value = String("1700000000123")
			s.Globals().SetField("redis", s.NewLibrary([]Export{{"call", func(s *State) int { return s.Return(reply) }}}))
			s.Seal(s.Globals())
			s.BindGlobals()
			list := s.NewTable(2, 0)
			list.SetAt(1, reply)
			list.SetAt(2, String("60000"))
			s.Globals().SetField("KEYS", list)
			s.Globals().SetField("ARGV", list)
			f, err := s.Compile("@bench", script.source)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, failure := s.Run(f); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}
