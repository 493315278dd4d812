package resp

import (
	"bytes"
	"encoding/hex"
	"strings"
)

const (
	// Blanks are the bytes that may stand between words.
	Blanks = " \t\r\n\v\f"

	// escapeLetters are the letters that follow a backslash, inside double quotes, to mean escapedBytes.
	escapeLetters = "nrtba"
	// escapedBytes are the bytes that escapeLetters stand for.
	escapedBytes = "\n\r\t\b\a"
)

// SplitWords appends the words of a line in the syntax that inline requests and configuration files share.
// It fails if a quote is left open, or is closed in the middle of a word. Only quoted words are copied.
func SplitWords(line []byte, words [][]byte) ([][]byte, bool) {
	for {
		if line = bytes.TrimLeft(line, Blanks); len(line) == 0 {
			return words, true
		}
		end := bytes.IndexAny(line, " \t\r\n\"'")
		if end < 0 {
			return append(words, line), true
		}
		word := line[:end:end]
		if line = line[end:]; line[0] == '"' || line[0] == '\'' {
			var ok bool
			if word, line, ok = appendQuoted(word, line); !ok {
				return nil, false
			}
		}
		words = append(words, word)
	}
}

func appendQuoted(word, line []byte) (_, rest []byte, ok bool) {
	mark := line[0]
	for line = line[1:]; len(line) > 0; {
		c, width := line[0], 1
		switch {
		case c == mark:
			return word, line[1:], len(line) == 1 || strings.IndexByte(Blanks, line[1]) >= 0
		case c == '\\' && len(line) > 1 && (mark == '"' || line[1] == mark):
			c, width = unescape(line)
		}
		word, line = append(word, c), line[width:]
	}
	return nil, nil, false
}

func unescape(s []byte) (c byte, width int) {
	if len(s) >= 4 && s[1] == 'x' {
		var decoded [1]byte
		if _, err := hex.Decode(decoded[:], s[2:4]); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte(escapeLetters, s[1]); i >= 0 {
		return escapedBytes[i], 2
	}
	return s[1], 2
}

// AppendQuoted writes text in printable ASCII, as one word for SplitWords.
func AppendQuoted[T string | []byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	for i := range len(text) {
		if b := text[i]; b == '\\' || b == '"' {
			dst = append(dst, '\\', b)
		} else if ' ' <= b && b <= '~' {
			dst = append(dst, b)
		} else if at := strings.IndexByte(escapedBytes, b); at >= 0 {
			dst = append(dst, '\\', escapeLetters[at])
		} else {
			dst = hex.AppendEncode(append(dst, '\\', 'x'), []byte{b})
		}
	}
	return append(dst, '"')
}
