package acl

import (
	"maps"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// commandSet is the commands that a selector allows.
type commandSet struct {
	// The text is "+@all" or "-@all", and then those later rules that no other has overridden by name.
	fromAll bool
	rules   []string

	allowed []bool // by number
	// firstArgs has, in upper case, the first arguments with which a command is allowed even so.
	firstArgs map[int][]string
}

func newCommandSet(catalog *Catalog, all bool) commandSet {
	return commandSet{fromAll: all, allowed: slices.Repeat([]bool{all}, len(catalog.commands)), firstArgs: map[int][]string{}}
}

func (s commandSet) clone() commandSet {
	return commandSet{s.fromAll, slices.Clone(s.rules), slices.Clone(s.allowed), maps.Clone(s.firstArgs)}
}

func (s *commandSet) String() string {
	base := "-@all"
	if s.fromAll {
		base = "+@all"
	}
	return strings.Join(append([]string{base}, s.rules...), " ")
}

// apply takes a rule that starts with a plus or a minus, in lower case.
func (s *commandSet) apply(catalog *Catalog, rule string) error {
	allow, name := rule[0] == '+', rule[1:]
	if name == "@all" {
		*s = newCommandSet(catalog, allow)
		return nil
	}
	id, isCommand := catalog.byName[name]
	category, isCategory := spec.ParseCategory(strings.TrimPrefix(name, "@"))
	switch {
	case isCommand:
		s.set(catalog, id, allow)
	case isCategory && name[0] == '@':
		for id := range catalog.commands {
			if catalog.commands[id].categories&category != 0 {
				s.set(catalog, id, allow)
			}
		}
	case allow && strings.Contains(name, "|"):
		if err := s.allowFirstArg(catalog, name); err != nil {
			return err
		}
	default:
		return errUnknownCommand
	}
	children := name + "|"
	s.rules = append(slices.DeleteFunc(s.rules, func(earlier string) bool {
		return earlier[1:] == name || strings.HasPrefix(earlier[1:], children)
	}), rule)
	return nil
}

func (s *commandSet) set(catalog *Catalog, id int, allow bool) {
	s.allowed[id] = allow
	delete(s.firstArgs, id)
	for _, child := range catalog.commands[id].children {
		s.allowed[child] = allow
	}
}

// allowFirstArg takes a name such as "select|0", where the command has no subcommands.
func (s *commandSet) allowFirstArg(catalog *Catalog, name string) error {
	bar := strings.LastIndexByte(name, '|')
	id, known := catalog.byName[name[:bar]]
	arg := []byte(name[bar+1:])
	switch {
	case !known:
		return errUnknownCommand
	case strings.Contains(name[:bar], "|"):
		return errSubcommandArg
	case len(arg) == 0 || hasBlank(name):
		return errSyntax
	case catalog.commands[id].children != nil:
		return errUnknownCommand
	}
	for i, c := range arg {
		if 'a' <= c && c <= 'z' {
			arg[i] = c - 'a' + 'A'
		}
	}
	if !slices.Contains(s.firstArgs[id], string(arg)) {
		s.firstArgs[id] = append(slices.Clip(s.firstArgs[id]), string(arg))
	}
	return nil
}

func (s *commandSet) allowsFirstArg(id int, args [][]byte) bool {
	return len(args) > 1 && slices.ContainsFunc(s.firstArgs[id], func(word string) bool { return spec.IsWord(args[1], word) })
}
