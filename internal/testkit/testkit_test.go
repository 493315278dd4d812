package testkit

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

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
