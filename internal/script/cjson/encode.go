package cjson

import (
	"math"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// valueRoom is enough for any scalar but a string, with its punctuation.
const valueRoom = 40

type encoder struct {
	*Library
	s   *lua.State
	buf []byte
}

func (l *Library) encode(s *lua.State) int {
	exactlyOne(s)
	e := encoder{l, s, l.scratch}
	e.value(s.Arg(1), 0)
	l.keep(e.buf)
	return s.Return(s.NewString(e.buf))
}

func (e *encoder) write(text string) { e.buf = append(e.s.Grow(e.buf, len(text)), text...) }

func (e *encoder) refuse(v lua.Value, why string) {
	e.s.Errorf("Cannot serialise %s: %s", lua.TypeName(v), why)
}

func (e *encoder) value(v lua.Value, depth int) {
	e.s.Spend(4)
	switch v := v.(type) {
	case lua.String:
		e.string(string(v))
	case lua.Number:
		e.number(float64(v))
	case lua.Bool:
		e.write(strconv.FormatBool(bool(v)))
	case *lua.Table:
		e.table(v, depth+1)
	default:
		if v != lua.Nil && v != e.null {
			e.refuse(v, "type not supported")
		}
		e.write("null")
	}
}

func (e *encoder) string(text string) {
	const escaped, letters, hex = "\"\\/\b\f\n\r\t", `"\/bfnrt`, "0123456789abcdef"
	e.write(`"`)
	plain := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' && c != '/' && c != 0x7f {
			continue
		}
		e.write(text[plain:i])
		e.buf, plain = e.s.Grow(e.buf, valueRoom), i+1
		if at := strings.IndexByte(escaped, c); at >= 0 {
			e.buf = append(e.buf, '\\', letters[at])
		} else {
			e.buf = append(e.buf, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	e.write(text[plain:])
	e.write(`"`)
}

func (e *encoder) number(f float64) {
	e.buf = e.s.Grow(e.buf, valueRoom)
	switch finite := !math.IsInf(f, 0) && !math.IsNaN(f); {
	case finite && e.precision < 14:
		e.buf = strconv.AppendFloat(e.buf, f, 'g', e.precision, 64)
	case !finite && e.encodeInvalid == off:
		e.refuse(lua.Number(f), "must not be NaN or Inf")
	case !finite && e.encodeInvalid == asNull:
		e.write("null")
	case math.IsNaN(f):
		e.write("nan")
	default:
		e.buf = lua.AppendNumber(e.buf, f)
	}
}

func (e *encoder) table(t *lua.Table, depth int) {
	if depth > min(e.encodeDepth, maxDepth) {
		e.s.Errorf("Cannot serialise, excessive nesting (%d)", depth)
	}
	if meta := t.Metatable(); meta != nil && lua.IsTrue(meta.Field(arrayMark)) {
		e.array(t, t.Len(), depth)
	} else if length := e.arrayLength(t); length > 0 {
		e.array(t, length, depth)
	} else {
		e.object(t, depth)
	}
}

// arrayLength returns the highest key of a table that is to be an array, and otherwise no more than 0.
func (e *encoder) arrayLength(t *lua.Table) int {
	highest, items := 0, 0
	for key := range t.All {
		n, _ := key.(lua.Number)
		if n < 1 || math.Floor(float64(n)) != float64(n) {
			return 0
		}
		if items++; n > math.MaxInt32 {
			highest = math.MinInt32 // as C converts it
		} else {
			highest = max(highest, int(n))
		}
	}
	if e.sparseRatio == 0 || highest <= int(int32(items*e.sparseRatio)) || highest <= e.sparseSafe {
		return highest
	}
	if e.sparseConvert == off {
		e.refuse(t, "excessively sparse array")
	}
	return 0
}

func (e *encoder) array(t *lua.Table, length, depth int) {
	e.write("[")
	for i := range length {
		if i > 0 {
			e.write(",")
		}
		e.value(t.At(i+1), depth)
	}
	e.write("]")
}

func (e *encoder) object(t *lua.Table, depth int) {
	e.write("{")
	separator := ""
	for key, v := range t.All {
		e.write(separator)
		switch key := key.(type) {
		case lua.String:
			e.string(string(key))
		case lua.Number:
			e.write(`"`)
			e.number(float64(key))
			e.write(`"`)
		default:
			e.refuse(key, "table key must be a number or string")
		}
		e.write(":")
		e.value(v, depth)
		separator = ","
	}
	e.write("}")
}
