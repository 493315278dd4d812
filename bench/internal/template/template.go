package template

import (
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/bench/internal/resp"
)

// A Template is a parsed request of one or more commands.
type Template struct {
	commands [][]word
}

type word []part

// A part appends a literal or the value of a placeholder.
type part func(dst []byte, r *request) []byte

// Parse parses a template.
func Parse(text string) (*Template, error) {
	t := &Template{}
	for line := range strings.SplitSeq(text, ";") {
		var command []word
		for field := range strings.FieldsSeq(line) {
			w, err := parseWord(field)
			if err != nil {
				return nil, fmt.Errorf("template %q: %w", text, err)
			}
			command = append(command, w)
		}
		if len(command) == 0 {
			return nil, fmt.Errorf("template %q: empty command", text)
		}
		t.commands = append(t.commands, command)
	}
	return t, nil
}

func parseWord(text string) (word, error) {
	var w word
	for text != "" {
		before, rest, opened := strings.Cut(text, "{")
		if before != "" {
			w = append(w, literal(before))
		}
		if !opened {
			break
		}
		name, after, closed := strings.Cut(rest, "}")
		p := placeholder(name)
		if !closed || p == nil {
			return nil, fmt.Errorf("bad placeholder in %q", text)
		}
		w, text = append(w, p), after
	}
	return w, nil
}

func (t *Template) render(dst []byte, r *request) []byte {
	for _, command := range t.commands {
		dst = resp.AppendArray(dst, len(command))
		for _, w := range command {
			r.scratch = r.scratch[:0]
			for _, p := range w {
				r.scratch = p(r.scratch, r)
			}
			dst = resp.AppendBulk(dst, r.scratch)
		}
	}
	return dst
}
