package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sorreldb/sorrel/internal/client"
)

func TestHints(t *testing.T) {
	all := newCatalog()
	for line, want := range map[string]string{
		"get":                         "key",
		"get k":                       "",
		"nosuch":                      "",
		"slowlog":                     "GET | HELP | LEN | RESET",
		"Slowlog get":                 "[count]",
		"scan 0 count":                "count [MATCH pattern] [TYPE type]",
		"scan 0 count 5 match 'a b'":  "[TYPE type]",
		"hset k f":                    "value [field value [field value ...]]",
		"zrangebyscore k 0 1 limit 5": "count [WITHSCORES]",
		"blpop a b":                   "[key [key ...]] timeout",
		"getex k ex":                  "seconds",
	} {
		if got := all.hint(line); got != want {
			t.Errorf("after %q the hint is %q, want %q", line, got, want)
		}
	}
}

func TestCompletions(t *testing.T) {
	all := newCatalog()
	for line, want := range map[string]string{
		"hgeta": "hgetall", "CONFIG RE": "RESETSTAT REWRITE", "set k v e": "ex exat", "set k v ex 1 E": "", "set ": "",
		"help @str": "@stream @string", "help slowlog g": "get", "lmove a b ": "LEFT RIGHT", "get 'a ": "",
	} {
		var got []string
		for _, c := range all.complete(line) {
			got = append(got, c.word)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func FuzzTyping(f *testing.F) {
	all := newCatalog()
	for _, s := range all {
		usage, _ := s.Usage()
		f.Add(strings.NewReplacer("[", "", "]", "", "<", "", ">", "", "|", "").Replace(usage) + ` "" x`)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if hint := all.hint(line); string(defuse([]byte(hint))) != hint {
			t.Errorf("the hint is %q", hint)
		}
		for _, c := range all.complete(line) {
			if c.word == "" {
				t.Error("an empty completion")
			}
		}
	})
}

func FuzzNothingActsOnATerminal(f *testing.F) {
	for _, seed := range []string{"+\x1b]0;x\a\r\n", "$4\r\n\xc2\x9b\x9b\r\r\n", "%1\r\n=1\r\n\b\r\n*1\r\n-\x7f\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, wire string) {
		reply, err := client.ParseReply(wire)
		if err != nil {
			reply = client.Reply{Type: '$', Text: wire}
		}
		for s := range asJSON + 1 {
			var shown strings.Builder
			(&output{to: &shown, terminal: true}).write(layout{s, "\n", "\n"}.format(reply))
			text := strings.NewReplacer("\r\n", "", "\n", "", "\t", "").Replace(shown.String())
			if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
				t.Errorf("%q reached the terminal", text)
			}
		}
	})
}

func TestHistoryKeepsNoPassword(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	h, kept := openHistory(path), []string{"get auth", "hello 3", "config set hz 10", "set é 1"}
	for _, line := range slices.Concat(kept, []string{
		"AUTH x", `3 "auth" 'x`, "hello 3 auth u x", "acl setuser u >x", "config set hz 1 REQUIREPASS x", "migrate h 1 k 0 1 auth2 u x", "ping\nauth x", "get \x1b",
		"sentinel set mymaster auth-pass x", "SENTINEL CONFIG SET sentinel-pass x",
	}) {
		_, _ = h.Write(line)
	}
	if got := openHistory(path).lines; !slices.Equal(got, kept) {
		t.Errorf("the history is %q", got)
	}
	if err := os.WriteFile(path, []byte(strings.Repeat("ping\n", 3*maxHistoryLines)), 0o600); err != nil {
		t.Fatal(err)
	}
	openHistory(path)
	if text, _ := os.ReadFile(path); strings.Count(string(text), "\n") != maxHistoryLines {
		t.Errorf("a long history kept %d bytes", len(text))
	}
}
