package keycmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
)

// maxEmbeddedBytes is the most that a key's name and string may have between them for Redis to say "embstr".
const maxEmbeddedBytes = 41

const (
	policyNote                   = " Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust."
	errNoFrequency handler.Error = "ERR An LFU maxmemory policy is not selected, access frequency not tracked." + policyNote
	errNoIdleTime  handler.Error = "ERR An LFU maxmemory policy is selected, idle time not tracked." + policyNote
)

func objectCommands() []handler.Command {
	return []handler.Command{
		{Subcommands: objectSubcommands(), Spec: spec.Spec{Name: "object", Arity: -2, Group: spec.Generic, Since: "2.2.3",
			Summary: "Look at how a key is stored."}},
	}
}

func objectSubcommands() []handler.Command {
	return []handler.Command{
		{Run: describeKey(objectEncoding), Spec: spec.Spec{Name: "object|encoding", Arity: 3, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.2.3",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(2, spec.RO)},
			Syntax:  "key",
			Summary: "Give Redis's name for the form that a key's value has.", Complexity: "O(1)"}},
		{Run: describeKey(objectFreq), Spec: spec.Spec{Name: "object|freq", Arity: 3, Flags: spec.ReadOnly, Group: spec.Generic, Since: "4.0.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(2, spec.RO)},
			Syntax:  "key",
			Summary: "Get how often a key is used, which only an LFU policy tracks.", Complexity: "O(1)"}},
		{Run: describeKey(objectIdletime), Spec: spec.Spec{Name: "object|idletime", Arity: 3, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.2.3",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(2, spec.RO)},
			Syntax:  "key",
			Summary: "Get the seconds since a key was last used.", Complexity: "O(1)"}},
		{Run: describeKey(objectRefcount), Spec: spec.Spec{Name: "object|refcount", Arity: 3, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.2.3",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(2, spec.RO)},
			Syntax:  "key",
			Summary: "Count the references to a key's value, which is always 1.", Complexity: "O(1)"}},
		{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "object|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Generic, Since: "6.2.0",
			Summary: "List the subcommands of OBJECT.", Complexity: "O(1)"}},
	}
}

// describeKey makes a handler that replies with null if there is no such key.
func describeKey(describe func(*handler.Call, *engine.Entry) error) func(*handler.Call) error {
	return func(c *handler.Call) error {
		if e := c.Tx.InspectQuietly(&c.Keys[0]); e.Exists() {
			return describe(c, e)
		}
		c.Reply.Null()
		return nil
	}
}

func objectEncoding(c *handler.Call, e *engine.Entry) error {
	if e.Kind().IsString() {
		c.Reply.BulkString(stringEncoding(e.Kind(), e.Name(), e.Bytes()))
	} else {
		c.Reply.BulkString(e.Kind().Type().Encoding(e.Bytes()))
	}
	return nil
}

// stringEncoding returns the form in which Redis would hold a string. Sorrel has only one.
func stringEncoding(kind keyspace.Kind, name, text []byte) string {
	switch _, isInteger := number.ParseInt(text); {
	case kind == keyspace.EditedString:
		return "raw"
	case isInteger && kind == keyspace.String:
		return "int"
	case len(name)+len(text) <= maxEmbeddedBytes:
		return "embstr"
	}
	return "raw"
}

// keepRawEncoding is for a value that has just come from another key: once raw, a string stays so, even under
// a name short enough to embed it.
func keepRawEncoding(e *engine.Entry, oldName []byte) {
	if e.Kind().IsString() && stringEncoding(e.Kind(), oldName, e.Bytes()) == "raw" {
		e.MarkEdited()
	}
}

func objectFreq(c *handler.Call, e *engine.Entry) error {
	if !c.Tx.TracksFrequency() {
		return errNoFrequency
	}
	c.Reply.Count(e.Frequency())
	return nil
}

func objectIdletime(c *handler.Call, e *engine.Entry) error {
	if c.Tx.TracksFrequency() {
		return errNoIdleTime
	}
	c.Reply.Count(e.IdleSeconds())
	return nil
}

func objectRefcount(c *handler.Call, _ *engine.Entry) error {
	c.Reply.Count(1)
	return nil
}
