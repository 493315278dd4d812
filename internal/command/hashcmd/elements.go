package hashcmd

import (
	"github.com/sorreldb/sorrel/internal/command/elements"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/members"
)

func hashElementCommands() []handler.Command {
	return []handler.Command{
		{Run: hscan, Spec: spec.Spec{Name: "hscan", Arity: -3, Flags: spec.ReadOnly, Group: spec.Hash, Since: "2.8.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key cursor:int [MATCH pattern:pattern] [COUNT count:int] [NOVALUES]",
			Summary: "Walk the fields of a hash, some at a time.", Complexity: "O(N) in the count for each call"}},
		{Run: hrandfield, Spec: spec.Spec{Name: "hrandfield", Arity: -2, Flags: spec.ReadOnly, Group: spec.Hash, Since: "6.2.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key [options=(count:int [WITHVALUES])]",
			Summary: "Get fields of a hash, chosen at random.", Complexity: "O(N) in the fields returned"}},
	}
}

func hscan(c *handler.Call) error { return elements.Scan(c, keyspace.Hash, openHashElements) }
func hrandfield(c *handler.Call) error {
	return elements.Sample(c, keyspace.Hash, "withvalues", openHashElements)
}

// hashElements is a hash as elements.
type hashElements struct{ fields hash.Hash }

func openHashElements(e *engine.Entry) hashElements { return hashElements{hash.Open(e)} }

func (h hashElements) Size() int                                      { return h.fields.Len() }
func (h hashElements) Large() (members.Table, bool)                   { return h.fields.Table() }
func (h hashElements) Skip(from elements.Place, n int) elements.Place { return h.fields.Skip(from, n) }
func (h hashElements) Name(at elements.Place, buf *packed.Buffer) []byte {
	return h.fields.NameAt(at, buf)
}

func (h hashElements) Write(c *handler.Call, at elements.Place, withValue bool) error {
	var bufs hash.Buffers
	name, text := h.fields.At(at, &bufs)
	if !withValue {
		text = nil
	}
	if err := c.Tx.AffordBytes(len(name) + len(text)); err != nil {
		return err
	}
	if c.Reply.Bulk(name); withValue {
		c.Reply.Bulk(text)
	}
	return nil
}
