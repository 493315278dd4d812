package acl

import (
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/glob"
)

// access is what a pattern grants, or a command needs. One that needs neither, such as EXISTS, still needs a match.
type access uint8

const (
	read access = 1 << iota
	write
	readWrite = read | write
)

func accessFor(flags spec.KeyFlags) (needed access) {
	if flags&spec.Access != 0 {
		needed |= read
	}
	if flags&(spec.Insert|spec.Update|spec.Delete) != 0 {
		needed |= write
	}
	return needed
}

// pattern is a glob. Nearly all are a name or a prefix, which one comparison decides.
type pattern struct {
	text string
	// literal is the text before the first special character.
	literal  string
	isPrefix bool   // only a star follows
	general  []byte // the text, if anything else does
	grants   access
}

func compile(text string, grants access) pattern {
	p := pattern{text: text, literal: text, grants: grants}
	if special := strings.IndexAny(text, `*?[\`); special >= 0 {
		if p.literal, p.isPrefix = text[:special], text[special:] == "*"; !p.isPrefix {
			p.general = []byte(text)
		}
	}
	return p
}

// patternSet is the keys or the channels that a selector allows.
type patternSet struct {
	all  bool
	list []pattern // empty if all
}

func (s patternSet) clone() patternSet { return patternSet{s.all, slices.Clone(s.list)} }

// add returns errAfterAll if the pattern could make no difference.
func (s *patternSet) add(text string, grants access, errAfterAll error) error {
	i := slices.IndexFunc(s.list, func(p pattern) bool { return p.text == text })
	if i >= 0 {
		grants |= s.list[i].grants
	}
	switch {
	case text == "*" && grants == readWrite:
		*s = patternSet{all: true}
	case s.all:
		return errAfterAll
	case hasBlank(text):
		return errSyntax
	case i >= 0:
		s.list[i].grants = grants
	default:
		s.list = append(s.list, compile(text, grants))
	}
	return nil
}

func (s *patternSet) matches(name []byte, needed access) bool {
	for i := range s.list {
		p := &s.list[i]
		n := len(p.literal)
		// The first byte rules out most patterns without a call.
		if p.grants&needed != needed || len(name) < n || n > 0 && name[0] != p.literal[0] || string(name[:n]) != p.literal {
			continue
		}
		if p.isPrefix || p.general == nil && len(name) == n || p.general != nil && glob.Match(p.general, name) {
			return true
		}
	}
	return s.all
}

// has reports whether the set has a pattern word for word.
func (s *patternSet) has(text []byte, needed access) bool {
	return s.all || slices.ContainsFunc(s.list, func(p pattern) bool { return p.text == string(text) && p.grants&needed == needed })
}

// rules returns the patterns, each after a marker.
func (s *patternSet) rules(marker string) []string {
	if s.all {
		return []string{marker + "*"}
	}
	var rules []string
	for _, p := range s.list {
		rules = append(rules, [...]string{read: "%R", write: "%W", readWrite: ""}[p.grants]+marker+p.text)
	}
	return rules
}

// blanks separate rules, so none may be inside one.
const blanks = " \t\n\v\f\r"

func hasBlank(text string) bool { return strings.ContainsAny(text, blanks+"\x00") }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(blanks, r) })
}
