package script

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
)

// echoHost answers each command with its last argument, and stops a script after some polls.
type echoHost struct{ pollsLeft int }

func (*echoHost) Call(args [][]byte, reply *resp.Writer) error {
	reply.Bulk(args[len(args)-1])
	return nil
}
func (*echoHost) Permits([][]byte) (bool, error) { return true, nil }
func (*echoHost) Failed(string, bool)            {}
func (h *echoHost) Poll() error {
	if h.pollsLeft--; h.pollsLeft == 0 {
		return Stop("stopped")
	}
	return nil
}

func newRuntime() *Runtime { return New(Options{Logger: slog.New(slog.DiscardHandler)}) }

func run(t testing.TB, r *Runtime, host Host, source string, args ...[]byte) string {
	t.Helper()
	p, err := r.Scripts.Compile([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	var reply resp.Writer
	p.Run(host, nil, args, &reply)
	return string(reply.Buf)
}

func TestLimitsFailOnlyTheScript(t *testing.T) {
	const big = "local s = string.rep('x', 2^24) local t = {} for i = 1, 64 do t[i] = s end "
	r := newRuntime()
	for source, want := range map[string]string{
		big + "return t":                                      "-ERR script's reply is too large",
		big + "return #cjson.encode(t)":                       "-ERR script exceeded its memory limit",
		big + "return #cmsgpack.pack(t)":                      "-ERR script exceeded its memory limit",
		big + "return #struct.pack(('s'):rep(64), unpack(t))": "-ERR script exceeded its memory limit",
		big + "return #redis.pcall('echo', unpack(t))":        "-ERR script exceeded its memory limit",

		"return #cjson.decode('[' .. ('[],'):rep(2^22) .. '1]')":             "-ERR script exceeded its memory limit",
		"cjson.decode_max_depth(2^30) return cjson.decode(('['):rep(2^20))":  "-ERR user_script:1: Found too many nested",
		"cjson.encode_max_depth(2^30) local t = {} t[1] = t cjson.encode(t)": "-ERR user_script:1: Cannot serialise, excessive nesting",
		"return cmsgpack.unpack(('\\129'):rep(2^20))":                        "-ERR user_script:1: stack overflow",
		"local t = {} t[1] = t return t":                                     strings.Repeat("*1\r\n", maxReplySlots) + "-ERR reached lua stack limit\r\n",
	} {
		if got := run(t, r, &echoHost{}, source); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %.100q", source, got)
		}
		if got := run(t, r, &echoHost{}, "return redis.call('echo', 'alive')"); got != "$5\r\nalive\r\n" {
			t.Fatalf("after %s: got %q", source, got)
		}
	}
}

func TestLongLibraryCallsCanBeStopped(t *testing.T) {
	const vast = "local t = {} for i = 1, 15 do t = {t, t, t, t, t, t, t, t} end "
	for _, end := range []string{"return t", "pcall(cjson.encode, t)", "pcall(cmsgpack.pack, t)"} {
		if got := run(t, newRuntime(), &echoHost{pollsLeft: 10}, vast+end); !strings.HasPrefix(got, "-ERR stopped script: ") {
			t.Errorf("%s: got %.100q", end, got)
		}
	}
}

func TestOneScriptLeavesNothingForTheNext(t *testing.T) {
	r := newRuntime()
	run(t, r, &echoHost{}, "cjson.encode_number_precision(1) redis.setresp(3) KEYS.x = 1 setmetatable(ARGV, {__index = function() return 1 end})")
	const want = "*5\r\n$3\r\n123\r\n:1\r\n$3\r\nnil\r\n$3\r\nnil\r\n:1\r\n"
	if got := run(t, r, &echoHost{}, "return {cjson.encode(123), true, type(KEYS.x), type(ARGV[1]), server == redis}"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestCacheEvictsTheLeastRecentlyUsed(t *testing.T) {
	c := &newRuntime().Scripts
	add := func(how func([]byte) (*Program, error), source string) (digest []byte) {
		p, err := how([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		return []byte(p.Name)
	}
	loaded, promoted, used, unused := add(c.Load, "return -1"), add(c.Compile, "return -2"), add(c.Compile, "return -3"), add(c.Compile, "return -4")
	add(c.Load, "return -2")
	for i := range maxEvalScripts {
		c.Find(used)
		add(c.Compile, fmt.Sprint("return ", i))
	}
	if n, _ := c.Size(); n != maxEvalScripts+2 || !c.Has(loaded) || !c.Has(promoted) || !c.Has(used) || c.Has(unused) || c.Evictions.Load() != 2 {
		t.Fatalf("%d scripts are left, after %d evictions", n, c.Evictions.Load())
	}
	padding := strings.Repeat(" ", maxCacheBytes/compiledPerByte/3)
	for i := range 3 {
		add(c.Load, fmt.Sprint("return ", i, padding))
	}
	if n, bytes := c.Size(); n != 2 || bytes > maxCacheBytes {
		t.Errorf("%d scripts are left, of %d bytes", n, bytes)
	}
}

func TestALibraryThatDoesNotLoadLeavesNoTrace(t *testing.T) {
	f := &newRuntime().Functions
	for source, want := range map[string]string{
		"while true do end":                            "ERR Error registering functions: ERR stopped",
		"redis.register_function('F', function() end)": "ERR Error registering functions: ERR Function already exists in the library",
	} {
		host := &echoHost{pollsLeft: 3}
		_, err := f.Load("#!lua name=a\nredis.register_function('f', function() end) "+source, Append, host.Poll)
		if err == nil || err.Error() != want || f.Find([]byte("f")) != nil || f.Totals() != (Totals{}) {
			t.Errorf("%s: got %v and %+v", source, err, f.Totals())
		}
	}
}

// fuzzScript runs a script on generated text. It returns 1 if all is well.
func fuzzScript(f *testing.F, source string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	const equal = `local function equal(a, b)
		if type(a) ~= 'table' or type(b) ~= 'table' then return a == b or a ~= a and b ~= b end
		for k, v in pairs(a) do if type(k) ~= 'table' and not equal(v, b[k]) then return false end end
		return true
	end `
	r := newRuntime()
	f.Fuzz(func(t *testing.T, text []byte) {
		if got := run(t, r, &echoHost{}, equal+source, text); got != ":1\r\n" {
			t.Errorf("%q: got %q", text, got)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzzScript(f, `cjson.encode_invalid_numbers(true)
		local ok, v = pcall(cjson.decode, ARGV[1])
		if not ok then return v:find('at character') ~= nil or v:find('UTF') ~= nil end
		v = cjson.decode(cjson.encode(v)) -- which rounds the numbers
		return equal(v, cjson.decode(cjson.encode(v)))`,
		`{"a":[1,-2.5e3,null,true],"\u00e9\ud83d\ude00":{}}`, `[0x1p4,nan(1),-Infinity]`, `"\`)
}

func FuzzMessagePack(f *testing.F) {
	fuzzScript(f, `local ok, _, v = pcall(cmsgpack.unpack_one, ARGV[1])
		if not ok then return true end
		v = cmsgpack.unpack(cmsgpack.pack(v)) -- which cuts off deep tables
		return equal(v, cmsgpack.unpack(cmsgpack.pack(v)))`,
		"\x82\xa1a\x93\x01\xc3\xd1\xff\x00\x02\xcb\x3f\xf8\x00\x00\x00\x00\x00\x00", "\xdd\xff\xff\xff\xff")
}

func FuzzStruct(f *testing.F) {
	fuzzScript(f, `local format, data = ARGV[1]:match('([^|]*)|?(.*)')
		local results = {pcall(struct.unpack, format, data)}
		if not results[1] then return true end
		pcall(struct.pack, format, unpack(results, 2))
		local fixed, size = pcall(struct.size, format)
		return not fixed or size + 1 == results[#results]`,
		"!4>bi3d|aaaaaaaaaaaaaaaaaaaa", "Bc0s|\x02abc\x00")
}

func FuzzShebang(f *testing.F) {
	f.Add("#!lua flags=no-writes,allow-oom\nreturn 1")
	f.Add("#!LUA \"name=a\"\r\n")
	f.Fuzz(func(t *testing.T, source string) {
		if _, body, err := parseScript(source); err == nil && strings.Count(body, "\n") != strings.Count(source, "\n") {
			t.Errorf("%q loses a line as a script", source)
		}
		if name, _, err := parseLibrary(source); err == nil && !isName(name) {
			t.Errorf("%q is a library named %q", source, name)
		}
	})
}
