package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

const generalHelp = `Type a command. Tab completes it, and its arguments are shown below the line.
  help COMMAND     what a command does
  help @GROUP      the commands of a group: %s
  5 COMMAND        run a command five times
  clear, quit
`

// catalog is the commands and subcommands, sorted by name.
type catalog []*spec.Spec

func newCatalog() (all catalog) {
	for _, c := range command.Declarations() {
		all = append(all, &c.Spec)
		for _, sub := range c.Subcommands {
			all = append(all, &sub.Spec)
		}
	}
	slices.SortFunc(all, func(a, b *spec.Spec) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// find returns the command that some words start with, or nil, and the words after its name.
func (all catalog) find(words []string) (*spec.Spec, []string) {
	for n := min(len(words), 2); n > 0; n-- {
		name := strings.ToLower(strings.Join(words[:n], "|"))
		if at := slices.IndexFunc(all, func(s *spec.Spec) bool { return s.Name == name }); at >= 0 {
			return all[at], words[n:]
		}
	}
	return nil, nil
}

// choice is a word that may come next.
type choice struct{ word, about string }

// under returns the subcommands of a command, or for "" the commands.
func (all catalog) under(parent string) (choices []choice) {
	if parent != "" {
		parent += "|"
	}
	for _, s := range all {
		if word, ok := strings.CutPrefix(s.Name, parent); ok && !strings.Contains(word, "|") {
			choices = append(choices, choice{strings.ToUpper(word), s.Summary})
		}
	}
	return choices
}

func (all catalog) groups() (names []string) {
	for _, s := range all {
		names = append(names, s.Group.String())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// complete returns the ways to finish the last word of a line, in that word's case.
func (all catalog) complete(line string) []choice {
	start := strings.LastIndexAny(line, " \t") + 1
	words, ok := splitLine(line[:start])
	if !ok {
		return nil
	}
	partial := line[start:]
	choices := slices.DeleteFunc(all.after(words), func(c choice) bool { return !strings.HasPrefix(c.word, strings.ToUpper(partial)) })
	if partial != strings.ToUpper(partial) || strings.HasPrefix(partial, "@") {
		for i := range choices {
			choices[i].word = strings.ToLower(choices[i].word)
		}
	}
	return choices
}

func (all catalog) after(words []string) (choices []choice) {
	if len(words) == 0 {
		return append(all.under(""), choice{"HELP", "Describe a command."}, choice{"CLEAR", "Clear the screen."})
	}
	if strings.EqualFold(words[0], "help") {
		if len(words) == 1 {
			for _, group := range all.groups() {
				choices = append(choices, choice{word: "@" + strings.ToUpper(group)})
			}
		}
		return append(choices, all.under(strings.ToLower(strings.Join(words[1:], "|")))...)
	}
	s, rest := all.find(words)
	if s == nil {
		return nil
	}
	if len(rest) == 0 {
		choices = all.under(s.Name)
	}
	for _, token := range leadingTokens(stillToCome(s, rest)) {
		if token != "" && !slices.Contains(choices, choice{word: token}) {
			choices = append(choices, choice{word: token})
		}
	}
	return choices
}

// hint returns the arguments that may follow a line.
func (all catalog) hint(line string) string {
	words, _ := splitLine(line)
	s, rest := all.find(words)
	if s == nil {
		return ""
	}
	var parts []string
	if subcommands := all.under(s.Name); len(subcommands) > 0 {
		for _, sub := range subcommands {
			parts = append(parts, sub.word)
		}
		return strings.Join(parts, " | ")
	}
	for _, arg := range stillToCome(s, rest) {
		parts = append(parts, arg.Usage())
	}
	return strings.Join(parts, " ")
}

func (all catalog) help(topic []string) string {
	if len(topic) == 0 {
		return fmt.Sprintf(generalHelp, strings.Join(all.groups(), ", "))
	}
	var text strings.Builder
	name := strings.ToLower(strings.Join(topic, "|"))
	for _, s := range all {
		if s.Name != name && !strings.HasPrefix(s.Name, name+"|") && "@"+s.Group.String() != name {
			continue
		}
		usage, _ := s.Usage() // a test parses every declaration
		fmt.Fprintf(&text, "\n  %s\n  %s\n", usage, s.Summary)
		if s.Complexity != "" {
			fmt.Fprintf(&text, "  Time: %s. Group: %s.\n", s.Complexity, s.Group)
		}
		if s.ReplacedBy != "" {
			fmt.Fprintf(&text, "  Superseded by %s.\n", s.ReplacedBy)
		}
	}
	if text.Len() == 0 {
		return fmt.Sprintf("There is no command or group %q. Type help for the groups.\n", strings.Join(topic, " "))
	}
	return text.String() + "\n"
}
