package packed

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func pack(elements ...[]byte) (seq []byte, offsets []int) {
	for _, s := range elements {
		at := len(seq)
		seq, offsets = append(seq, make([]byte, Size(s))...), append(offsets, at)
		seq = seq[:at+Put(seq[at:], s)]
	}
	return seq, append(offsets, len(seq))
}

func FuzzRoundTrip(f *testing.F) {
	seeds := []string{"", "\x00", "a", "0", "-0", "01", "+1", "1 ", "9223372036854775808"}
	for shift := range 63 {
		for _, n := range []int64{math.MaxInt64 >> shift, math.MinInt64 >> shift} {
			seeds = append(seeds, strconv.FormatInt(n, 10), strconv.FormatInt(-n, 10))
		}
	}
	for _, n := range []int{245, 246, 65535, 65536} {
		seeds = append(seeds, strings.Repeat("x", n))
	}
	for i, s := range seeds {
		f.Add([]byte(s), []byte(seeds[(i+1)%len(seeds)]), []byte(seeds[(i+4)%len(seeds)]))
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		elements := [][]byte{a, b, c, a}
		seq, offsets := pack(elements...)
		for i, want := range elements {
			var buf Buffer
			got, next := Read(seq, offsets[i], &buf)
			if !bytes.Equal(got, want) || next != offsets[i+1] || next != offsets[i]+Size(want) || next != SkipN(seq, 0, i+1) {
				t.Fatalf("%q reads back as %q, ending at %d of %v", want, got, next, offsets)
			}
			parsed, _ := strconv.ParseInt(string(want), 10, 64)
			if n, _, ok := ReadInt(seq, offsets[i]); ok != (strconv.FormatInt(parsed, 10) == string(want)) || ok && n != parsed {
				t.Fatalf("ReadInt of %q = %d, %v", want, n, ok)
			}
			if Contains(seq[:offsets[i]], seq[offsets[i]:next]) != (Find(seq[:offsets[i]], want, 1) >= 0) {
				t.Fatalf("Contains and Find disagree on %q", want)
			}
			for stride := 1; stride <= 2; stride++ {
				first := -1
				for j := len(elements) - stride; j >= 0; j -= stride {
					if bytes.Equal(elements[j], want) {
						first = offsets[j]
					}
				}
				if at := Find(seq, want, stride); at != first {
					t.Fatalf("Find(%q, stride %d) = %d, want %d", want, stride, at, first)
				}
			}
		}
	})
}

func TestSizes(t *testing.T) {
	for s, want := range map[string]int{"": 1, "abc": 4, "7": 2, "127": 2, "-128": 2, "128": 3, "007": 4, "-9223372036854775808": 9} {
		if got := Size([]byte(s)); got != want {
			t.Errorf("Size(%q) = %d, want %d", s, got, want)
		}
	}
}

// moving is a Resizable that moves every time.
type moving []byte

func (m *moving) Bytes() []byte { return *m }

func (m *moving) Resize(n int) []byte {
	old := *m
	*m = make([]byte, n)
	copy(*m, old)
	clear(old)
	return *m
}

func TestSplice(t *testing.T) {
	for _, insert := range []string{"", "X", "XY", "XYZ"} {
		body := moving("abcdef")
		copy(Splice(&body, 1, 2, len(insert))[1:], insert)
		if want := "a" + insert + "def"; !slices.Equal(body, moving(want)) {
			t.Errorf("got %q, want %q", body, want)
		}
	}
}
