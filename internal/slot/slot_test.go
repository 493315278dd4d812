package slot

import "testing"

// The slots are what Redis answers to CLUSTER KEYSLOT.
func TestOf(t *testing.T) {
	for key, want := range map[string]Slot{
		"": 0, "123456789": 0x31C3, "foo": 12182, "somekey": 11058, "{foo}bar": 12182, "a{foo}{bar}": 12182,
	} {
		if got := Of([]byte(key)); got != want {
			t.Errorf("%q is in slot %d, want %d", key, got, want)
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{"", "0-16383", "5,1-3,64-127", "3-1", "16384", "1,1", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s, again Set
		if s.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(s.String())); err != nil || again != s || SetOf(s.Ranges()...) != s {
			t.Fatalf("%q was read as %v, and that as %v, %v", text, s, again, err)
		}
		if rest := Every().Minus(s); rest.Len()+s.Len() != Count || !rest.Intersect(s).Empty() || rest.Union(s) != Every() {
			t.Fatalf("%v is not the complement of %v", rest, s)
		}
	})
}
