package resp

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

const testMaxBulk = 512 << 20

// readAll parses input as it arrives in pieces of step bytes, and describes each request or the error.
// With fast set it tries Split first, as a server does.
func readAll(input string, step int, fast bool) (out []string) {
	var f Framer
	for start, end := 0, 0; ; {
		data := []byte(input[start:end])
		var args [][]byte
		var size int
		var err error
		if fast && !f.Started() {
			args, size = Split(data, nil)
		}
		if size == 0 {
			if size, err = f.Measure(data, testMaxBulk); size > 0 {
				args, err = Parse(data[:size], nil)
			}
		}
		switch {
		case err != nil:
			return append(out, strings.TrimPrefix(err.Error(), "ERR Protocol error: "))
		case size > 0:
			out, start = append(out, fmt.Sprintf("%q", args)), start+size
		case end == len(input):
			return out
		default:
			end = min(end+step, len(input))
		}
	}
}

// The expectations are what Redis 8.8 does with the same bytes.
var requestCases = []struct{ input, want string }{
	{"*2\r\n$3\r\nGET\r\n$0\r\n\r\n", `["GET" ""]`},
	{"*1\r\n$4\r\n\r\n\x00\xff\r\n*1\r\n", `["\r\n\x00\xff"]`},
	{"*0\r\n*-5\r\nPING\r\n", `[] [] ["PING"]`},
	{"*1\rx$4\ryPINGxx", `["PING"]`},
	{"*a\r\n", "invalid multibulk length"},
	{"*+1\r\n", "invalid multibulk length"},
	{"*01\r\n", "invalid multibulk length"},
	{"*\r\n", "invalid multibulk length"},
	{"*2147483648\r\n", "invalid multibulk length"},
	{"*2147483647\r\n$536870912\r\n", ""},
	{"*1\r\n+PING\r\n", "expected '$', got '+'"},
	{"*1\r\n\r\n", "expected '$', got '\r'"},
	{"*1\r\n+", ""},
	{"*1\r\n$-1\r\n", "invalid bulk length"},
	{"*1\r\n$04\r\nPING\r\n", "invalid bulk length"},
	{"*1\r\n$536870913\r\n", "invalid bulk length"},
	{"*1\r\n$18446744073709551617\r\nx\r\n", "invalid bulk length"},
	{"\r\n\n \t\r\nPING\n", `[] [] [] ["PING"]`},
	{`ECHO "\x41\xg\a\q" 'a\'b\n' a"b c"` + "\r\n", `["ECHO" "Axg\aq" "a'b\\n" "ab c"]`},
	{"\v\fECHO a\vb\rc\r\n", `["ECHO" "a\vb" "c"]`},
	{"ECHO \"a\r\n", "unbalanced quotes in request"},
	{"ECHO \"a\"b\r\n", "unbalanced quotes in request"},
}

func TestRequestsParseAlikeHoweverTheyArrive(t *testing.T) {
	for _, tc := range requestCases {
		for step := 1; step <= len(tc.input); step++ {
			if got := strings.Join(readAll(tc.input, step, true), " "); got != tc.want {
				t.Fatalf("%q in pieces of %d: got %q, want %q", tc.input, step, got, tc.want)
			}
		}
	}
}

func TestEndlessLinesAreRefused(t *testing.T) {
	digits := strings.Repeat("1", MaxLineBytes)
	for input, want := range map[string]string{
		digits:                   "",
		digits + "1":             "too big inline request",
		"*" + digits + "1":       "too big mbulk count string",
		"*1\r\n$" + digits + "1": "too big bulk count string",
	} {
		if got := strings.Join(readAll(input, 1000, true), " "); got != want {
			t.Errorf("%.10q, %d bytes: got %q, want %q", input, len(input), got, want)
		}
	}
}

func FuzzRequests(f *testing.F) {
	for _, tc := range requestCases {
		f.Add(tc.input, uint8(2))
	}
	f.Fuzz(func(t *testing.T, input string, step uint8) {
		want := readAll(input, len(input), false)
		for _, step := range []int{int(step) + 1, len(input)} {
			if got := readAll(input, step, true); !reflect.DeepEqual(got, want) {
				t.Fatalf("in pieces of %d: got %q, want %q", step, got, want)
			}
		}
	})
}

func FuzzWrittenArraysParseBack(f *testing.F) {
	f.Add("SET k \r\n")
	f.Fuzz(func(t *testing.T, line string) {
		var w Writer
		words := strings.Split(line, " ")
		start := w.Mark()
		for _, word := range words {
			w.Bulk([]byte(word))
		}
		w.InsertAt(start, func() { w.Array(len(words)) })
		if got := readAll(string(w.Buf), 7, true); !reflect.DeepEqual(got, []string{fmt.Sprintf("%q", words)}) {
			t.Fatalf("%q came back as %q", words, got)
		}
	})
}
