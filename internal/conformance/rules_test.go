package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A rule that accepted everything would pass every other test.
func TestRulesAcceptOnlyWhatTheyState(t *testing.T) {
	const hash, set, table = `["a" "1" "b" "2"]`, `["a" "b" "c"]`, `"hashtable"`
	for _, c := range []struct {
		command, want      string
		witnesses          []string
		accepted, rejected []string
	}{
		{"GET k", `"1"`, nil, []string{`"1"`}, []string{`"2"`, `:1`, `+1`, `$nil`}},
		{"LPOP k 1", `*nil`, nil, nil, []string{`$nil`, `[]`}},
		{"TTL", `-ERR a`, nil, nil, []string{`-ERR b`}},
		{"MODULE LOAD m", `-ERR a`, nil, []string{`-ERR b`}, []string{`+OK`}},
		{"KEYS *", `["a" "b"]`, nil, []string{`["b" "a"]`}, []string{`["a"]`, `["a" "a"]`, `~["a" "b"]`}},
		{"HGETALL k", hash, []string{table}, []string{`["b" "2" "a" "1"]`}, []string{`["a" "2" "b" "1"]`}},
		{"HGETALL k", hash, []string{`"listpack"`}, nil, []string{`["b" "2" "a" "1"]`}},
		{"TTL k", `:100`, nil, []string{`:99`}, []string{`:98`, `:-1`}},
		{"HPTTL k FIELDS 2 a b", `[:5000 :-1]`, nil, []string{`[:4950 :-1]`}, []string{`[:4000 :-1]`, `[:5000 :-2]`, `[:5000]`}},
		{"PEXPIRETIME k", `:1900000000000`, nil, []string{`:1900000000050`}, []string{`:1900000001000`}},
		{"PEXPIRETIME k", `:4102444800000`, nil, nil, []string{`:4102444800001`}},
		{"RANDOMKEY", `"a"`, []string{set}, []string{`"c"`}, []string{`"d"`, `$nil`}},
		{"SRANDMEMBER k 2", `["a" "b"]`, []string{set}, []string{`["c" "a"]`}, []string{`["a" "a"]`, `["a"]`, `["a" "d"]`}},
		{"SRANDMEMBER k -2", `["a" "b"]`, []string{set}, []string{`["a" "a"]`}, []string{`["a" "d"]`}},
		{"HRANDFIELD k 1 WITHVALUES", `[["a" "1"]]`, []string{hash}, []string{`[["b" "2"]]`}, []string{`[["b" "1"]]`, `["b" "2"]`}},
		{"SPOP k", `"a"`, []string{set, `["a" "b"]`}, []string{`"c"`}, []string{`"a"`, `"b"`}},
		{"SCAN 0", `["0" ["a" "b"]]`, []string{set}, []string{`["0" ["b" "a"]]`, `["7" ["b"]]`}, []string{`["0" ["a"]]`, `["7" ["c"]]`, `[:0 ["a" "b"]]`}},
		{"SCAN 0 COUNT 1000", `["0" ["a" "b"]]`, []string{set}, nil, []string{`["7" ["b"]]`}},
		{"HSCAN k 9 NOVALUES", `["0" []]`, []string{hash, table}, []string{`["3" ["b" "a"]]`}, []string{`["3" ["a" "1"]]`}},
		{"SSCAN k 0", `["0" ["1" "2"]]`, []string{`["1" "2"]`, `"intset"`}, nil, []string{`["0" ["2" "1"]]`}},
		{"SORT k ALPHA", `["a" "b"]`, []string{`+set`}, nil, []string{`["b" "a"]`}},
		{"SORT k BY nosort", `["a" "b"]`, []string{`+list`}, nil, []string{`["b" "a"]`}},
		{"SORT k BY nosort", `["a" "b"]`, []string{`+set`}, []string{`["b" "a"]`}, []string{`["b" "c"]`}},
		{"HELLO", `{"proto": :3, "id": :1}`, nil, []string{`{"proto": :3, "id": :9}`}, []string{`{"proto": :2, "id": :1}`, `{"proto": :3, "id": "1"}`}},
	} {
		command, err := splitLine(c.command)
		if err != nil {
			t.Fatal(err)
		}
		x := exchange{step: stepOf(command...), want: mustParse(t, c.want), slack: 100 * time.Millisecond}
		for _, witness := range c.witnesses {
			x.witnesses = append(x.witnesses, mustParse(t, witness))
		}
		for i, got := range slices.Concat(c.accepted, c.rejected) {
			if x.got = mustParse(t, got); x.agrees() != (i < len(c.accepted)) {
				t.Errorf("agrees = %v for %v", x.agrees(), &x)
			}
		}
	}
}

func TestUnruledCommandsAreNoticed(t *testing.T) {
	for _, d := range []declaration{
		{name: "monitor", group: "server"},
		{name: "xread", group: "stream", flags: []string{"blocking"}},
		{name: "dump", group: "generic", tips: []string{"nondeterministic_output"}},
		{name: "migrate", group: "generic", arguments: []argument{{name: "timeout"}}},
	} {
		if d.name = "new-" + d.name; d.needsRule() == "" {
			t.Errorf("%+v would be generated without a rule", d)
		}
	}
}

func TestNotationRoundTrips(t *testing.T) {
	for _, text := range []string{
		`+two words`, `-ERR "a" b`, `:-1`, `,-inf`, `#t`, `"a\x00\"]"`, `="txt:a"`, `$nil`, `*nil`, `nil`, `[]`, `{}`,
		`[+OK -"ERR no" ~[:1 ,1.5] >[nil]]`, `{:1: ,2, "k, ": {+a: [$nil]}}`,
	} {
		if got := mustParse(t, text).String(); got != text {
			t.Errorf("%s came back as %s", text, got)
		}
	}
	for _, text := range []string{``, `["a"`, `"a`, `"a" "b"`, `$5`, `OK`} {
		if got, err := parseNotation(text); err == nil {
			t.Errorf("%s was read as %v", text, got)
		}
	}
}

func TestSplitLine(t *testing.T) {
	got, err := splitLine(`SET  "" "a \"b\"\x00\n\xzz" 'it\'s \n' \x00`)
	if want := (words{"SET", "", "a \"b\"\x00\nxzz", `it's \n`, `\x00`}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if got, err := splitLine(`GET "open`); err == nil {
		t.Errorf("unbalanced quotes gave %v", got)
	}
}

func mustParse(t *testing.T, text string) testkit.Reply {
	t.Helper()
	reply, err := parseNotation(text)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}
