package command

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/describe"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/glob"
)

const (
	errInvalidCommand handler.Error = "ERR Invalid command specified"
	errNoKeyArguments handler.Error = "ERR The command has no key arguments"
	errInvalidCount   handler.Error = "ERR Invalid number of arguments specified for command"
	errInvalidArgs    handler.Error = "ERR Invalid arguments specified for command"
)

func catalogCommands() []Command {
	return []Command{
		{Run: onServer(commandInfo), Spec: spec.Spec{Name: "command", Arity: -1, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.13",
			ACL: spec.CatConnection, Tips: "nondeterministic_output_order",
			Summary: "Describe every command.", Complexity: "O(N) in the commands"}, Subcommands: []Command{
			{Run: onServer(commandCount), Spec: spec.Spec{Name: "command|count", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.13",
				ACL:     spec.CatConnection,
				Summary: "Count the commands.", Complexity: "O(1)"}},
			{Run: onServer(commandInfo), Spec: spec.Spec{Name: "command|info", Arity: -2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.13",
				ACL: spec.CatConnection, Tips: "nondeterministic_output_order",
				Syntax:  "[command-name...]",
				Summary: "Get the arity, flags and key positions of commands.", Complexity: "O(N) in the commands"}},
			{Run: onServer(commandDocs), Spec: spec.Spec{Name: "command|docs", Arity: -2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "7.0.0",
				ACL: spec.CatConnection, Tips: "nondeterministic_output_order",
				Syntax:  "[command-name...]",
				Summary: "Get the summary and syntax of commands.", Complexity: "O(N) in the commands"}},
			{Run: onServer(commandList), Spec: spec.Spec{Name: "command|list", Arity: -2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "7.0.0",
				ACL: spec.CatConnection, Tips: "nondeterministic_output_order",
				Syntax:  "[FILTERBY filterby=(MODULE module-name | ACLCAT category | PATTERN pattern:pattern)]",
				Summary: "List the names of commands and subcommands.", Complexity: "O(N) in the commands"}},
			{Run: onServer(commandGetKeys), Spec: spec.Spec{Name: "command|getkeys", Arity: -3, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "2.8.13",
				ACL:     spec.CatConnection,
				Syntax:  "command [arg...]",
				Summary: "Find the keys in a request.", Complexity: "O(N) in the arguments"}},
			{Run: onServer(commandGetKeysAndFlags), Spec: spec.Spec{Name: "command|getkeysandflags", Arity: -3, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "7.0.0",
				ACL:     spec.CatConnection,
				Syntax:  "command [arg...]",
				Summary: "Find the keys in a request, and what it does to each.", Complexity: "O(N) in the arguments"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "command|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "5.0.0",
				ACL:     spec.CatConnection,
				Summary: "List the subcommands of COMMAND.", Complexity: "O(1)"}},
		}},
	}
}

// topLevel returns the commands that are not subcommands, nor removed by rename-command.
func (t *table) topLevel() []*row {
	return slices.DeleteFunc(slices.Clone(t.all), func(c *row) bool { return c.parent != nil || c.word == "" })
}

// named returns the command with a full name such as "client|list", or nil.
func (t *table) named(name []byte) *row {
	word, sub, isSub := bytes.Cut(name, []byte("|"))
	c := t.top.find(word)
	if !isSub {
		return c
	}
	if c == nil || c.children == nil {
		return nil
	}
	return c.children.find(sub)
}

// commandsAsked returns the commands that Args[2:] name, with nil for an unknown one; or all, given no names.
func (c *Call) commandsAsked() ([]*row, error) {
	const maxOnLoop = 4
	t := c.Instance().table
	if len(c.Args) <= 2 {
		return t.topLevel(), c.LeaveLoop()
	}
	var asked []*row
	for _, name := range c.Args[2:] {
		asked = append(asked, t.named(name))
	}
	if len(asked) > maxOnLoop {
		return asked, c.LeaveLoop()
	}
	return asked, nil
}

func commandCount(c *Call) error {
	c.Reply.Count(len(c.Instance().table.topLevel()))
	return nil
}

func commandInfo(c *Call) error {
	asked, err := c.commandsAsked()
	if err != nil {
		return err
	}
	c.Reply.Array(len(asked))
	for _, command := range asked {
		if command == nil {
			c.Reply.Null()
		} else {
			describe.WriteInfo(c.Reply, &command.Command)
		}
	}
	return nil
}

func commandDocs(c *Call) error {
	asked, err := c.commandsAsked()
	if err != nil {
		return err
	}
	asked = slices.DeleteFunc(asked, func(command *row) bool { return command == nil })
	c.Reply.Map(len(asked))
	for _, command := range asked {
		if err := describe.WriteDocs(c.Reply, &command.Command); err != nil {
			return err
		}
	}
	return nil
}

func commandList(c *Call) error {
	wanted, err := commandFilter(c)
	if err != nil {
		return err
	}
	start, count := c.Reply.Mark(), 0
	for _, command := range c.Instance().table.all {
		if wanted(command) {
			c.Reply.BulkString(command.Name)
			count++
		}
	}
	c.Reply.InsertAt(start, func() { c.Reply.Array(count) })
	return nil
}

func commandFilter(c *Call) (func(*row) bool, error) {
	switch {
	case len(c.Args) == 2:
		return func(*row) bool { return true }, nil
	case len(c.Args) != 5 || !handler.Is(c.Args[2], "filterby"):
		return nil, handler.ErrSyntax
	case handler.Is(c.Args[3], "module"):
		return func(*row) bool { return false }, nil
	case handler.Is(c.Args[3], "aclcat"):
		category, _ := spec.ParseCategory(string(c.Args[4]))
		return func(command *row) bool { return command.CategorySet()&category != 0 }, nil
	case handler.Is(c.Args[3], "pattern"):
		return func(command *row) bool { return glob.MatchFold(c.Args[4], []byte(command.Name)) },
			c.leaveLoopForPatterns(c.Args[4:])
	}
	return nil, handler.ErrSyntax
}

func commandGetKeys(c *Call) error { return replyKeysOfRequest(c, false) }

func commandGetKeysAndFlags(c *Call) error { return replyKeysOfRequest(c, true) }

func replyKeysOfRequest(c *Call, withFlags bool) error {
	request := c.Args[2:]
	command := c.Instance().table.find(request)
	switch {
	case command == nil:
		return errInvalidCommand
	case !command.HasKeys():
		return errNoKeyArguments
	case !command.AcceptsCount(len(request)):
		return errInvalidCount
	}
	uses := command.AppendKeyUses(nil, request)
	if len(uses) == 0 && command.Flags&spec.NoMandatoryKeys == 0 {
		return errInvalidArgs
	}
	c.Reply.Array(len(uses))
	for _, use := range uses {
		if withFlags {
			c.Reply.Array(2)
		}
		if c.Reply.Bulk(request[use.Index]); withFlags {
			c.Reply.Flags(use.Flags.Names())
		}
	}
	return nil
}
