package slot

import (
	"bytes"
	"testing"

	"github.com/sorreldb/sorrel/internal/glob"
)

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
		if s.RangeCount() != len(s.Ranges()) {
			t.Fatalf("%v is said to have %d ranges", s, s.RangeCount())
		}
		if rest := Every().Minus(s); rest.Len()+s.Len() != Count || !rest.Intersect(s).Empty() || rest.Union(s) != Every() {
			t.Fatalf("%v is not the complement of %v", rest, s)
		}
	})
}

// plainSlot follows the specification word for word.
func plainSlot(key []byte) Slot {
	if _, rest, opens := bytes.Cut(key, []byte("{")); opens {
		if tag, _, closes := bytes.Cut(rest, []byte("}")); closes && len(tag) > 0 {
			key = tag
		}
	}
	var crc uint16
	for _, b := range key {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ crc>>15*0x1021
		}
	}
	return Slot(crc % Count)
}

func FuzzOf(f *testing.F) {
	for _, text := range []string{"0123456789abcdefghijklmnopqrstuvwxyz0123456789ABCD{a longer hash tag}qrs{t}", "\x00\xfb|z{}{a}}{{b}0123456{89abcdefghi}"} {
		for i := range text {
			f.Add([]byte(text[:i]), []byte(text[:i]+"*"))
			f.Add([]byte(text[i:]), []byte("?"+text[i+1:]))
		}
	}
	f.Fuzz(func(t *testing.T, key, pattern []byte) {
		if got, want := Of(key), plainSlot(key); got != want {
			t.Fatalf("%q is in slot %d, want %d", key, got, want)
		}
		if !bytes.Contains(key, []byte("{")) && Slot(checksum(key)%Count) != Of(key) {
			t.Fatalf("the portable checksum of %q differs", key)
		}
		if n, ok := OfPattern(pattern); ok && glob.Match(pattern, key) && n != Of(key) {
			t.Fatalf("%q is said to keep to slot %d, but matches %q", pattern, n, key)
		}
	})
}
