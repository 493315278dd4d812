package cjson

import "github.com/sorreldb/sorrel/internal/script/lua"

type decoder struct {
	*Library
	s    *lua.State
	text string
	at   int
}

func (l *Library) decode(s *lua.State) int {
	exactlyOne(s)
	d := decoder{Library: l, s: s, text: s.CheckString(1)}
	if len(d.text) >= 2 && (d.text[0] == 0 || d.text[1] == 0) {
		s.Errorf("JSON parser does not support UTF-16 or UTF-32")
	}
	s.Push(d.value(d.next(), 0))
	d.expect(d.next(), tokenEnd, "the end")
	return 1
}

func (d *decoder) expect(t token, kind tokenKind, what string) {
	if t.kind != kind {
		d.s.Errorf("Expected %s but found %s at character %d", what, t.kind, t.start+1)
	}
}

func (d *decoder) value(t token, depth int) lua.Value {
	if t.value != nil {
		return t.value
	}
	if t.kind != tokenObjectBegin {
		d.expect(t, tokenArrayBegin, "value")
	}
	if depth++; depth > min(d.decodeDepth, maxDepth) {
		d.s.Errorf("Found too many nested data structures (%d) at character %d", depth, d.at)
	}
	table := d.s.NewTable(0, 0)
	if t.kind == tokenObjectBegin {
		d.object(table, depth)
	} else {
		d.array(table, depth)
	}
	return table
}

func (d *decoder) object(table *lua.Table, depth int) {
	key := d.next()
	for more := key.kind != tokenObjectEnd; more; key, more = d.afterElement(tokenObjectEnd, "comma or object end") {
		d.expect(key, tokenString, "object key string")
		d.expect(d.next(), tokenColon, "colon")
		table.Set(key.value, d.value(d.next(), depth))
	}
}

func (d *decoder) array(table *lua.Table, depth int) {
	if d.markArrays == on {
		meta := d.s.NewTable(0, 1)
		meta.SetField(arrayMark, lua.True)
		meta.Freeze()
		table.SetMetatable(meta)
	}
	t, length := d.next(), 0
	for more := t.kind != tokenArrayEnd; more; t, more = d.afterElement(tokenArrayEnd, "comma or array end") {
		length++
		table.SetAt(length, d.value(t, depth))
	}
}

// afterElement returns the token that starts the next element, if there is one.
func (d *decoder) afterElement(end tokenKind, what string) (_ token, more bool) {
	t := d.next()
	if t.kind == end {
		return t, false
	}
	d.expect(t, tokenComma, what)
	return d.next(), true
}
