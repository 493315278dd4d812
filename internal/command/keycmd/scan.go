package keycmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
)

func scanCommands() []handler.Command {
	return []handler.Command{
		{Run: listKeys, WholeKeyspace: true, Spec: spec.Spec{Name: "keys", Arity: 2, Flags: spec.ReadOnly, Group: spec.Generic, Since: "1.0.0",
			ACL: spec.CatDangerous, Tips: "request_policy:all_shards nondeterministic_output_order",
			Syntax:  "pattern:pattern",
			Summary: "List the keys that match a pattern.", Complexity: "O(N) in the keys of the database"}},
		{Run: scan, WholeKeyspace: true, Spec: spec.Spec{Name: "scan", Arity: -2, Flags: spec.ReadOnly, Group: spec.Generic, Since: "2.8.0",
			Tips:    "nondeterministic_output request_policy:special response_policy:special",
			Syntax:  "cursor:int [MATCH pattern:pattern] [COUNT count:int] [TYPE type@6.0]",
			Summary: "Walk the database's keys, some at a time.", Complexity: "O(N) in the count for each call"}},
	}
}

func listKeys(c *handler.Call) error {
	start := c.Reply.Mark()
	_, found, err := writeKeys(c, 0, &handler.ScanOptions{Count: math.MaxInt, Pattern: handler.PatternOf(c.Args[1])})
	c.Reply.InsertAt(start, func() { c.Reply.Array(found) })
	return err
}

func scan(c *handler.Call) error {
	cursor, err := c.Cursor(1)
	if err != nil {
		return err
	}
	o, err := c.ScanOptions(2, handler.ScanWithType)
	if err != nil {
		return err
	}
	start := c.Reply.Mark()
	cursor, found, err := writeKeys(c, cursor, &o)
	c.ReplyScanned(start, cursor, found)
	return err
}

// maxPrefixBytes bounds the start of a pattern that keys are tested against under their lock.
const maxPrefixBytes = 64

// writeKeys writes the names that one step of a scan finds.
func writeKeys(c *handler.Call, cursor uint64, o *handler.ScanOptions) (next uint64, found int, err error) {
	visit := func(name []byte, kind keyspace.Kind) error {
		if o.HasType && !handler.Is(o.TypeName, kind.String()) {
			return nil
		}
		matched, err := c.Matches(o.Pattern, name)
		if matched {
			c.Reply.Bulk(name)
			found++
		}
		return err
	}
	if n, ok := slot.OfPattern(o.Pattern.Text); ok && o.Pattern.Filters && c.Server.Routed() {
		next, err = c.Tx.ScanSlot(n, cursor, o.Count, visit)
	} else {
		next, err = c.Tx.Scan(cursor, o.Count, glob.Prefix(o.Pattern.Text[:min(len(o.Pattern.Text), maxPrefixBytes)]), visit)
	}
	return next, found, err
}
