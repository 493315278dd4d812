package spec

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A realCommand is what Redis says of a command in COMMAND INFO and COMMAND DOCS.
type realCommand struct{ info, docs testkit.Reply }

// realCommands returns every command and subcommand in a group that Sorrel has.
func realCommands(c *testkit.Client) []realCommand {
	c.Do("HELLO", "3")
	docs := c.Do("COMMAND", "DOCS")
	var all []realCommand
	for _, info := range c.Do("COMMAND").Items {
		doc := docs.Field(info.Items[0].Text)
		if group := doc.Field("group").Text; group == "module" || group == "array" {
			continue
		}
		all = append(all, realCommand{info, doc})
		for _, sub := range info.Items[9].Items {
			all = append(all, realCommand{sub, doc.Field("subcommands").Field(sub.Items[0].Text)})
		}
	}
	return all
}

// bitsOf looks names up in the list of every bit's name.
func bitsOf(names, all []string) (set uint32) {
	for _, name := range names {
		if i := slices.Index(all, strings.TrimPrefix(name, "@")); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// declare writes the Spec that an author would.
func (r realCommand) declare() *Spec {
	info := r.info.Items
	s := &Spec{
		Name: info[0].Text, Arity: int(info[1].Int()),
		Flags:  Flags(bitsOf(info[2].Strings(), (^Flags(0)).Names())),
		Tips:   strings.Join(info[7].Strings(), " "),
		Since:  r.docs.Field("since").Text,
		Syntax: formatSyntax(argsOf(r.docs)),
		System: slices.Contains(r.docs.Field("doc_flags").Strings(), "syscmd"),

		DeprecatedSince: r.docs.Field("deprecated_since").Text,
	}
	for s.Group.String() != r.docs.Field("group").Text {
		s.Group++
	}
	for _, k := range info[8].Items {
		s.Keys = append(s.Keys, keySpecOf(k))
	}
	s.ACL = Category(bitsOf(info[6].Strings(), AllCategories.Names())) &^ s.CategorySet()
	return s
}

func keySpecOf(r testkit.Reply) KeySpec {
	flags := KeyFlags(bitsOf(r.Field("flags").Strings(), (^KeyFlags(0)).Names()))
	begin, find := r.Field("begin_search").Field("spec"), r.Field("find_keys").Field("spec")
	at, from := int(begin.Field("index").Int()), int(begin.Field("startfrom").Int())
	last, step := int(find.Field("lastkey").Int()), int(find.Field("keystep").Int())
	keyword, form := begin.Field("keyword").Text, r.Field("find_keys").Field("type").Text
	switch {
	case form == "unknown":
		return UnknownKeys(flags)
	case form == "keynum" && step == 2:
		return CountedPairs(at, flags)
	case form == "keynum":
		return CountedKeys(at, flags)
	case keyword != "" && last == 0:
		return KeyAfter(keyword, from, flags)
	case keyword != "":
		return KeysAfter(keyword, from, int(find.Field("limit").Int()), flags)
	case last >= 0:
		return KeysFrom(at, at+last, step, flags)
	}
	return KeysFrom(at, last, step, flags)
}

func argsOf(parent testkit.Reply) []Arg {
	var args []Arg
	for _, r := range parent.Field("arguments").Items {
		flags := r.Field("flags").Strings()
		a := Arg{
			Name: r.Field("name").Text, Type: ArgType(r.Field("type").Text),
			DisplayText: r.Field("display_text").Text, Token: r.Field("token").Text,
			Since: r.Field("since").Text, DeprecatedSince: r.Field("deprecated_since").Text,
			Optional: slices.Contains(flags, "optional"), Multiple: slices.Contains(flags, "multiple"),
			MultipleToken: slices.Contains(flags, "multiple_token"),
			KeySpecIndex:  NoKeySpec, Args: argsOf(r),
		}
		if index := r.Field("key_spec_index"); index.Text != "" {
			a.KeySpecIndex = int(index.Int())
		}
		args = append(args, a)
	}
	return args
}

func (r realCommand) check(t *testing.T, s *Spec) {
	t.Helper()
	same := func(what string, got, want []string) {
		if !slices.Equal(got, want) {
			t.Errorf("%s: %s are %q, want %q", s.Name, what, got, want)
		}
	}
	info := r.info.Items
	first, last, step := s.KeyRange()
	same("key positions", []string{strconv.Itoa(first), strconv.Itoa(last), strconv.Itoa(step)}, r.info.Strings()[3:6])
	same("flags", s.FlagNames(), info[2].Strings())
	same("categories", s.Categories(), info[6].Strings())
	same("tips", s.TipList(), info[7].Strings())
	same("doc flags", s.DocFlags(), r.docs.Field("doc_flags").Strings())
	for i, k := range info[8].Items {
		same("key flags", s.Keys[i].Flags.Names(), k.Field("flags").Strings())
	}
	got, err := ParseSyntax(s.Syntax)
	if want := argsOf(r.docs); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s %s: %v\n got %+v\nwant %+v", s.Name, s.Syntax, err, got, want)
	}
}

func TestEveryRedisCommandCanBeDeclared(t *testing.T) {
	c := testkit.Dial(t, testkit.StartRedis(t))
	commands := realCommands(c)
	if len(commands) < 400 {
		t.Fatalf("found only %d commands", len(commands))
	}
	for _, r := range commands {
		r.check(t, r.declare())
	}
	if got, want := AllCategories.Names(), c.Do("ACL", "CAT").Strings(); !slices.Equal(got, want) {
		t.Errorf("categories are %q, want %q", got, want)
	}
}

// sampleCall returns a random call with no keyword, whose counts of keys are
// well formed but may be out of range.
func sampleCall(rng *rand.Rand, s *Spec) []string {
	call, n := strings.Split(s.Name, "|"), s.Arity
	if n < 0 {
		n = -n + rng.IntN(5)
	}
	for len(call) < n {
		call = append(call, "arg"+strconv.Itoa(len(call)))
	}
	for _, k := range s.Keys {
		if k.Form == Counted {
			call[k.Index] = strconv.Itoa(rng.IntN(5) - 1)
		}
	}
	return call
}

func checkKeys(t *testing.T, c *testkit.Client, s *Spec, call []string) {
	t.Helper()
	var got, want []string
	for _, use := range s.AppendKeyUses(nil, split(strings.Join(call, " "))) {
		got = append(append(got, call[use.Index]), use.Flags.Names()...)
	}
	for _, use := range c.Do(append([]string{"COMMAND", "GETKEYSANDFLAGS"}, call...)...).Items {
		want = append(append(want, use.Items[0].Text), use.Items[1].Strings()...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q has keys %q, want %q", call, got, want)
	}
}

func TestKeysMatchRedis(t *testing.T) {
	c := testkit.Dial(t, testkit.StartRedis(t))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, r := range realCommands(c) {
		s := r.declare()
		if len(s.Keys) == 0 || s.Keys[0].Flags&VariableFlags != 0 {
			continue // keyCases has the commands with variable flags
		}
		for range 20 {
			checkKeys(t, c, s, sampleCall(rng, s))
		}
	}
	for _, tc := range keyCases() {
		if tc.want != "" {
			checkKeys(t, c, &Spec{Keys: tc.keys}, strings.Fields(tc.call))
		}
	}
}
