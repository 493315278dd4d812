package config

import (
	"errors"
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
	return string(resp.AppendQuoted(nil, word))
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
