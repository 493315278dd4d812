package acl

import (
	"strings"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// Catalog is the commands that rules can name. A command's number is its position.
type Catalog struct {
	commands []command
	byName   map[string]int
}

type command struct {
	*spec.Spec
	categories spec.Category
	children   []int
	hasKeys    bool
	// If onlyKey is not 0 it is the position of the command's one key, and mostNeeded is enough for any use of it.
	onlyKey    int
	mostNeeded access
	channels   channelArgs
}

// channelArgs says which of a command's arguments are channels that need a permission.
type channelArgs uint8

const (
	noChannel channelArgs = iota
	firstIsChannel
	allAreChannels
	allArePatterns
)

// NewCatalog takes commands in an order in which each comes before its subcommands.
func NewCatalog(specs []*spec.Spec) *Catalog {
	c := &Catalog{byName: make(map[string]int, len(specs))}
	for id, s := range specs {
		entry := command{Spec: s, categories: s.CategorySet(), hasKeys: s.HasKeys(), channels: channelArgsOf(s.Name)}
		if first, last, _ := s.KeyRange(); entry.hasKeys && len(s.Keys) == 1 && first == last {
			entry.onlyKey, entry.mostNeeded = first, accessFor(s.Keys[0].Flags)
		}
		c.commands, c.byName[s.Name] = append(c.commands, entry), id
		if name, _, isChild := strings.Cut(s.Name, "|"); isChild {
			parent := &c.commands[c.byName[name]]
			parent.children = append(parent.children, id)
		}
	}
	return c
}

func channelArgsOf(name string) channelArgs {
	switch name {
	case "publish", "spublish":
		return firstIsChannel
	case "subscribe", "ssubscribe":
		return allAreChannels
	case "psubscribe":
		return allArePatterns
	}
	return noChannel
}

// lower folds ASCII only, as Redis does.
func lower(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}
