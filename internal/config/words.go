package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/internal/resp"
)

var errQuotes = errors.New("unbalanced quotes; a closing quote must be followed by a space or the end of the line")

func splitWords(line string) ([]string, error) {
	split, ok := resp.SplitWords([]byte(line), nil)
	if !ok {
		return nil, errQuotes
	}
	var words []string
	for _, word := range split {
		words = append(words, string(word))
	}
	return words, nil
}

// quote spells word in printable ASCII so that splitWords reads it back whole.
func quote(word string) string {
	if word != "" && consistsOf(word, alphanumeric+"-_.:/*%$") {
		return word
	}
	out := []byte{'"'}
	for _, c := range []byte(word) {
		switch i := strings.IndexByte(resp.EscapedBytes, c); {
		case i >= 0:
			out = append(out, '\\', resp.EscapeLetters[i])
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
