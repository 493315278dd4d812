// Package describe writes a command's declaration as COMMAND INFO and COMMAND DOCS give it.
package describe

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/resp"
)

// WriteInfo writes one element of COMMAND INFO.
func WriteInfo(w *resp.Writer, command *handler.Command) {
	w.Array(10)
	w.BulkString(command.Name)
	w.Count(command.Arity)
	w.Flags(command.FlagNames())
	first, last, step := command.KeyRange()
	w.Count(first)
	w.Count(last)
	w.Count(step)
	w.Flags(command.Categories())
	tips := command.TipList()
	w.Set(len(tips))
	for _, tip := range tips {
		w.BulkString(tip)
	}
	w.Set(len(command.Keys))
	for i := range command.Keys {
		writeKeySpec(w, &command.Keys[i])
	}
	if len(command.Subcommands) == 0 {
		w.Set(0)
		return
	}
	w.Array(len(command.Subcommands))
	for i := range command.Subcommands {
		WriteInfo(w, &command.Subcommands[i])
	}
}

func writeKeySpec(w *resp.Writer, k *spec.KeySpec) {
	step := func(name, kind string, fields int) {
		w.BulkString(name)
		w.Map(2)
		w.Field("type", kind)
		w.BulkString("spec")
		w.Map(fields)
	}
	w.Map(3)
	w.BulkString("flags")
	w.Flags(k.Flags.Names())
	switch {
	case k.Form == spec.Unknown:
		step("begin_search", "unknown", 0)
	case k.Keyword != "":
		step("begin_search", "keyword", 2)
		w.Field("keyword", k.Keyword)
		w.IntField("startfrom", int64(k.Index))
	default:
		step("begin_search", "index", 1)
		w.IntField("index", int64(k.Index))
	}
	switch k.Form {
	case spec.Unknown:
		step("find_keys", "unknown", 0)
	case spec.Counted:
		step("find_keys", "keynum", 3)
		w.IntField("keynumidx", 0)
		w.IntField("firstkey", 1)
		w.IntField("keystep", int64(k.Step))
	case spec.Range:
		step("find_keys", "range", 3)
		w.IntField("lastkey", int64(k.Last))
		w.IntField("keystep", int64(k.Step))
		w.IntField("limit", int64(k.Limit))
	}
}

// sparseMap writes a map whose empty fields are left out.
type sparseMap struct {
	w      *resp.Writer
	start  resp.Mark
	fields int
}

func startSparseMap(w *resp.Writer) sparseMap { return sparseMap{w: w, start: w.Mark()} }

// key starts a field if it is present, and reports whether it is. Its value must then follow.
func (m *sparseMap) key(name string, present bool) bool {
	if present {
		m.fields++
		m.w.BulkString(name)
	}
	return present
}

func (m *sparseMap) text(name, value string) {
	if m.key(name, value != "") {
		m.w.BulkString(value)
	}
}

func (m *sparseMap) flags(name string, flags []string) {
	if m.key(name, len(flags) > 0) {
		m.w.Flags(flags)
	}
}

func (m *sparseMap) arguments(args []spec.Arg) {
	if m.key("arguments", len(args) > 0) {
		m.w.Array(len(args))
		for i := range args {
			writeArgument(m.w, &args[i])
		}
	}
}

func (m *sparseMap) end() { m.w.InsertAt(m.start, func() { m.w.Map(m.fields) }) }

// WriteDocs writes one entry of COMMAND DOCS.
func WriteDocs(w *resp.Writer, command *handler.Command) error {
	args, err := spec.ParseSyntax(command.Syntax)
	if err != nil {
		return handler.Errorf("ERR describing '%s': %v", command.Name, err)
	}
	w.BulkString(command.Name)
	m := startSparseMap(w)
	m.text("summary", command.Summary)
	m.text("since", command.Since)
	m.text("group", command.Group.String())
	m.text("complexity", command.Complexity)
	m.flags("doc_flags", command.DocFlags())
	m.text("deprecated_since", command.DeprecatedSince)
	m.text("replaced_by", command.ReplacedBy)
	m.arguments(args)
	if m.key("subcommands", len(command.Subcommands) > 0) {
		w.Map(len(command.Subcommands))
		for i := range command.Subcommands {
			if err := WriteDocs(w, &command.Subcommands[i]); err != nil {
				return err
			}
		}
	}
	m.end()
	return nil
}

func writeArgument(w *resp.Writer, a *spec.Arg) {
	m := startSparseMap(w)
	m.text("name", a.Name)
	m.text("type", string(a.Type))
	m.text("display_text", a.DisplayText)
	if m.key("key_spec_index", a.KeySpecIndex != spec.NoKeySpec) {
		w.Count(a.KeySpecIndex)
	}
	if m.key("token", a.HasToken()) {
		w.BulkString(a.Token)
	}
	m.text("since", a.Since)
	m.text("deprecated_since", a.DeprecatedSince)
	m.flags("flags", a.FlagNames())
	m.arguments(a.Args)
	m.end()
}
