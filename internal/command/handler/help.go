package handler

import (
	"slices"
	"strings"
)

// ListSubcommands is the HELP of any command with subcommands. The text comes from their declarations.
func ListSubcommands(c *Call) error {
	parent := c.Server.Parent()
	lines := []string{strings.ToUpper(parent.Name) + " <subcommand> [<arg> ...], with one of these subcommands:"}
	for _, sub := range sortedByName(parent.Subcommands) {
		usage, err := sub.Usage()
		if err != nil {
			return Errorf("ERR %v", err)
		}
		lines = append(lines, usage[len(parent.Name)+1:], "    "+sub.Summary)
	}
	c.Reply.Array(len(lines))
	for _, line := range lines {
		c.Reply.Status(line)
	}
	return nil
}

func sortedByName(commands []Command) []Command {
	return slices.SortedFunc(slices.Values(commands), func(a, b Command) int { return strings.Compare(a.Name, b.Name) })
}
