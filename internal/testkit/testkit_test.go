package testkit

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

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

func TestClientAgainstRedis(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	c := Dial(t, StartRedis(t, "--unixsocket", socket))
	value := strings.Repeat("v", 100_000)
	c.Send("SET", "k", value)
	c.Write("STRLEN k\r\nQUIT\r\n")
	for _, want := range []string{"+OK", ":100000", "+OK"} {
		if got := c.Receive().String(); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	if _, err := c.TryReceive(); !errors.Is(err, io.EOF) {
		t.Errorf("after QUIT: %v, want EOF", err)
	}
	if got := Dial(t, socket).Do("GET", "k"); got.Text != value {
		t.Errorf("GET over the Unix socket = %.40v", got)
	}
}
