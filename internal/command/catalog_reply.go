package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/resp"
)

// replyCommandInfo writes one element of COMMAND INFO.
func (c *Call) replyCommandInfo(command *Command) {
	c.Reply.Array(10)
	c.Reply.BulkString(command.Name)
	c.Reply.Count(command.Arity)
	c.replyFlags(command.FlagNames())
	first, last, step := command.KeyRange()
	c.Reply.Count(first)
	c.Reply.Count(last)
	c.Reply.Count(step)
	c.replyFlags(command.Categories())
	tips := command.TipList()
	c.Reply.Set(len(tips))
	for _, tip := range tips {
		c.Reply.BulkString(tip)
	}
	c.Reply.Set(len(command.Keys))
	for i := range command.Keys {
		c.replyKeySpec(&command.Keys[i])
	}
	if len(command.Subcommands) == 0 {
		c.Reply.Set(0)
		return
	}
	c.Reply.Array(len(command.Subcommands))
	for i := range command.Subcommands {
		c.replyCommandInfo(&command.Subcommands[i])
	}
}

func (c *Call) replyKeySpec(k *spec.KeySpec) {
	step := func(name, kind string, fields int) {
		c.Reply.BulkString(name)
		c.Reply.Map(2)
		c.replyField("type", kind)
		c.Reply.BulkString("spec")
		c.Reply.Map(fields)
	}
	c.Reply.Map(3)
	c.Reply.BulkString("flags")
	c.replyFlags(k.Flags.Names())
	switch {
	case k.Form == spec.Unknown:
		step("begin_search", "unknown", 0)
	case k.Keyword != "":
		step("begin_search", "keyword", 2)
		c.replyField("keyword", k.Keyword)
		c.replyIntField("startfrom", int64(k.Index))
	default:
		step("begin_search", "index", 1)
		c.replyIntField("index", int64(k.Index))
	}
	switch k.Form {
	case spec.Unknown:
		step("find_keys", "unknown", 0)
	case spec.Counted:
		step("find_keys", "keynum", 3)
		c.replyIntField("keynumidx", 0)
		c.replyIntField("firstkey", 1)
		c.replyIntField("keystep", int64(k.Step))
	case spec.Range:
		step("find_keys", "range", 3)
		c.replyIntField("lastkey", int64(k.Last))
		c.replyIntField("keystep", int64(k.Step))
		c.replyIntField("limit", int64(k.Limit))
	}
}

// sparseMap writes a map whose empty fields are left out.
type sparseMap struct {
	call   *Call
	start  resp.Mark
	fields int
}

func (c *Call) startSparseMap() sparseMap { return sparseMap{call: c, start: c.Reply.Mark()} }

// key starts a field if it is present, and reports whether it is. Its value must then follow.
func (m *sparseMap) key(name string, present bool) bool {
	if present {
		m.fields++
		m.call.Reply.BulkString(name)
	}
	return present
}

func (m *sparseMap) text(name, value string) {
	if m.key(name, value != "") {
		m.call.Reply.BulkString(value)
	}
}

func (m *sparseMap) flags(name string, flags []string) {
	if m.key(name, len(flags) > 0) {
		m.call.replyFlags(flags)
	}
}

func (m *sparseMap) arguments(args []spec.Arg) {
	if m.key("arguments", len(args) > 0) {
		m.call.Reply.Array(len(args))
		for i := range args {
			m.call.replyArgumentDocs(&args[i])
		}
	}
}

func (m *sparseMap) end() { m.call.Reply.InsertAt(m.start, func() { m.call.Reply.Map(m.fields) }) }

// replyCommandDocs writes one entry of COMMAND DOCS.
func (c *Call) replyCommandDocs(command *Command) error {
	args, err := spec.ParseSyntax(command.Syntax)
	if err != nil {
		return handler.Errorf("ERR describing '%s': %v", command.Name, err)
	}
	c.Reply.BulkString(command.Name)
	m := c.startSparseMap()
	m.text("summary", command.Summary)
	m.text("since", command.Since)
	m.text("group", command.Group.String())
	m.text("complexity", command.Complexity)
	m.flags("doc_flags", command.DocFlags())
	m.text("deprecated_since", command.DeprecatedSince)
	m.text("replaced_by", command.ReplacedBy)
	m.arguments(args)
	if m.key("subcommands", len(command.Subcommands) > 0) {
		c.Reply.Map(len(command.Subcommands))
		for i := range command.Subcommands {
			if err := c.replyCommandDocs(&command.Subcommands[i]); err != nil {
				return err
			}
		}
	}
	m.end()
	return nil
}

func (c *Call) replyArgumentDocs(a *spec.Arg) {
	m := c.startSparseMap()
	m.text("name", a.Name)
	m.text("type", string(a.Type))
	m.text("display_text", a.DisplayText)
	if m.key("key_spec_index", a.KeySpecIndex != spec.NoKeySpec) {
		c.Reply.Count(a.KeySpecIndex)
	}
	if m.key("token", a.HasToken()) {
		c.Reply.BulkString(a.Token)
	}
	m.text("since", a.Since)
	m.text("deprecated_since", a.DeprecatedSince)
	m.flags("flags", a.FlagNames())
	m.arguments(a.Args)
	m.end()
}
