package stringcmd

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value/bitmap"
)

func parseBitOperator(word []byte, sources int) (bitmap.Operator, error) {
	names := [...]string{
		bitmap.And: "and", bitmap.Or: "or", bitmap.Xor: "xor", bitmap.Not: "not",
		bitmap.Diff: "diff", bitmap.Diff1: "diff1", bitmap.AndOr: "andor", bitmap.One: "one",
	}
	i := slices.IndexFunc(names[:], func(name string) bool { return handler.Is(word, name) })
	switch op := bitmap.Operator(i); {
	case i < 0:
		return 0, handler.ErrSyntax
	case op == bitmap.Not && sources > 1:
		return 0, handler.Error("ERR BITOP NOT must be called with a single source key.")
	case (op == bitmap.Diff || op == bitmap.Diff1 || op == bitmap.AndOr) && sources < 2:
		return 0, handler.Errorf("ERR BITOP %s must be called with at least two source keys.", bytes.ToUpper(word))
	default:
		return op, nil
	}
}

func bitop(c *handler.Call) error {
	op, err := parseBitOperator(c.Args[1], len(c.Keys)-1)
	if err != nil {
		return err
	}
	sources, size := make([][]byte, 0, 16), 0
	for i := 1; i < len(c.Keys); i++ {
		e, err := c.Read(i, keyspace.String)
		if err != nil {
			return err
		}
		sources, size = append(sources, stringOf(e)), max(size, len(stringOf(e)))
	}
	if err := c.Tx.AffordCopy(size * max(len(c.Keys)-1, 2) / 2); err != nil {
		return err
	}
	if e := c.Tx.Write(&c.Keys[0]); size > 0 {
		if err := e.Reclaim(); err != nil {
			return err
		}
		bitmap.Combine(op, makeRoomForBitop(c, e, size, sources), sources)
		e.Changed("set")
	} else if e.Exists() {
		handler.DeleteKey(e)
	}
	c.Reply.Count(size)
	return nil
}

// makeRoomForBitop makes the destination a string of some size, so that the result is written once, in its place.
// A destination that is also a source keeps its bits, and sources is told where they now are.
func makeRoomForBitop(c *handler.Call, e *engine.Entry, size int, sources [][]byte) []byte {
	isDestination := func(key engine.Key) bool { return bytes.Equal(key.Name, e.Name()) }
	fits := e.Exists() && e.Kind().IsString() && len(e.Bytes()) == size
	if !fits && (!e.Exists() || !slices.ContainsFunc(c.Keys[1:], isDestination)) {
		e.Set(keyspace.EditedString, nil, keyspace.NoExpiry)
		return e.Resize(size)
	}
	had := len(e.Bytes())
	e.NoteOverwrite(keyspace.EditedString)
	e.SetExpireAt(keyspace.NoExpiry)
	e.MarkEdited()
	bits := e.Resize(size)
	piecewise.Clear(bits[had:])
	for i, key := range c.Keys[1:] {
		if isDestination(key) {
			sources[i] = bits
		}
	}
	return bits
}
