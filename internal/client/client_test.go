package client

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func read(in io.Reader, limits Limits) (Reply, error) {
	return NewReader(bufio.NewReaderSize(in, 16), limits).Read()
}

func TestRepliesKeepTheirTypes(t *testing.T) {
	for raw, want := range map[string]string{
		"+OK\r\n":                            `+OK`,
		"-ERR no\r\n":                        `-ERR no`,
		":-1\r\n":                            `:-1`,
		",1.5\r\n":                           `,1.5`,
		"#t\r\n":                             `#t`,
		"$0\r\n\r\n":                         `""`,
		"$3\r\na\r\n\r\n":                    `"a\r\n"`,
		"=5\r\ntxt:a\r\n":                    `="txt:a"`,
		"$-1\r\n":                            `$nil`,
		"*-1\r\n":                            `*nil`,
		"_\r\n":                              `nil`,
		"*2\r\n*0\r\n~1\r\n:1\r\n":           `[[] ~[:1]]`,
		"*1\r\n-ERR no\r\n":                  `[-"ERR no"]`,
		">1\r\n+a\r\n":                       `>[+a]`,
		"%2\r\n+a\r\n:1\r\n$1\r\nb\r\n_\r\n": `{+a: :1, "b": nil}`,
		"%1\r\n+a\r\n~2\r\n,1.5\r\n(12\r\n":  `{+a: ~[,1.5 (12]}`,
		"*2\r\n|1\r\n+ttl\r\n:3\r\n#t\r\n$-1\r\n": `[#t $nil]`,
		"=6\r\ntxt:\r\n\r\n":                      `="txt:\r\n"`,
	} {
		got, err := ParseReply(raw)
		if err != nil || got.String() != want || got.Raw != raw {
			t.Errorf("ParseReply(%q) = %v (raw %q), %v; want %s", raw, got, got.Raw, err, want)
		}
	}
}

func TestMalformedRepliesAreRefused(t *testing.T) {
	for _, raw := range []string{"", "\r\n", "+OK\n", "?1\r\n", "$2\r\nabc\r\n", "$2\r\na", "$-2\r\n", "*2\r\n:1\r\n", ":1\r\n:2\r\n"} {
		if got, err := ParseReply(raw); err == nil {
			t.Errorf("ParseReply(%q) = %v, want an error", raw, got)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, raw := range []string{
		"$100\r\n", "*10\r\n", "%5\r\n", "%9223372036854775807\r\n", "$9223372036854775807\r\n", "+" + strings.Repeat("x", 100),
		strings.Repeat("|0\r\n", 11), "|-1\r\n", "$?\r\n", "$1\r\nabc", "HTTP/1.1 400\r\n",
	} {
		if _, err := read(strings.NewReader(raw), Limits{Bytes: 100, Values: 10}); !errors.Is(err, ErrProtocol) {
			t.Errorf("%q gave %v", raw, err)
		}
	}
	if _, err := ParseReply(strings.Repeat("*1\r\n", MaxDepth) + "_\r\n"); !errors.Is(err, ErrProtocol) {
		t.Errorf("deep nesting gave %v", err)
	}
	r := NewReader(bufio.NewReader(strings.NewReader("$2000000000\r\nabc")), DefaultLimits())
	if _, err := r.Read(); !errors.Is(err, io.ErrUnexpectedEOF) || cap(r.frame) > 1<<20 {
		t.Errorf("a header alone gave %v and took %d bytes", err, cap(r.frame))
	}
}

func FuzzReader(f *testing.F) {
	f.Add("*3\r\n$1\r\na\r\n%1\r\n:1\r\n_\r\n|1\r\n+a\r\n#f\r\n!1\r\nx\r\n+next\r\n")
	f.Fuzz(func(t *testing.T, raw string) {
		limits := Limits{Bytes: 256, Values: 32}
		got, err := read(strings.NewReader(raw), limits)
		trickled, trickledErr := read(iotest.OneByteReader(strings.NewReader(raw)), limits)
		if (err == nil) != (trickledErr == nil) || got.String() != trickled.String() {
			t.Fatalf("%v, %v at once, but %v, %v byte by byte", got, err, trickled, trickledErr)
		}
		if err != nil {
			return
		}
		if _, err := ParseReply(got.Raw[:len(got.Raw)-1]); err == nil || !strings.HasPrefix(raw, got.Raw) || len(got.Raw) > limits.Bytes {
			t.Fatalf("%q is not exactly the first reply", got.Raw)
		}
	})
}

func TestURLs(t *testing.T) {
	for text, want := range map[string]Options{
		"redis://":                      {Addr: "127.0.0.1:6379"},
		"redis://u:p%40@[::1]:7000/3":   {Addr: "[::1]:7000", User: "u", Password: "p@", DB: 3},
		"redis://secret@host":           {Addr: "host:6379", Password: "secret"},
		"unix://:secret@/a/b.sock?db=2": {Addr: "/a/b.sock", Unix: true, Password: "secret", DB: 2},
	} {
		if got, err := ParseURL(text); err != nil || got != want {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"http://:secret@h", "redis://u:secret/x@h", "redis://u:1#secret@h", "redis://h/secret", "unix://secret", "redis:secret"} {
		if _, err := ParseURL(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("rediss://u:p@h:1/2?db=3")
	f.Fuzz(func(t *testing.T, text string) {
		if o, err := ParseURL(text); err == nil && (o.Addr == "" || o.DB < 0) {
			t.Fatalf("%+v", o)
		}
	})
}
