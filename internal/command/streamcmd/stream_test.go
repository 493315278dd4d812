package streamcmd

import (
	"testing"

	"github.com/sorreldb/sorrel/internal/value/stream"
)

func FuzzStreamID(f *testing.F) {
	for _, seed := range []string{"1", "1-2", "(0-0", " +1- -1", "-", "1-*", "7\x00-", stream.MaxID().String(), "18446744073709551616"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		first, last, err := parseIDRange(text, text)
		if err != nil {
			return
		}
		if text[0] != '(' && (first.Ms != last.Ms || last.Less(first)) {
			t.Errorf("%q runs from %v to %v", text, first, last)
		}
		if again, err := parseID(first.AppendTo(nil)); again != first || err != nil {
			t.Errorf("%v is read back as %v, %v", first, again, err)
		}
	})
}
