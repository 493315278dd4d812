package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// words is a command with its arguments.
type words []string

// at returns the i-th word, or "" if a malformed command has none.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// integer returns the i-th word as a number.
func (w words) integer(i int) (n int64, ok bool) {
	n, err := strconv.ParseInt(w.at(i), 10, 64)
	return n, err == nil
}

// following returns the position after each occurrence of token.
func (w words) following(token string) (positions []int) {
	for i := 1; i < len(w); i++ {
		if strings.EqualFold(w[i], token) {
			positions = append(positions, i+1)
		}
	}
	return positions
}

func (w words) has(token string) bool { return len(w.following(token)) > 0 }

// name and subcommand spell the command as COMMAND does: "get", "config|get".
func (w words) name() string       { return strings.ToLower(w.at(0)) }
func (w words) subcommand() string { return w.name() + "|" + strings.ToLower(w.at(1)) }

// String renders w for a report, as redis-cli reads it, with long parts cut.
func (w words) String() string {
	const maxWords, maxBytes = 30, 80
	shown := slices.Clone(w[:min(len(w), maxWords)])
	for i, word := range shown {
		if len(word) > maxBytes {
			shown[i] = fmt.Sprintf("%q...(%d bytes)", word[:10], len(word))
		} else if quoted := strconv.QuoteToASCII(word); len(quoted) != len(word)+2 || word == "" || strings.ContainsAny(word, " '") {
			shown[i] = quoted
		}
	}
	if len(w) > maxWords {
		shown = append(shown, fmt.Sprintf("...(%d words)", len(w)))
	}
	return strings.Join(shown, " ")
}

// splitLine reads a command as redis-cli does: double quotes allow backslash
// escapes, and single quotes only \'.
func splitLine(line string) (words, error) {
	var w words
	for rest := strings.TrimSpace(line); rest != ""; rest = strings.TrimLeft(rest, " \t") {
		quote := rest[0]
		if quote != '"' && quote != '\'' {
			end := strings.IndexAny(rest+" ", " \t")
			w, rest = append(w, rest[:end]), rest[end:]
			continue
		}
		end := 1
		for ; end < len(rest) && rest[end] != quote; end++ {
			if rest[end] == '\\' && (quote == '"' || strings.HasPrefix(rest[end:], `\'`)) {
				end++
			}
		}
		switch {
		case end >= len(rest):
			return nil, fmt.Errorf("unbalanced quotes in %s", line)
		case quote == '"':
			w = append(w, unescape(rest[1:end]))
		default:
			w = append(w, strings.ReplaceAll(rest[1:end], `\'`, "'"))
		}
		rest = rest[end+1:]
	}
	return w, nil
}

// unescape turns \n, \x00 and their like into bytes.
func unescape(s string) string {
	var b []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) {
			i++
			c = s[i]
			if control := strings.IndexByte("nrtba", c); control >= 0 {
				c = "\n\r\t\b\a"[control]
			} else if c == 'x' && i+2 < len(s) {
				if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
					c, i = byte(n), i+2
				}
			}
		}
		b = append(b, c)
	}
	return string(b)
}
