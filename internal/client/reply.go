package client

import (
	"strconv"
	"strings"
)

// Reply is one RESP2 or RESP3 value, exactly as the server sent it.
type Reply struct {
	Type  byte    // the first byte on the wire
	Null  bool    // RESP3's null, or RESP2's null string or null array
	Text  string  // a scalar's content; numbers stay as they were written
	Items []Reply // an aggregate's children; a map's keys and values alternate
	Raw   string  // the wire form, children included
}

// IsError reports whether r is an error reply.
func (r Reply) IsError() bool { return r.Type == '-' || r.Type == '!' }

// Int returns r's text as an integer, or 0 if it is not one.
func (r Reply) Int() int64 {
	n, _ := strconv.ParseInt(r.Text, 10, 64)
	return n
}

// Strings returns the text of each child.
func (r Reply) Strings() []string {
	texts := make([]string, len(r.Items))
	for i, item := range r.Items {
		texts[i] = item.Text
	}
	return texts
}

// Field returns the value under name in a map, or in RESP2's flat array of
// names and values. It returns the zero Reply if there is none.
func (r Reply) Field(name string) Reply {
	for i := 0; i+1 < len(r.Items); i += 2 {
		if r.Items[i].Text == name {
			return r.Items[i+1]
		}
	}
	return Reply{}
}

// String renders r on one line, in a form that keeps every type apart:
//
//	+OK   -ERR text   :1   ,1.5   (123   #t     as on the wire
//	"bulk"   ="txt:verbatim"   !"ERR blob"      quoted as in Go
//	$nil   *nil   nil                           null string, null array, RESP3 null
//	["a" :1]   ~["set"]   >["push"]   {"key": "value", "k": :2}
//
// Inside an aggregate, a status or error of several words is quoted: [+"a b"].
func (r Reply) String() string {
	var b strings.Builder
	r.render(&b)
	return b.String()
}

func (r Reply) render(b *strings.Builder) {
	if r.Type == 0 {
		b.WriteString("(no reply)")
		return
	}
	if r.Null && r.Type != '_' || strings.IndexByte("$*%_", r.Type) < 0 {
		b.WriteByte(r.Type)
	}
	switch {
	case r.Null:
		b.WriteString("nil")
	case isBlob(r.Type):
		b.WriteString(strconv.Quote(r.Text))
	case r.Type == '%':
		r.renderItems(b, "{", ": ", ", ", "}")
	case childrenPerCount(r.Type) > 0:
		r.renderItems(b, "[", " ", " ", "]")
	default:
		b.WriteString(r.Text)
	}
}

func (r Reply) renderItems(b *strings.Builder, opening, beforeOdd, beforeEven, closing string) {
	b.WriteString(opening)
	for i, item := range r.Items {
		if i%2 == 1 {
			b.WriteString(beforeOdd)
		} else if i > 0 {
			b.WriteString(beforeEven)
		}
		if (item.Type == '+' || item.Type == '-') && strings.ContainsAny(item.Text, ` ,:]}"`) {
			item.Text = strconv.Quote(item.Text)
		}
		item.render(b)
	}
	b.WriteString(closing)
}
