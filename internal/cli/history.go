package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/config"
)

const (
	maxHistoryLines     = 1000
	maxHistoryLineBytes = 4 << 10
)

// historyPath returns "" if there is to be no file.
func historyPath() string {
	if path, set := os.LookupEnv("SORREL_CLI_HISTFILE"); set {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".sorrel_cli_history")
}

// history implements readline.History. It appends to its file, so that several prompts can share one. A file that
// cannot be used only makes it forgetful.
type history struct {
	path  string
	lines []string
}

func openHistory(path string) *history {
	h := &history{path: path}
	file, err := os.Open(path)
	if err != nil {
		return h
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 4*maxHistoryLines*maxHistoryLineBytes))
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !isMemorable(line) })
	if h.lines = lines[max(len(lines)-maxHistoryLines, 0):]; len(lines) > 2*maxHistoryLines {
		_ = os.WriteFile(path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
	return h
}

func (h *history) Write(line string) (int, error) {
	if !isMemorable(line) {
		return len(h.lines), nil
	}
	h.lines = append(h.lines[max(len(h.lines)+1-maxHistoryLines, 0):], line)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(line + "\n")
		_ = file.Close()
	}
	return len(h.lines), nil
}

func (h *history) GetLine(i int) (string, error) {
	if i < 0 || i >= len(h.lines) {
		return "", errors.New("the history has no such line")
	}
	return h.lines[i], nil
}

func (h *history) Len() int { return len(h.lines) }

func (h *history) Dump() any { return h.lines }

// isMemorable refuses what could not be shown again safely, and what may hold a password, even if it is mistyped.
func isMemorable(line string) bool {
	if line == "" || len(line) > maxHistoryLineBytes || strings.Contains(line, "\n") || string(defuse([]byte(line))) != line {
		return false
	}
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimLeft(strings.ToLower(line), "0123456789 \t")))
	has := func(word string) bool { return slices.Contains(words, word) }
	switch {
	case len(words) == 0:
		return true
	case words[0] == "auth" || words[0] == "hello" || words[0] == "migrate":
		return !has("auth") && !has("auth2")
	case words[0] == "config":
		return !slices.ContainsFunc(words, config.IsSensitive)
	case words[0] == "sentinel":
		return !has("auth-pass") && !has("sentinel-pass")
	}
	return words[0] != "acl" || !has("setuser")
}
