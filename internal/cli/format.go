package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/resp"
)

type style uint8

const (
	annotated style = iota
	raw
	asCSV
	asJSON
)

// layout prints replies byte for byte as redis-cli does.
type layout struct {
	style style
	// These are for the raw style.
	betweenElements, afterReply string
}

func (l layout) format(r client.Reply) []byte {
	switch l.style {
	case annotated:
		return appendAnnotated(nil, r, 0)
	case raw:
		return append(l.appendRaw(nil, r), l.afterReply...)
	case asCSV:
		return append(appendCSV(nil, r), '\n')
	default:
		return append(appendJSON(nil, r), '\n')
	}
}

func isAggregate(r client.Reply) bool { return !r.Null && strings.IndexByte("*~>%", r.Type) >= 0 }

func isString(r client.Reply) bool { return !r.Null && strings.IndexByte("$+=", r.Type) >= 0 }

// textOf returns a scalar's content: without the format of a verbatim string, and with a boolean as a word.
func textOf(r client.Reply) string {
	switch r.Type {
	case '=':
		return r.Text[min(len("txt:"), len(r.Text)):]
	case '#':
		return strconv.FormatBool(r.Text == "t")
	}
	return r.Text
}

func appendAnnotated(b []byte, r client.Reply, indent int) []byte {
	switch {
	case r.Null:
		b = append(b, "(nil)"...)
	case len(r.Items) > 0:
		return appendNumbered(b, r, indent)
	case r.Type == '$':
		b = resp.AppendQuoted(b, r.Text)
	case r.Type == '#':
		b = fmt.Appendf(b, "(%s)", textOf(r))
	default:
		b = append(append(b, annotation(r.Type)...), textOf(r)...)
	}
	return append(b, '\n')
}

func annotation(kind byte) string {
	switch kind {
	case '-', '!':
		return "(error) "
	case ':':
		return "(integer) "
	case ',':
		return "(double) "
	case '(':
		return "(big number) "
	case '*':
		return "(empty array)"
	case '%':
		return "(empty hash)"
	case '~':
		return "(empty set)"
	case '>':
		return "(empty push)"
	}
	return ""
}

func appendNumbered(b []byte, r client.Reply, indent int) []byte {
	mark, each := ')', 1
	switch r.Type {
	case '~':
		mark = '~'
	case '%':
		mark, each = '#', 2
	}
	width := len(strconv.Itoa(len(r.Items) / each))
	inner := indent + width + len(") ")
	for i := 0; i < len(r.Items); i += each {
		if i > 0 {
			b = append(b, strings.Repeat(" ", indent)...)
		}
		b = appendAnnotated(fmt.Appendf(b, "%*d%c ", width, i/each+1, mark), r.Items[i], inner)
		if each == 1 {
			continue
		}
		if b = append(b[:len(b)-1], " => "...); takesLines(r.Items[i+1]) {
			b = append(append(b, '\n'), strings.Repeat(" ", inner)...)
		}
		b = appendAnnotated(b, r.Items[i+1], inner)
	}
	return b
}

func takesLines(r client.Reply) bool {
	for len(r.Items) == 1 || len(r.Items) == 2 && r.Type == '%' {
		r = r.Items[len(r.Items)-1]
	}
	return len(r.Items) > 0
}

// appendItems puts afterKey between a map's keys and their values, and between everywhere else.
func appendItems(b []byte, r client.Reply, between, afterKey string, each func([]byte, client.Reply) []byte) []byte {
	for i, item := range r.Items {
		if r.Type == '%' && i%2 == 1 {
			b = append(b, afterKey...)
		} else if i > 0 {
			b = append(b, between...)
		}
		b = each(b, item)
	}
	return b
}

func (l layout) appendRaw(b []byte, r client.Reply) []byte {
	switch {
	case isAggregate(r):
		return appendItems(b, r, l.betweenElements, " ", l.appendRaw)
	case r.IsError():
		return append(append(b, r.Text...), '\n')
	case r.Type == '#':
		return fmt.Appendf(b, "(%s)", textOf(r))
	}
	return append(b, textOf(r)...)
}

func appendCSV(b []byte, r client.Reply) []byte {
	switch {
	case r.Null:
		return append(b, "NULL"...)
	case isAggregate(r):
		return appendItems(b, r, ",", ",", appendCSV)
	case r.IsError():
		return resp.AppendQuoted(append(b, "ERROR,"...), r.Text)
	case isString(r):
		return resp.AppendQuoted(b, textOf(r))
	}
	return append(b, textOf(r)...)
}

func appendJSON(b []byte, r client.Reply) []byte {
	switch {
	case r.Null:
		return append(b, "null"...)
	case r.Type == '%':
		return append(appendJSONFields(append(b, '{'), r.Items), '}')
	case isAggregate(r):
		return append(appendItems(append(b, '['), r, ",", "", appendJSON), ']')
	case r.IsError():
		return appendJSONString(append(b, "error:"...), r.Text)
	case isString(r):
		return appendJSONString(b, textOf(r))
	}
	return append(b, textOf(r)...)
}

func appendJSONFields(b []byte, items []client.Reply) []byte {
	for i := 0; i < len(items); i += 2 {
		if i > 0 {
			b = append(b, ',')
		}
		if key := items[i]; isString(key) {
			b = appendJSON(b, key)
		} else {
			b = append(appendJSON(append(b, '"'), key), '"')
		}
		b = appendJSON(append(b, ':'), items[i+1])
	}
	return b
}

// appendJSONString keeps bytes that are not UTF-8, which encoding/json would replace.
func appendJSONString(b []byte, text string) []byte {
	const escaped, letters = "\\\"\n\f\r\t\b", `\"nfrtb`
	b = append(b, '"')
	for _, c := range []byte(text) {
		if at := strings.IndexByte(escaped, c); at >= 0 {
			b = append(b, '\\', letters[at])
		} else if c < ' ' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, c)
		}
	}
	return append(b, '"')
}

func quoted(text string) []byte { return resp.AppendQuoted(nil, text) }
