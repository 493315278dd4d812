package lua

import (
	"math"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/number"
)

const (
	maxNumberLen = 32   // of a printed number
	smallNumbers = 1024 // whole numbers below this are made Values once
)

// AppendNumber appends f as Lua prints it, which is C's %.14g.
func AppendNumber(dst []byte, f float64) []byte {
	if i := int64(f); float64(i) == f && i != 0 && -1e14 < f && f < 1e14 {
		return number.AppendInt(dst, i)
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		if math.Signbit(f) {
			dst = append(dst, '-')
		}
		return append(dst, nonFiniteName(f)...)
	}
	return strconv.AppendFloat(dst, f, 'g', 14, 64)
}

func nonFiniteName(f float64) string {
	if math.IsNaN(f) {
		return "nan"
	}
	return "inf"
}

// ParseNumber reads text as tonumber does: whatever C's strtod accepts, with
// space around it, up to the first NUL.
func ParseNumber(text string) (float64, bool) {
	if f, ok := parseDigits(text); ok {
		return f, true
	}
	text, negative := cutSign(trimSpace(beforeNUL(text)))
	f, ok := parseUnsigned(text)
	if negative {
		f = math.Copysign(f, -1)
	}
	return f, ok
}

// parseDigits reads the commonest numbers: whole ones that a double holds exactly.
func parseDigits(text string) (float64, bool) {
	if len(text) == 0 || len(text) > 15 {
		return 0, false
	}
	var n int64
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		n = n*10 + int64(text[i]-'0')
	}
	return float64(n), true
}

func parseUnsigned(text string) (float64, bool) {
	switch {
	case text == "" || text[0] == '+' || text[0] == '-':
		return 0, false
	case len(text) >= 3 && strings.EqualFold(text[:3], "nan"):
		return math.NaN(), isNaNPayload(text[3:])
	case strings.Contains(text, "_"):
		return 0, false
	case hasHexPrefix(text) && !strings.ContainsAny(text, "pP"):
		text += "p0"
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || math.IsInf(f, 0)
}

// isNaNPayload reports whether text may follow "nan".
func isNaNPayload(text string) bool {
	if len(text) < 2 || text[0] != '(' || text[len(text)-1] != ')' {
		return text == ""
	}
	for i := 1; i < len(text)-1; i++ {
		if !isWord(text[i]) {
			return false
		}
	}
	return true
}

// parseInBase reads text as C's strtoul does: a negative number wraps, and a huge one saturates.
func parseInBase(text string, base int) (float64, bool) {
	text, negative := cutSign(trimSpace(beforeNUL(text)))
	if base == 16 && hasHexPrefix(text) {
		text = text[2:]
	}
	for i := range len(text) {
		if digitValue(text[i]) >= base {
			return 0, false
		}
	}
	n, err := strconv.ParseUint(text, base, 64)
	if negative && err == nil {
		n = -n
	}
	return float64(n), text != ""
}

// ToInteger converts as C does on x86-64: towards zero, and to the lowest
// integer when f is out of range.
func ToInteger(f float64) int64 {
	if f >= -(1<<63) && f < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

// ToUnsigned is ToInteger for C's unsigned long.
func ToUnsigned(f float64) uint64 {
	if f >= 1<<63 {
		return uint64(ToInteger(f-1<<63)) ^ 1<<63
	}
	return uint64(ToInteger(f))
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func hasHexPrefix(text string) bool { return len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' }

// beforeNUL returns as much of text as C's string functions see.
func beforeNUL(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

func trimSpace(text string) string { return strings.Trim(text, " \t\n\v\f\r") }

func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case isLetter(c):
		return int(c|0x20-'a') + 10
	}
	return math.MaxInt
}
