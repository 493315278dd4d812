package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

const errStringTooLong handler.Error = "ERR string exceeds maximum allowed size (proto-max-bulk-len)"

func substringCommands() []handler.Command {
	return []handler.Command{
		{Run: appendString, Spec: spec.Spec{Name: "append", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.String, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Insert)},
			Syntax:  "key value",
			Summary: "Add bytes to the end of a string, which starts empty.", Complexity: "O(1), amortized"}},
		{Run: setrange, Spec: spec.Spec{Name: "setrange", Arity: 4, Flags: spec.Write | spec.DenyOOM, Group: spec.String, Since: "2.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key offset:int value",
			Summary: "Overwrite part of a string, padding it with zero bytes if it is too short.", Complexity: "O(N) in the bytes that are written or added"}},
		{Run: getrange, Spec: spec.Spec{Name: "getrange", Arity: 4, Flags: spec.ReadOnly, Group: spec.String, Since: "2.4.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key start:int end:int",
			Summary: "Get part of a string.", Complexity: "O(N) in the length of the reply"}},
		{Run: getrange, Spec: spec.Spec{Name: "substr", Arity: 4, Flags: spec.ReadOnly, Group: spec.String, Since: "1.0.0",
			DeprecatedSince: "2.0.0", ReplacedBy: "GETRANGE",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key start:int end:int",
			Summary: "Get part of a string, as GETRANGE does.", Complexity: "O(N) in the length of the reply"}},
	}
}

func appendString(c *handler.Call) error {
	e, err := editString(c)
	if err != nil {
		return err
	}
	if !e.Exists() {
		e.Set(keyspace.String, c.Args[2], keyspace.NoExpiry)
	} else if err := overwriteAt(c, e, int64(len(e.Bytes())), c.Args[2]); err != nil {
		return err
	}
	e.Changed("append")
	c.Reply.Count(len(e.Bytes()))
	return nil
}

func setrange(c *handler.Call) error {
	offset, err := c.Int(2)
	if err != nil {
		return err
	}
	if offset < 0 {
		return handler.Error("ERR offset is out of range")
	}
	e, err := editString(c)
	if err != nil {
		return err
	}
	if patch := c.Args[3]; len(patch) > 0 {
		if err := overwriteAt(c, e, offset, patch); err != nil {
			return err
		}
		e.Changed("setrange")
	}
	c.Reply.Count(len(stringOf(e)))
	return nil
}

// maxStringBytes is the length that a string may grow to. What is replayed was allowed by the setting of its time.
func maxStringBytes(c *handler.Call) int64 {
	if c.Tx.Replaying() {
		return keyspace.MaxLength
	}
	return min(c.Config().ProtoMaxBulkLen, keyspace.MaxLength)
}

// overwriteAt writes into a string, which it creates or lengthens with zero bytes as needed.
// If it returns an error it has changed nothing.
func overwriteAt(c *handler.Call, e *engine.Entry, offset int64, patch []byte) error {
	if offset > maxStringBytes(c)-int64(len(patch)) {
		return errStringTooLong
	}
	return patchString(c, e, int(offset), patch)
}

// patchString is overwriteAt without the limit on the length.
func patchString(c *handler.Call, e *engine.Entry, start int, patch []byte) error {
	had := len(stringOf(e))
	if end := start + len(patch); end > had {
		growth := e.ResizeCost(end) + end - had
		if err := c.Tx.AffordBytes(growth); err != nil {
			return err
		}
		if growth > engine.ShortBytes {
			if err := c.Tx.Reserve(growth); err != nil {
				return err
			}
		}
		if !e.Exists() {
			e.Set(keyspace.String, nil, keyspace.NoExpiry)
		}
		piecewise.Clear(e.Resize(end)[had:max(had, start)])
	}
	piecewise.Copy(e.Bytes()[start:], patch)
	e.MarkEdited()
	return nil
}

func getrange(c *handler.Call) error {
	first, err := c.Int(2)
	if err != nil {
		return err
	}
	last, err := c.Int(3)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	// Only a whole string is lent. A part would keep all of it alive, and have the next writer copy all of it.
	part := substring(stringOf(e), first, last)
	if e.Exists() && len(part) == len(e.Bytes()) {
		return replyString(c, e)
	}
	if err := c.Tx.AffordCopy(len(part)); err != nil {
		return err
	}
	c.Reply.Bulk(part)
	return nil
}

// substring cuts out an inclusive range, whose negative ends count from the back. Unlike a list's range, one
// that ends before the front still has the first byte.
func substring(text []byte, first, last int64) []byte {
	if last < first && first < 0 {
		return nil
	}
	length := int64(len(text))
	if first < 0 {
		first = max(first+length, 0)
	}
	if last < 0 {
		last = max(last+length, 0)
	}
	if last = min(last, length-1); first > last {
		return nil
	}
	return text[first : last+1]
}
