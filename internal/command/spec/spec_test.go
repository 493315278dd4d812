package spec

import (
	"fmt"
	"testing"
)

func TestDerivedFacts(t *testing.T) {
	key := []KeySpec{Key(1, RO)}
	for _, tc := range []struct {
		spec Spec
		want string
	}{
		{Spec{Name: "get", Flags: ReadOnly | Fast, Group: String, Keys: key},
			"[readonly fast] [@read @string @fast] 1 1 1 true"},
		{Spec{Name: "bitop", Flags: Write | DenyOOM, Group: Bitmap, Keys: []KeySpec{Key(2, OW), KeysFrom(3, -1, 1, RO)}},
			"[write denyoom] [@write @bitmap @slow] 2 -1 1 true"},
		{Spec{Name: "blmpop", Flags: Write | Blocking, Group: List, Keys: []KeySpec{CountedKeys(2, RW)}},
			"[write blocking movablekeys] [@write @list @slow @blocking] 0 0 0 true"},
		{Spec{Name: "wait", Flags: Blocking, Group: Generic, ACL: CatConnection},
			"[blocking] [@slow @blocking @connection] 0 0 0 false"},
		{Spec{Name: "keys", Flags: ReadOnly, Group: Generic, ACL: CatDangerous},
			"[readonly] [@keyspace @read @slow @dangerous] 0 0 0 false"},
		{Spec{Name: "client", Group: Connection}, "[] [@slow] 0 0 0 false"},
		{Spec{Name: "client|list", Flags: Admin, Group: Connection},
			"[admin] [@admin @slow @dangerous @connection] 0 0 0 false"},
		{Spec{Name: "eval_ro", Flags: ReadOnly, Group: Scripting}, "[readonly] [@slow @scripting] 0 0 0 false"},
		{Spec{Name: "spublish", Flags: PubSubCommand | Fast | MayReplicate, Group: PubSub, Keys: []KeySpec{Key(1, NotKey)}},
			"[pubsub fast] [@pubsub @fast] 1 1 1 false"},
	} {
		s := &tc.spec
		first, last, step := s.KeyRange()
		if got := fmt.Sprint(s.FlagNames(), s.Categories(), first, last, step, s.HasKeys()); got != tc.want {
			t.Errorf("%s: got %s, want %s", s.Name, got, tc.want)
		}
	}
}

func TestAcceptsCount(t *testing.T) {
	exact, atLeast := Spec{Arity: 2}, Spec{Arity: -2}
	for n := range 4 {
		if exact.AcceptsCount(n) != (n == 2) || atLeast.AcceptsCount(n) != (n >= 2) {
			t.Errorf("wrong answer for %d words", n)
		}
	}
}

func TestParseCategory(t *testing.T) {
	for name, want := range map[string]Category{"SortedSet": CatSortedSet, "scripting": CatScripting, "@read": 0, "ſet": 0} {
		if got, ok := ParseCategory(name); got != want || ok != (want != 0) {
			t.Errorf("ParseCategory(%q) = %v, %v", name, got, ok)
		}
	}
}
