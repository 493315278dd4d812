package number

import (
	"strconv"
	"testing"
)

// FuzzParseInt checks that an integer is accepted only in its printed spelling.
func FuzzParseInt(f *testing.F) {
	for _, s := range []string{
		"", "0", "7", "-7", "-", "-0", "00", "01", "-01", "+1", " 1", "1 ", "1_0", "1.0", "1\x00", "/", ":",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
		"9999999999999999999", "18446744073709551617",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want, _ := strconv.ParseInt(s, 10, 64)
		valid := string(AppendInt(nil, want)) == s
		if got, ok := ParseInt([]byte(s)); ok != valid || ok && got != want {
			t.Errorf("ParseInt(%q) = %d, %v", s, got, ok)
		}
	})
}

func TestAppendIntPrintsAsStrconvDoes(t *testing.T) {
	var room [32]byte
	for n := int64(-1000); n < 100_001_000; n += 1 + n*n%997 {
		for _, n := range []int64{n, n / 1000, 1e8 - n/1000} {
			if got := AppendInt(room[:1], n)[1:]; string(got) != strconv.FormatInt(n, 10) {
				t.Fatalf("%d came out as %q", n, got)
			}
		}
	}
}
