package lua

import (
	"math"
	"strconv"
	"strings"
)

// A conversion is one of C's printf, with the limits that string.format puts on it.
type conversion struct {
	flags     string
	width     int
	precision int // or -1
	verb      byte
}

func format(s *State) int {
	template, top := s.CheckString(1), s.Top()
	out := s.newBuffer(len(template) + maxNumberLen)
	for arg := 2; ; {
		plain, rest, found := strings.Cut(template, "%")
		out.add(plain)
		if !found {
			return s.Return(out.finish())
		}
		s.Spend(16)
		if template, found = strings.CutPrefix(rest, "%"); found {
			out.addByte('%')
			continue
		}
		if arg > top {
			s.ArgError(arg, "no value")
		}
		var c conversion
		template = c.parse(s, rest)
		c.write(out, arg)
		arg++
	}
}

// parse reads what follows a %, and returns the rest.
func (c *conversion) parse(s *State, text string) string {
	rest := strings.TrimLeft(text, "-+ #0")
	if c.flags = text[:len(text)-len(rest)]; len(c.flags) > 5 {
		s.Errorf("invalid format (repeated flags)")
	}
	twoDigits := func() (n int) {
		for i := 0; i < 2 && isDigit(byteOrNUL(rest, 0)); i++ {
			n, rest = n*10+digitValue(rest[0]), rest[1:]
		}
		return n
	}
	c.width, c.precision = twoDigits(), -1
	if byteOrNUL(rest, 0) == '.' {
		rest = rest[1:]
		c.precision = twoDigits()
	}
	if c.verb = byteOrNUL(rest, 0); isDigit(c.verb) {
		s.Errorf("invalid format (width or precision too long)")
	}
	return rest[min(1, len(rest)):]
}

func (c *conversion) has(flag byte) bool { return strings.IndexByte(c.flags, flag) >= 0 }

func (c *conversion) write(out *buffer, arg int) {
	s := out.state
	switch c.verb {
	case 'd', 'i':
		n := s.CheckInteger(arg)
		c.writeInteger(out, c.sign(n < 0), uint64(n), n < 0)
	case 'o', 'u', 'x', 'X':
		c.writeInteger(out, "", ToUnsigned(s.CheckNumber(arg)), false)
	case 'e', 'E', 'f', 'g', 'G':
		c.writeFloat(out, s.CheckNumber(arg))
	case 'c':
		code := toInt32(s.CheckNumber(arg))
		if byte(code) == 0 { // the result is cut short at a NUL
			if !c.has('-') {
				out.add(strings.Repeat(" ", max(c.width-1, 0)))
			}
			return
		}
		c.pad(out, "", string([]byte{byte(code)}), false)
	case 's':
		text := s.CheckString(arg)
		if c.precision >= 0 {
			text = beforeNUL(text[:min(c.precision, len(text))])
		} else if len(text) < 100 {
			text = beforeNUL(text)
		}
		c.pad(out, "", text, false)
	case 'q':
		writeQuoted(out, s.CheckString(arg))
	default:
		s.Errorf("invalid option '%%%s' to 'format'", beforeNUL(string([]byte{c.verb})))
	}
}

// toInt32 converts as C does on x86-64.
func toInt32(f float64) int32 {
	if f > math.MinInt32-1 && f < math.MaxInt32+1 {
		return int32(f)
	}
	return math.MinInt32
}

func (c *conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has('+'):
		return "+"
	case c.has(' '):
		return " "
	}
	return ""
}

// pad writes a field. Zeros, if they are allowed and asked for, go between the prefix and the body.
func (c *conversion) pad(out *buffer, prefix, body string, allowZeros bool) {
	room := max(c.width-len(prefix)-len(body), 0)
	switch {
	case room == 0:
	case c.has('-'):
		body += strings.Repeat(" ", room)
	case c.has('0') && allowZeros:
		prefix += strings.Repeat("0", room)
	default:
		out.add(strings.Repeat(" ", room))
	}
	out.add(prefix)
	out.add(body)
}

func (c *conversion) writeInteger(out *buffer, prefix string, n uint64, negated bool) {
	if negated {
		n = -n
	}
	base := 10
	switch c.verb {
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has('#') && n != 0 {
			prefix = "0" + string(rune(c.verb))
		}
	}
	digits := strconv.FormatUint(n, base)
	if n == 0 && c.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	if c.verb == 'o' && c.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	c.pad(out, prefix, c.cased(digits), c.precision < 0)
}

func (c *conversion) cased(text string) string {
	if c.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (c *conversion) writeFloat(out *buffer, f float64) {
	sign := c.sign(math.Signbit(f))
	if math.IsNaN(f) || math.IsInf(f, 0) {
		c.pad(out, sign, c.cased(nonFiniteName(f)), false)
		return
	}
	f = math.Abs(f)
	style, precision := c.verb|0x20, c.precision
	if precision < 0 {
		precision = 6
	}
	general := style == 'g'
	if general {
		style, precision = 'e', max(precision, 1)-1
		_, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision, 64), "e")
		if exponent, _ := strconv.Atoi(power); exponent >= -4 && exponent <= precision {
			style, precision = 'f', precision-exponent
		}
	}
	text := strconv.FormatFloat(f, style, precision, 64)
	digits, _, _ := strings.Cut(text, "e")
	exponent := text[len(digits):]
	switch {
	case c.has('#') && precision == 0:
		digits += "."
	case general && !c.has('#') && precision > 0:
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	c.pad(out, sign, c.cased(digits+exponent), true)
}

func writeQuoted(out *buffer, text string) {
	out.addByte('"')
	for i := range len(text) {
		out.state.Spend(1)
		switch c := text[i]; c {
		case '"', '\\', '\n':
			out.addByte('\\')
			out.addByte(c)
		case '\r':
			out.add(`\r`)
		case 0:
			out.add(`\000`)
		default:
			out.addByte(c)
		}
	}
	out.addByte('"')
}
