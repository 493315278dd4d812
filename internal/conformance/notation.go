package conformance

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// parseNotation is the inverse of testkit.Reply.String.
func parseNotation(text string) (testkit.Reply, error) {
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		return testkit.ParseReply(text + "\r\n")
	}
	wire, rest, ok := notationToWire(text)
	if !ok || rest != "" {
		return testkit.Reply{}, fmt.Errorf("malformed reply %q", text)
	}
	return testkit.ParseReply(wire)
}

// notationToWire converts the value at the start of s.
func notationToWire(s string) (wire, rest string, ok bool) {
	if rest, ok := strings.CutPrefix(s, "nil"); ok {
		return "_\r\n", rest, true
	}
	if s == "" {
		return "", "", false
	}
	kind, body := s[:1], s[1:]
	switch kind {
	case "$", "*":
		rest, ok = strings.CutPrefix(body, "nil")
		return kind + "-1\r\n", rest, ok
	case "[":
		return itemsToWire("*", body, "]")
	case "{":
		return itemsToWire("%", body, "}")
	case "~", ">":
		return itemsToWire(kind, strings.TrimPrefix(body, "["), "]")
	case `"`:
		kind, body = "$", s
	}
	quoted, err := strconv.QuotedPrefix(body)
	if err != nil {
		end := strings.IndexAny(body+" ", " ,:]}")
		return kind + body[:end] + "\r\n", body[end:], kind != "$"
	}
	text, _ := strconv.Unquote(quoted)
	if kind != "+" && kind != "-" {
		kind += strconv.Itoa(len(text)) + "\r\n"
	}
	return kind + text + "\r\n", body[len(quoted):], true
}

func itemsToWire(kind, s, closing string) (wire, rest string, ok bool) {
	var items []string
	for !strings.HasPrefix(s, closing) {
		if len(items) > 0 {
			_, s, _ = strings.Cut(s, " ")
		}
		if wire, s, ok = notationToWire(s); !ok {
			return "", "", false
		}
		items = append(items, wire)
	}
	count := len(items)
	if kind == "%" {
		count /= 2
	}
	return kind + strconv.Itoa(count) + "\r\n" + strings.Join(items, ""), s[1:], true
}
