package command

import (
	"slices"
	"strings"
)

// replyField writes one entry of a map.
func (c *Call) replyField(name, value string) {
	c.Reply.BulkString(name)
	c.Reply.BulkString(value)
}

func (c *Call) replyIntField(name string, value int64) {
	c.Reply.BulkString(name)
	c.Reply.Int(value)
}

// replyFlags writes a set of names.
func (c *Call) replyFlags(names []string) {
	c.Reply.Set(len(names))
	for _, name := range names {
		c.Reply.Status(name)
	}
}

// errSubcommandUse is for a subcommand that was given more arguments than it has use for.
func (c *Call) errSubcommandUse() error {
	return errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.",
		c.Args[1], strings.ToUpper(string(c.Args[0])))
}

// listSubcommands is the HELP of any command with subcommands. The text comes from their declarations.
func listSubcommands(c *Call) error {
	parent := c.Instance().declared.top.find(c.Args[0])
	lines := []string{strings.ToUpper(parent.Name) + " <subcommand> [<arg> ...], with one of these subcommands:"}
	for _, sub := range sortedByName(parent.Subcommands) {
		usage, err := sub.Usage()
		if err != nil {
			return errorf("ERR %v", err)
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

func argStrings(args [][]byte) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	return texts
}
