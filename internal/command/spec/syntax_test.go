package spec

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParseSyntax(t *testing.T) {
	got, err := ParseSyntax(`key [(GET get<pattern>:pattern#2)...@6.2!7.0.1] to=(dest:key | none="")`)
	want := []Arg{
		{Name: "key", Type: ArgKey, DisplayText: "key"},
		{Name: "get", Type: ArgPattern, DisplayText: "pattern", KeySpecIndex: 2, Token: "GET",
			Since: "6.2.0", DeprecatedSince: "7.0.1", Optional: true, Multiple: true, MultipleToken: true},
		{Name: "to", Type: ArgOneOf, KeySpecIndex: NoKeySpec, Args: []Arg{
			{Name: "dest", Type: ArgKey, DisplayText: "dest", KeySpecIndex: 3},
			{Name: "none", Type: ArgPureToken, DisplayText: "none", KeySpecIndex: NoKeySpec},
		}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%v\n got %+v\nwant %+v", err, got, want)
	}
	if flags := got[1].FlagNames(); !slices.Equal(flags, []string{"optional", "multiple", "multiple_token"}) {
		t.Errorf("flags are %q", flags)
	}
}

func usageCases() map[string]string {
	return map[string]string{
		"":                              "",
		"key...":                        "key [key ...]",
		"data=(field value)...":         "field value [field value ...]",
		"[when=(NX | IFEQ value)]":      "[NX | IFEQ value]",
		"where=(LEFT | RIGHT)":          "<LEFT | RIGHT>",
		"[TYPE type=(A | B)]":           "[TYPE <A | B>]",
		"[LIMIT limit=(from:int n)]":    "[LIMIT from n]",
		"[WEIGHTS weight:double...]":    "[WEIGHTS weight [weight ...]]",
		"[(GET pattern)...]":            "[GET pattern [GET pattern ...]]",
		"NX, member... change=CH@3.0.2": "NX member [member ...] CH",
		`ADDR addr<ip:port> empty=""`:   `ADDR ip:port ""`,
	}
}

func TestUsage(t *testing.T) {
	for syntax, want := range usageCases() {
		s := Spec{Name: "some|thing", Syntax: syntax}
		if got, err := s.Usage(); err != nil || got != strings.TrimSpace("SOME THING "+want) {
			t.Errorf("%s: got %q, %v; want %q", syntax, got, err, want)
		}
	}
}

func TestMalformedSyntax(t *testing.T) {
	for _, syntax := range []string{
		"[a", "a]", "[]", "[a b]", "a | b", "(a b)", "(a)...", "a=()", "a=(b c | d)", "a=(b | c d)", "a=b",
		"a:float", "a#", "a@6", "a<b", `"*`, `""`, "a..",
		strings.Repeat("a=(", 100) + "b" + strings.Repeat(")", 100),
	} {
		s := Spec{Syntax: syntax}
		if usage, err := s.Usage(); err == nil {
			t.Errorf("%s was read as %s", syntax, usage)
		}
	}
}

func FuzzParseSyntax(f *testing.F) {
	for syntax := range usageCases() {
		f.Add(syntax)
	}
	f.Fuzz(func(t *testing.T, syntax string) {
		args, err := ParseSyntax(syntax)
		if err != nil {
			return
		}
		text := formatSyntax(args)
		if again, err := ParseSyntax(text); err != nil || !reflect.DeepEqual(again, args) {
			t.Fatalf("respelled as %q: %v\n got %+v\nwant %+v", text, err, again, args)
		}
	})
}
