package resp

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

var streams = []struct {
	name, input string
	want        Counts
}{
	{"status", "+OK\r\n+PONG\r\n", Counts{Replies: 2}},
	{"integers", ":0\r\n:10\r\n:-1\r\n", Counts{Replies: 3, Zeros: 2}},
	{"bulk that looks like replies", "$10\r\n-ERR\r\n:0\r\n\r\n", Counts{Replies: 1}},
	{"empty bulk", "$0\r\n\r\n", Counts{Replies: 1}},
	{"misses", "$-1\r\n*-1\r\n*0\r\n", Counts{Replies: 3, Nulls: 3}},
	{"array with a miss", "*2\r\n$-1\r\n$1\r\na\r\n+OK\r\n", Counts{Replies: 2, Nulls: 1}},
	{"nested arrays", "*2\r\n*2\r\n:1\r\n*0\r\n*1\r\n$1\r\na\r\n", Counts{Replies: 1, Nulls: 1}},
	{"RESP3", "%2\r\n+a\r\n,1.5\r\n+b\r\n~2\r\n#t\r\n_\r\n=5\r\ntxt:x\r\n%0\r\n", Counts{Replies: 3, Nulls: 2}},
	{"unfinished array", "+OK\r\n*2\r\n$1\r\na\r\n", Counts{Replies: 1}},
	{"unfinished bulk", "$1\r\na\r", Counts{}},
	{"unfinished line", "+OK\r", Counts{}},
}

func scanInPieces(input []byte, size int) (Counts, error) {
	var s Scanner
	for piece := range slices.Chunk(input, size) {
		if err := s.Scan(piece); err != nil {
			return s.Counts, err
		}
	}
	return s.Counts, nil
}

func TestScannerCountsHoweverTheStreamIsCut(t *testing.T) {
	for _, tc := range streams {
		for size := 1; size <= len(tc.input); size++ {
			if got, err := scanInPieces([]byte(tc.input), size); err != nil || got != tc.want {
				t.Errorf("%s in pieces of %d: got %+v, %v; want %+v", tc.name, size, got, err, tc.want)
			}
		}
	}
}

func TestScannerReportsErrorReplies(t *testing.T) {
	for _, input := range []string{"+OK\r\n-ERR no\r\n", "*2\r\n:1\r\n-ERR no\r\n"} {
		for size := 1; size <= len(input); size++ {
			if _, err := scanInPieces([]byte(input), size); err == nil || !strings.HasSuffix(err.Error(), "ERR no") {
				t.Errorf("%q in pieces of %d: got %v", input, size, err)
			}
		}
	}
}

func TestScannerRejectsMalformedReplies(t *testing.T) {
	for _, input := range []string{
		"\n", "+OK\n", "?\r\n", "$\r\n", "$-2\r\n", "*1x\r\n", "$99999999999999999999\r\n",
		strings.Repeat("+", maxLineBytes+1),
	} {
		if _, err := scanInPieces([]byte(input), 3); !errors.Is(err, errMalformed) {
			t.Errorf("%.30q: got %v", input, err)
		}
	}
}

func FuzzScanner(f *testing.F) {
	for _, tc := range streams {
		f.Add([]byte(tc.input), uint8(2))
	}
	f.Fuzz(func(t *testing.T, input []byte, cut uint8) {
		size := int(cut) + 1
		whole, wholeErr := scanInPieces(input, len(input)+1)
		pieces, piecesErr := scanInPieces(input, size)
		if whole != pieces || (wholeErr == nil) != (piecesErr == nil) {
			t.Fatalf("whole: %+v, %v; in pieces: %+v, %v", whole, wholeErr, pieces, piecesErr)
		}

		wrapped := AppendBulk(AppendCommand(nil, string(input), string(input)), input)
		if got, err := scanInPieces(wrapped, size); err != nil || got != (Counts{Replies: 2}) {
			t.Fatalf("as the contents of bulk strings: %+v, %v", got, err)
		}
	})
}

func BenchmarkScanner(b *testing.B) {
	batch := bytes.Repeat([]byte("$14\r\n0123456789abcd\r\n"), 32)
	var s Scanner
	for b.Loop() {
		if err := s.Scan(batch); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(s.Replies), "ns/reply")
}
