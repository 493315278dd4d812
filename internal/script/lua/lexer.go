package lua

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of token that are not spelt out. Any other token's kind is its text.
const (
	nameToken   = "<name>"
	numberToken = "<number>"
	stringToken = "<string>"
	endToken    = "<eof>"
)

type token struct {
	kind  string
	text  string // as an error quotes it
	value Value  // of a number or a string
}

// A syntaxError is the panic with which parsing stops.
type syntaxError struct{ error }

// A lexer cuts source text into tokens.
type lexer struct {
	chunkName string
	source    string
	at        int
	line      int
}

func (x *lexer) failNear(message, text string) {
	x.fail(message + " near '" + beforeNUL(text) + "'")
}

func (x *lexer) fail(message string) {
	panic(syntaxError{errors.New(position(x.chunkName, x.line, syntaxNameLen) + message)})
}

// peek returns the byte that is ahead places on, or 0 past the end.
func (x *lexer) peek(ahead int) byte {
	if x.at+ahead < len(x.source) {
		return x.source[x.at+ahead]
	}
	return 0
}

func (x *lexer) atEnd() bool { return x.at >= len(x.source) }

func (x *lexer) skipWhile(wanted func(byte) bool) {
	for !x.atEnd() && wanted(x.source[x.at]) {
		x.at++
	}
}

func isNewline(c byte) bool { return c == '\n' || c == '\r' }

// skipNewline passes one line ending of any style, if there is one.
func (x *lexer) skipNewline() bool {
	first := x.peek(0)
	if !isNewline(first) {
		return false
	}
	if x.at++; isNewline(x.peek(0)) && x.peek(0) != first {
		x.at++
	}
	x.line++
	return true
}

func (x *lexer) scan() token {
	x.skipBlanks()
	start, c := x.at, x.peek(0)
	switch {
	case x.atEnd():
		return token{kind: endToken, text: endToken}
	case isDigit(c) || c == '.' && isDigit(x.peek(1)):
		return x.number()
	case isWord(c):
		x.skipWhile(isWord)
		word := x.source[start:x.at]
		if isKeyword(word) {
			return token{kind: word, text: word}
		}
		return token{kind: nameToken, text: strings.Clone(word)}
	case c == '"' || c == '\'':
		return x.quoted()
	case c == '[':
		if level, ok := x.openLong(); ok {
			text := x.long(level, "string")
			return token{stringToken, "[" + level + "[" + text + "]" + level + "]", String(text)}
		} else if level != "" {
			x.failNear("invalid long string delimiter", "["+level)
		}
		return token{kind: "[", text: "["}
	}
	for _, symbol := range [...]string{"...", "..", "==", "~=", "<=", ">="} {
		if strings.HasPrefix(x.source[start:], symbol) {
			x.at += len(symbol)
			return token{kind: symbol, text: symbol}
		}
	}
	x.at++
	symbol := x.source[start:x.at]
	if c < ' ' || c == 0x7f {
		return token{kind: symbol, text: fmt.Sprintf("char(%d)", c)}
	}
	return token{kind: symbol, text: symbol}
}

func isKeyword(word string) bool {
	switch word {
	case "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while":
		return true
	}
	return false
}

func (x *lexer) skipBlanks() {
	for {
		switch {
		case x.skipNewline():
		case isSpace(x.peek(0)):
			x.at++
		case x.peek(0) == '-' && x.peek(1) == '-':
			x.at += 2
			if level, ok := x.openLong(); ok {
				x.long(level, "comment")
			} else {
				x.skipWhile(func(c byte) bool { return !isNewline(c) })
			}
		default:
			return
		}
	}
}

func (x *lexer) number() token {
	start := x.at
	x.skipWhile(func(c byte) bool { return isDigit(c) || c == '.' })
	if x.peek(0)|0x20 == 'e' {
		if x.at++; x.peek(0) == '+' || x.peek(0) == '-' {
			x.at++
		}
	}
	x.skipWhile(isWord)
	text := x.source[start:x.at]
	f, ok := ParseNumber(text)
	if !ok {
		x.failNear("malformed number", text)
	}
	return token{numberToken, text, Number(f)}
}

// openLong passes as much of an opening long bracket as there is, and returns its equals signs.
func (x *lexer) openLong() (level string, ok bool) {
	if x.peek(0) != '[' {
		return "", false
	}
	x.at++
	start := x.at
	x.skipWhile(func(c byte) bool { return c == '=' })
	level = x.source[start:x.at]
	if ok = x.peek(0) == '['; ok {
		x.at++
	}
	return level, ok
}

func (x *lexer) long(level, what string) string {
	length := strings.Index(x.source[x.at:], "]"+level+"]")
	end := x.at + length
	if length < 0 {
		end = len(x.source)
	}
	var text strings.Builder
	text.Grow(end - x.at)
	for x.skipNewline(); x.at < end; {
		if x.skipNewline() {
			text.WriteByte('\n')
		} else {
			text.WriteByte(x.source[x.at])
			x.at++
		}
	}
	if length < 0 {
		x.failNear("unfinished long "+what, endToken)
	}
	x.at += len(level) + 2
	return text.String()
}

func (x *lexer) quoted() token {
	quote := x.peek(0)
	text := []byte{quote}
	for x.at++; x.peek(0) != quote; {
		switch c := x.peek(0); {
		case x.atEnd():
			x.failNear("unfinished string", endToken)
		case isNewline(c):
			x.failNear("unfinished string", string(text))
		case c == '\\':
			x.at++
			text = x.escape(text)
		default:
			text = append(text, c)
			x.at++
		}
	}
	x.at++
	whole := string(append(text, quote))
	return token{stringToken, whole, String(whole[1 : len(whole)-1])}
}

// escape appends the byte that follows a backslash.
func (x *lexer) escape(text []byte) []byte {
	c := x.peek(0)
	switch {
	case x.atEnd():
		return text
	case x.skipNewline():
		return append(text, '\n')
	case isDigit(c):
		code := 0
		for start := x.at; x.at < start+3 && isDigit(x.peek(0)); x.at++ {
			code = code*10 + digitValue(x.peek(0))
		}
		if code > 255 {
			x.failNear("escape sequence too large", string(text))
		}
		return append(text, byte(code))
	}
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		c = "\a\b\f\n\r\t\v"[i]
	}
	x.at++
	return append(text, c)
}
