//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// terminal is a shell in a tmux server of its own.
type terminal struct {
	t            *testing.T
	tmux, socket string
	screen       string
}

func openTerminal(t *testing.T) *terminal {
	dir := t.TempDir()
	m := &terminal{t: t, tmux: testkit.Program(t, "tmux"), socket: filepath.Join(dir, "s")}
	m.do("-f", os.DevNull, "new-session", "-d", "-x", "100", "-y", "50", "env", "HOME="+dir, "PS1=shell:", "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "sh")
	t.Cleanup(func() {
		if m.do("kill-server"); t.Failed() {
			t.Logf("the screen:\n%s", m.screen)
		}
	})
	return m
}

func (m *terminal) do(args ...string) string {
	out, err := exec.Command(m.tmux, append([]string{"-u", "-S", m.socket}, args...)...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// press sends keys, and waits until the screen ends as a pattern does.
func (m *terminal) press(want string, keys ...string) {
	m.t.Helper()
	if len(keys) > 0 {
		m.do(append([]string{"send-keys"}, keys...)...)
	}
	pattern := regexp.MustCompile(want + `\z`)
	testkit.Eventually(m.t, "the screen to show "+want, func() bool {
		m.screen = strings.TrimSpace(m.do("capture-pane", "-p"))
		return pattern.MatchString(m.screen)
	})
}

func TestCLIInATerminal(t *testing.T) {
	m, addr := openTerminal(t), servertest.Start(t, "net", server.Options{})
	other, start := testkit.Dial(t, addr), "sorrel cli -u redis://"+addr
	other.Do("SET", "k", "\x1b[2Jé")
	m.press("shell:")
	m.press(addr+">", start, "Enter")
	m.press(`> hgetall\s+key`, "hgeta", "Tab")
	m.press(`\(empty array\)\n.*>`, " h", "Enter")
	m.press(`(?s)resetstat .*rewrite .*`, "config re", "Tab")
	m.press(`> config resetstat\nOK\n.*>`, "Tab", "Enter")
	m.press(`"\\xc3\\xa9"\n.*>`, "echo é", "Enter")
	m.press(`OK\n.*\[2\]>`, "select 2", "Enter")
	m.press(`ERR AUTH[^>]*>[^>]*\[2\]>`, "auth secret", "Enter")
	m.press(`Ctrl-C to stop.`, "subscribe news", "Enter")
	other.Do("PUBLISH", "news", "hello")
	m.press(`3\) "hello"`)
	m.press(`\(not connected\)>`, "C-c")
	m.press(`\(nil\)\n.*\[2\]>`, "get k", "Enter")
	m.press("shell:", "C-d")

	m.press(addr+">", start, "Enter")
	m.press(`> get k`, "Up")
	m.press(`> select 2`, "Up", "Up")
	// An editor that asked where the cursor is would lose keys that came with the answer.
	m.do("pipe-pane", "cat >"+m.socket+".out")
	m.press(`> select 23`, "3")
	var printed []byte
	testkit.Eventually(t, "the output to be copied", func() bool {
		printed, _ = os.ReadFile(m.socket + ".out")
		return bytes.Contains(printed, []byte("23"))
	})
	if bytes.Contains(printed, []byte("\x1b[6n")) {
		t.Error("the prompt asks the terminal where the cursor is")
	}
	m.press("shell:", "C-u", "quit", "Enter")
	m.press(`\n\\x1b\[2Jé\nshell:`, start+" --raw get k", "Enter")
	m.press(`Biggest string found "k"(?s).*shell:`, start+" --bigkeys", "Enter")
	m.press(`min: \d+, max: \d+, avg: [\d.]+ \(\d+ samples\)`, start+" --latency", "Enter")
	m.press("shell:", "C-c")
	if _, err := exec.LookPath("redis-cli"); err == nil { // it prints only to a terminal until it ends
		m.press(`\n1 +\d\S+ +\d+ +0 +\d+ \(\+\d+\) +\d+`, "redis-cli -u redis://"+addr+" --stat", "Enter")
	}
}
