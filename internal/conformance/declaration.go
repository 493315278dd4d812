package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A declaration is what a server says of a command in COMMAND INFO and DOCS.
type declaration struct {
	name      string // "get", "config|get"
	group     string
	arity     int
	flags     []string
	tips      []string
	arguments []argument
	container bool
}

type argument struct {
	name, kind, token                 string
	optional, multiple, multipleToken bool
	children                          []argument
}

// declarations holds a server's commands and subcommands by name.
type declarations map[string]*declaration

func readDeclarations(c *testkit.Client) (declarations, error) {
	infos, docs := c.Do("COMMAND", "INFO"), c.Do("COMMAND", "DOCS")
	if len(infos.Items) == 0 || len(docs.Items) == 0 {
		return nil, fmt.Errorf("the server declares no commands: COMMAND INFO gave %.80v, and COMMAND DOCS %.80v", infos, docs)
	}
	all := declarations{}
	return all, all.add(infos, docs)
}

func (all declarations) add(infos, docs testkit.Reply) error {
	for _, info := range infos.Items {
		if len(info.Items) != 10 {
			return fmt.Errorf("COMMAND INFO has an entry without 10 fields: %v", info)
		}
		name, subcommands := info.Items[0].Text, info.Items[9]
		doc := docs.Field(name)
		all[name] = &declaration{
			name:      name,
			group:     doc.Field("group").Text,
			arity:     int(info.Items[1].Int()),
			flags:     info.Items[2].Strings(),
			tips:      info.Items[7].Strings(),
			arguments: readArguments(doc.Field("arguments")),
			container: len(subcommands.Items) > 0,
		}
		if err := all.add(subcommands, doc.Field("subcommands")); err != nil {
			return err
		}
	}
	return nil
}

func readArguments(list testkit.Reply) []argument {
	var arguments []argument
	for _, doc := range list.Items {
		flags := doc.Field("flags").Strings()
		arguments = append(arguments, argument{
			name:          doc.Field("name").Text,
			kind:          doc.Field("type").Text,
			token:         doc.Field("token").Text,
			optional:      slices.Contains(flags, "optional"),
			multiple:      slices.Contains(flags, "multiple"),
			multipleToken: slices.Contains(flags, "multiple_token"),
			children:      readArguments(doc.Field("arguments")),
		})
	}
	return arguments
}

func (all declarations) sorted() []*declaration {
	return slices.SortedFunc(maps.Values(all), func(a, b *declaration) int { return strings.Compare(a.name, b.name) })
}

// lacks returns the name of the command or subcommand in w if it is not declared.
func (all declarations) lacks(w words) (name string, lacking bool) {
	name = w.name()
	if d := all[name]; d != nil && d.container && len(w) > 1 {
		name = w.subcommand()
	}
	return name, all[name] == nil
}

// typeGroups are the groups whose commands work on keys of one type.
var typeGroups = []string{"string", "hash", "list", "set", "sorted-set", "bitmap", "hyperloglog", "geo", "stream"}

// needsRule returns why d cannot be generated and compared as it stands, or ""
// if it can or already has a rule.
func (d *declaration) needsRule() string {
	_, hasRule := rules[d.name]
	switch {
	case hasRule:
		return ""
	case d.group != "generic" && !slices.Contains(typeGroups, d.group):
		return "it is not a command on keys"
	case slices.Contains(d.flags, "blocking") || mentions(d.arguments, "timeout"):
		return "it may wait"
	case slices.ContainsFunc(d.tips, func(tip string) bool { return strings.HasPrefix(tip, "nondeterministic") }):
		return "its reply is not deterministic"
	}
	return ""
}

func mentions(arguments []argument, name string) bool {
	return slices.ContainsFunc(arguments, func(a argument) bool { return a.name == name || mentions(a.children, name) })
}

// syntax renders arguments on one line, with all that the generator reads.
func syntax(arguments []argument, separator string) string {
	parts := make([]string, len(arguments))
	for i, a := range arguments {
		s := a.name + ":" + a.kind
		switch a.kind {
		case "pure-token":
			s = ""
		case "oneof":
			s = a.name + "<" + syntax(a.children, " | ") + ">"
		case "block":
			s = "(" + syntax(a.children, " ") + ")"
		}
		s = strings.TrimSpace(a.token + " " + s)
		if a.multipleToken {
			s = "(" + s + ")"
		}
		if a.multiple {
			s += "..."
		}
		if a.optional {
			s = "[" + s + "]"
		}
		parts[i] = s
	}
	return strings.Join(parts, separator)
}

// isSorrelsOwn reports whether a command is one that Redis lacks, so that there is nothing to compare it with.
func isSorrelsOwn(name string) bool { return name == "sorrel" || strings.HasPrefix(name, "sorrel|") }
