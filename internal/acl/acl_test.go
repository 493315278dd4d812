package acl

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/glob"
)

func testMaker(allChannels bool) Maker {
	return Maker{AllChannels: allChannels, Catalog: NewCatalog([]*spec.Spec{
		{Name: "get", Flags: spec.ReadOnly, Group: spec.String, Keys: []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)}},
		{Name: "del", Flags: spec.Write, Group: spec.Generic, Keys: []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RM|spec.Delete)}},
		{Name: "publish", Flags: spec.PubSubCommand, Group: spec.PubSub},
		{Name: "config", Group: spec.Server},
		{Name: "config|get", Flags: spec.Admin, Group: spec.Server},
	})}
}

func FuzzAFileMeansWhatItIsSavedAs(f *testing.F) {
	f.Add("user a on >p ~k* %R~r &c +@all -config +config|get (+get|x ~z) ( &* +publish )\n# note\nuser b reset")
	f.Add("user a %RW~* (~a)) +del|a +@write -@write\r\n")
	f.Add("user a %R~* %W~* +get|a +get|B -del (+get|\xff)")
	f.Fuzz(func(t *testing.T, text string) {
		users, err := testMaker(false).ParseFile("f", text)
		if err != nil {
			return
		}
		again, err := testMaker(true).ParseFile("f", users.File())
		if err != nil || again.File() != users.File() {
			t.Fatalf("%q became %q: %v", users.File(), again.File(), err)
		}
		for name, u := range users {
			for id := range u.catalog.commands {
				for _, word := range []string{"a", "b", "k1", "x", "c"} {
					if args := [][]byte{nil, []byte(word), nil}; u.Check(id, args) != again[name].Check(id, args) {
						t.Errorf("%v differs on command %d, with %s", u, id, word)
					}
				}
			}
		}
	})
}

func TestACompiledPatternIsItsGlob(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(alphabet string) []byte {
		b := make([]byte, random.IntN(5))
		for i := range b {
			b[i] = alphabet[random.IntN(len(alphabet))]
		}
		return b
	}
	for range 50000 {
		p, name := text(`aab**?[]\`), text(`aab*\`)
		set := patternSet{list: []pattern{compile(string(p), read)}}
		if got := set.matches(name, read); got != glob.Match(p, name) {
			t.Fatalf("%q on %q: %v", p, name, got)
		}
	}
}

func TestAChangeLeavesTheOldUserAlone(t *testing.T) {
	m := testMaker(false)
	old, _ := m.New("u", "on", ">a", ">b", "%R~k", "&c", "+get|x", "+del", "(+get)")
	before := old.String()
	for _, last := range []string{"on", "bad"} {
		_, _ = m.Change(old, "<a", "%W~k", "&d", "+get|y", "-del", "clearselectors", "(+del)", last)
		if old.String() != before || old.Check(0, [][]byte{nil, []byte("y")}).Reason != DeniedKey {
			t.Errorf("it became %v", old)
		}
	}
}

func TestAFilesMistakesAreNamedWithoutTheirSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# c\r\n\r\n USER\ta  on >hunter2 \r\n": "",
		"user a on hunter2":                           "f:1: rule 2: Syntax error",
		"user a\nuser b <hunter2\nuser a":             "f:2: rule 1: The password you are trying to remove from the user does not exist\nf:3: Duplicate",
		"hunter2":                                     "f:1: the line should start with user",
		"user a >hunter2 # ours":                      "f:1: rule 2: " + string(errBadHash) + " (a comment needs a line of its own)",
		"user a (>hunter2":                            "f:1: rule 1: Unmatched",
		"# c\ruser default >hunter2\r":                "f:1: carriage return",
		"\xff\xfe#\x00":                               "f:1: NUL",
	} {
		got := ""
		if _, err := testMaker(false).ParseFile("f", text); err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) || (got == "") != (want == "") || strings.Contains(got, "hunter2") {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestTheLogMergesRecentRepeatsAndIsBounded(t *testing.T) {
	var log Log
	add := func(object string, second int64) {
		log.Add(Refusal{Reason: DeniedKey, Object: object}, "", time.Unix(second, 0), 3)
	}
	add("z", 0)
	add("a", 0)
	add("b", 1)
	add("a", 60)
	add("b", 62)
	var got [][2]int64
	for _, e := range log.Latest(10) {
		got = append(got, [2]int64{e.ID, e.Count})
	}
	if want := [][2]int64{{3, 1}, {1, 2}, {2, 1}}; !slices.Equal(got, want) || log.Total(DeniedKey) != 5 {
		t.Errorf("the IDs and counts are %v", got)
	}
}
