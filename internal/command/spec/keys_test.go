package spec

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func split(call string) [][]byte { return bytes.Split([]byte(call), []byte(" ")) }

type keyCase struct {
	keys       []KeySpec
	call, want string
}

func keyCases() []keyCase {
	type keys = []KeySpec
	const read, store = RO | Access, OW | Update
	set := keys{Key(1, RW|Access|Update).Without(store, 3, "GET")}
	delex := keys{Key(1, RW|Delete).Without(RM|Delete, 2, "IFEQ", "IFNE", "IFDEQ", "IFDNE")}
	union := keys{Key(1, store), CountedKeys(2, read)}
	xread := keys{KeysAfter("STREAMS", 1, 2, read)}
	geo := keys{Key(1, read), KeyAfter("STORE", 6, store)}
	finalKey := func(args [][]byte) (first, last int) { return len(args) - 1, len(args) }
	return []keyCase{
		{keys{Key(1, read)}, "get a", "a=RO,access"},
		{keys{Key(1, read)}, "get", ""},
		{keys{KeysFrom(1, 2, 1, read)}, "lcs a b len", "a=RO,access b=RO,access"},
		{keys{KeysFrom(1, -1, 2, store)}, "mset a 1 b", "a=OW,update b=OW,update"},
		{keys{KeysFrom(1, -2, 1, RW|Access|Delete)}, "blpop a 0", "a=RW,access,delete"},
		{keys{Key(1, NotKey)}, "spublish channel hello", ""},
		{set, "set a get", "a=OW,update"},
		{set, "set a 1 nx get", "a=RW,access,update"},
		{delex, "delex a", "a=RM,delete"},
		{delex, "delex a ifne 1", "a=RW,delete"},
		{union, "zunionstore d 1 a weights 2", "d=OW,update a=RO,access"},
		{union, "zunionstore d 2 a", ""},
		{union, "zunionstore d 0 a", ""},
		{union, "zunionstore d x a", ""},
		{union, "zunionstore d 9223372036854775807 a", ""},
		{union, "zunionstore d", ""},
		{keys{CountedPairs(1, store)}, "msetex 2 a 1 b 2 ex 5", "a=OW,update b=OW,update"},
		{xread, "xread count 1 streams a b 0 0", "a=RO,access b=RO,access"},
		{xread, "xread count 1 streams", ""},
		{xread, "xread a b c", ""},
		{geo, "georadius a 1 1 1 m Store b", "a=RO,access b=OW,update"},
		{geo, "georadius a 1 1 1 m store", "a=RO,access"},
		{keys{KeysAfter("KEYS", -2, 0, RW|Access|Delete|Incomplete)}, "migrate", ""},
		{keys{Key(1, read), UnknownKeys(read), UnknownKeys(store).LocatedBy(finalKey)},
			"sort a by w* store b", "a=RO,access b=OW,update"},
	}
}

func TestKeys(t *testing.T) {
	for _, tc := range keyCases() {
		s, args := Spec{Keys: tc.keys}, split(tc.call)
		var got []string
		for _, use := range s.AppendKeyUses(nil, args) {
			got = append(got, fmt.Sprintf("%s=%s", args[use.Index], strings.Join(use.Flags.Names(), ",")))
		}
		if strings.Join(got, " ") != tc.want {
			t.Errorf("%s: got %q, want %q", tc.call, got, tc.want)
		}
		dst := make([]int, 0, 4)
		if n := testing.AllocsPerRun(10, func() { s.AppendKeyIndexes(dst, args) }); n != 0 {
			t.Errorf("%s: %v allocations", tc.call, n)
		}
	}
}

// FuzzKeys gives every kind of key spec the arguments of every other.
func FuzzKeys(f *testing.F) {
	cases := keyCases()
	for _, tc := range cases {
		f.Add(tc.call)
	}
	f.Fuzz(func(t *testing.T, call string) {
		args := split(call)
		for _, tc := range cases {
			s, want := Spec{Keys: tc.keys}, []int{-7}
			for _, use := range s.AppendKeyUses(nil, args) {
				if use.Index < 1 || use.Index >= len(args) {
					t.Fatalf("the keys of %q include position %d", tc.call, use.Index)
				}
				want = append(want, use.Index)
			}
			if got := s.AppendKeyIndexes([]int{-7}, args); !slices.Equal(got, want) {
				t.Fatalf("the keys of %q are at %v, want %v", tc.call, got, want)
			}
		}
	})
}

func BenchmarkAppendKeyIndexes(b *testing.B) {
	s, args, dst := Spec{Keys: []KeySpec{Key(1, RO)}}, split("get key"), make([]int, 0, 1)
	for b.Loop() {
		s.AppendKeyIndexes(dst, args)
	}
}
