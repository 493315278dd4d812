package command

import (
	"bytes"
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

func scanCommands() []Command {
	return []Command{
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

// scanExtra is the option that a scanning command takes besides MATCH and COUNT.
type scanExtra uint8

const (
	scanPlain scanExtra = iota
	scanWithType
	scanWithNoValues
)

// scanOptions is what follows the cursor in SCAN, HSCAN, SSCAN and ZSCAN.
type scanOptions struct {
	count    int
	pattern  namePattern
	typeName []byte
	hasType  bool
	noValues bool
}

// cursor parses Args[i] as the cursor of a scan. Unlike an integer it may have a plus sign and leading zeros.
func (c *Call) cursor(i int) (uint64, error) {
	if n, ok := number.ParseInt(c.Args[i]); ok && n >= 0 {
		return uint64(n), nil
	}
	digits := bytes.TrimLeft(excerpt(c.Args[i], len(c.Args[i])), " \t\n\v\f\r")
	digits, negative := bytes.CutPrefix(digits, []byte("-"))
	if !negative {
		digits = bytes.TrimPrefix(digits, []byte("+"))
	}
	cursor, err := strconv.ParseUint(string(digits), 10, 64)
	if n, notInteger := c.Int(i); err != nil || notInteger == nil && n < 0 {
		return 0, replyError("ERR invalid cursor")
	}
	if negative { // only in a spelling that is no integer, such as "-0", and then it wraps
		return -cursor, nil
	}
	return cursor, nil
}

// scanOptions parses the arguments from Args[first] on.
func (c *Call) scanOptions(first int, extra scanExtra) (scanOptions, error) {
	const defaultCount = 10
	o := scanOptions{count: defaultCount}
	for i := first; i < len(c.Args); i++ {
		switch option, hasValue := c.Args[i], i+1 < len(c.Args); {
		case is(option, "count") && hasValue:
			i++
			n, err := c.Int(i)
			if err != nil {
				return o, err
			}
			if n < 1 {
				return o, errSyntax
			}
			o.count = int(min(n, math.MaxInt32))
		case is(option, "match") && hasValue:
			i++
			o.pattern = patternOf(c.Args[i])
		case is(option, "type") && hasValue && extra == scanWithType:
			i++
			o.typeName, o.hasType = c.Args[i], true
		case is(option, "novalues"):
			if o.noValues = true; extra != scanWithNoValues {
				return o, replyError("ERR NOVALUES option can only be used in HSCAN")
			}
		default:
			return o, errSyntax
		}
	}
	return o, nil
}

// namePattern is a glob pattern. The zero value matches everything.
type namePattern struct {
	text    []byte
	filters bool
}

func patternOf(text []byte) namePattern { return namePattern{text, string(text) != "*"} }

// matches reports whether a name fits a pattern. It announces the work, so it may return a *Retry.
func (c *Call) matches(p namePattern, name []byte) (bool, error) {
	if !p.filters {
		return true, nil
	}
	if err := c.Tx.AffordBytes(int(min(int64(len(p.text))*int64(len(name)), math.MaxInt32))); err != nil {
		return false, err
	}
	return glob.Match(p.text, name), nil
}

// replyScanned makes a scan's reply of the elements that were written since start.
func (c *Call) replyScanned(start resp.Mark, cursor uint64, elements int) {
	c.Reply.InsertAt(start, func() {
		c.Reply.Array(2)
		c.Reply.BulkInt(int64(cursor))
		c.Reply.Array(elements)
	})
}

func listKeys(c *Call) error {
	start := c.Reply.Mark()
	_, found, err := writeKeys(c, 0, &scanOptions{count: math.MaxInt, pattern: patternOf(c.Args[1])})
	c.Reply.InsertAt(start, func() { c.Reply.Array(found) })
	return err
}

func scan(c *Call) error {
	cursor, err := c.cursor(1)
	if err != nil {
		return err
	}
	o, err := c.scanOptions(2, scanWithType)
	if err != nil {
		return err
	}
	start := c.Reply.Mark()
	cursor, found, err := writeKeys(c, cursor, &o)
	c.replyScanned(start, cursor, found)
	return err
}

// maxPrefixBytes bounds the start of a pattern that keys are tested against under their lock.
const maxPrefixBytes = 64

// writeKeys writes the names that one step of a scan finds.
func writeKeys(c *Call, cursor uint64, o *scanOptions) (next uint64, found int, err error) {
	visit := func(name []byte, kind keyspace.Kind) error {
		if o.hasType && !is(o.typeName, kind.String()) {
			return nil
		}
		matched, err := c.matches(o.pattern, name)
		if matched {
			c.Reply.Bulk(name)
			found++
		}
		return err
	}
	if n, ok := slot.OfPattern(o.pattern.text); ok && o.pattern.filters && c.isRouted() {
		next, err = c.Tx.ScanSlot(n, cursor, o.count, visit)
	} else {
		next, err = c.Tx.Scan(cursor, o.count, glob.Prefix(o.pattern.text[:min(len(o.pattern.text), maxPrefixBytes)]), visit)
	}
	return next, found, err
}
