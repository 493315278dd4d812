package cjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// A tokenKind is how an error names a token, or says what is wrong with it.
type tokenKind string

const (
	tokenObjectBegin tokenKind = "T_OBJ_BEGIN"
	tokenObjectEnd   tokenKind = "T_OBJ_END"
	tokenArrayBegin  tokenKind = "T_ARR_BEGIN"
	tokenArrayEnd    tokenKind = "T_ARR_END"
	tokenString      tokenKind = "T_STRING"
	tokenNumber      tokenKind = "T_NUMBER"
	tokenBoolean     tokenKind = "T_BOOLEAN"
	tokenNull        tokenKind = "T_NULL"
	tokenColon       tokenKind = "T_COLON"
	tokenComma       tokenKind = "T_COMMA"
	tokenEnd         tokenKind = "T_END"

	badToken   tokenKind = "invalid token"
	badNumber  tokenKind = "invalid number"
	badEscape  tokenKind = "invalid escape code"
	badUnicode tokenKind = "invalid unicode escape code"
	cutString  tokenKind = "unexpected end of string"
)

type token struct {
	kind  tokenKind
	start int
	value lua.Value // of a scalar
}

// byteAt reads text as C does, where a zero byte is the end.
func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func (d *decoder) next() token {
	c, from := byteAt(d.text, d.at), d.at
	for c == ' ' || c == '\t' || c == '\n' || c == '\r' {
		d.at++
		c = byteAt(d.text, d.at)
	}
	d.s.Spend(4 + (d.at-from)/4)
	switch c {
	case 0:
		return d.take(tokenEnd, 0, nil)
	case '{':
		return d.take(tokenObjectBegin, 1, nil)
	case '}':
		return d.take(tokenObjectEnd, 1, nil)
	case '[':
		return d.take(tokenArrayBegin, 1, nil)
	case ']':
		return d.take(tokenArrayEnd, 1, nil)
	case ':':
		return d.take(tokenColon, 1, nil)
	case ',':
		return d.take(tokenComma, 1, nil)
	case '"':
		return d.string()
	}
	switch rest := d.text[d.at:]; {
	case c == '-' || isDigit(c) || d.decodeInvalid == on && isBeyondJSON(rest):
		return d.number(rest)
	case strings.HasPrefix(rest, "true"):
		return d.take(tokenBoolean, len("true"), lua.True)
	case strings.HasPrefix(rest, "false"):
		return d.take(tokenBoolean, len("false"), lua.False)
	case strings.HasPrefix(rest, "null"):
		return d.take(tokenNull, len("null"), d.null)
	}
	return d.take(badToken, 0, nil)
}

func (d *decoder) take(kind tokenKind, length int, value lua.Value) token {
	d.at += length
	return token{kind, d.at - length, value}
}

func (d *decoder) number(rest string) token {
	length := numeralLength(rest)
	if length == 0 || d.decodeInvalid == off && isBeyondJSON(rest) {
		return d.take(badNumber, 0, nil)
	}
	d.s.Spend(length)
	f, _ := lua.ParseNumber(rest[:length])
	return d.take(tokenNumber, length, d.s.NewNumber(f))
}

func (d *decoder) string() token {
	start, buf := d.at, d.scratch
	for d.at++; ; {
		plain := d.at
		c := byteAt(d.text, d.at)
		for c != '"' && c != '\\' && c != 0 {
			d.at++
			c = byteAt(d.text, d.at)
		}
		buf = append(d.s.Grow(buf, d.at-plain+utf8.UTFMax), d.text[plain:d.at]...)
		switch c {
		case 0:
			return d.take(cutString, 0, nil)
		case '"':
			d.at++
			d.keep(buf)
			return token{tokenString, start, d.s.NewString(buf)}
		}
		r, length, problem := unescape(d.text[d.at:])
		if length == 0 {
			return d.take(problem, 0, nil)
		}
		buf, d.at = utf8.AppendRune(buf, r), d.at+length
	}
}

// unescape reads the escape at the start of text. If it cannot, the length is 0.
func unescape(text string) (r rune, length int, problem tokenKind) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	letter := byteAt(text, 1)
	if at := strings.IndexByte(letters, letter); at >= 0 {
		return rune(meanings[at]), 2, ""
	}
	if letter != 'u' {
		return 0, 0, badEscape
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0, badUnicode
	}
	if !utf16.IsSurrogate(r) {
		return r, unitLength, ""
	}
	low, _ := codeUnit(text[unitLength:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, 0, badUnicode
	}
	return r, 2 * unitLength, ""
}

const unitLength = len(`\u0000`)

func codeUnit(text string) (rune, bool) {
	if len(text) < unitLength || text[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:unitLength], 16, 16)
	return rune(n), err == nil
}
