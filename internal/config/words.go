package config

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

const (
	blanks = " \t\r\n\v\f"
	// The letters of the escapes in double quotes, and the bytes they stand for.
	escapeLetters = "nrtba"
	escapedBytes  = "\n\r\t\b\a"
)

var errQuotes = errors.New("unbalanced quotes; a closing quote must be followed by a space or the end of the line")

// splitWords splits a line at blanks. A quote may open in the middle of a word,
// but always ends it.
func splitWords(line string) ([]string, error) {
	var words []string
	for {
		if line = strings.TrimLeft(line, blanks); line == "" {
			return words, nil
		}
		end := strings.IndexAny(line, " \t\r\n\"'")
		if end < 0 {
			return append(words, line), nil
		}
		word := line[:end]
		line = line[end:]
		if line[0] == '"' || line[0] == '\'' {
			quoted, rest, err := unquote(line)
			if err != nil {
				return nil, err
			}
			word, line = word+quoted, rest
		}
		words = append(words, word)
	}
}

// unquote reads the quoted text that s begins with.
func unquote(s string) (text, rest string, err error) {
	mark := s[0]
	var out []byte
	for s = s[1:]; s != ""; {
		c, width := s[0], 1
		switch {
		case c == mark:
			if len(s) > 1 && strings.IndexByte(blanks, s[1]) < 0 {
				return "", "", errQuotes
			}
			return string(out), s[1:], nil
		case c == '\\' && len(s) > 1 && (mark == '"' || s[1] == mark):
			c, width = unescape(s)
		}
		out, s = append(out, c), s[width:]
	}
	return "", "", errQuotes
}

// unescape reads the backslash sequence that s begins with.
func unescape(s string) (c byte, width int) {
	if len(s) >= 4 && s[1] == 'x' {
		if b, err := hex.DecodeString(s[2:4]); err == nil {
			return b[0], 4
		}
	}
	if i := strings.IndexByte(escapeLetters, s[1]); i >= 0 {
		return escapedBytes[i], 2
	}
	return s[1], 2
}

// quote spells word in printable ASCII so that splitWords reads it back whole.
func quote(word string) string {
	if word != "" && consistsOf(word, alphanumeric+"-_.:/*%$") {
		return word
	}
	out := []byte{'"'}
	for _, c := range []byte(word) {
		switch i := strings.IndexByte(escapedBytes, c); {
		case i >= 0:
			out = append(out, '\\', escapeLetters[i])
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\x%02x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

// spell writes a setting's value as the arguments of a directive or flag.
func spell(s *setting, text string) string {
	if !s.kind.list {
		return quote(text)
	}
	if s.name == "replicaof" && text == "" {
		return "no one"
	}
	words := strings.Split(text, " ")
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}
