package stringcmd

import (
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/lcs"
)

func lcsCommands() []handler.Command {
	return []handler.Command{
		{Run: longestCommon, Spec: spec.Spec{Name: "lcs", Arity: -3, Flags: spec.ReadOnly, Group: spec.String, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, 2, 1, spec.RO|spec.Access)},
			Syntax:  "key1:key key2:key#0 [LEN] [IDX] [MINMATCHLEN min-match-len:int] [WITHMATCHLEN]",
			Summary: "Find the longest subsequence that two strings share.", Complexity: "O(N*M) in the lengths of the strings"}},
	}
}

type lcsOptions struct {
	length, indexes, withMatchLen bool
	minMatchLen                   int64
}

func parseLCSOptions(c *handler.Call) (o lcsOptions, err error) {
	for i := 3; i < len(c.Args) && err == nil; i++ {
		switch option := c.Args[i]; {
		case handler.Is(option, "len"):
			o.length = true
		case handler.Is(option, "idx"):
			o.indexes = true
		case handler.Is(option, "withmatchlen"):
			o.withMatchLen = true
		case handler.Is(option, "minmatchlen") && i+1 < len(c.Args):
			i++
			o.minMatchLen, err = c.Int(i)
		default:
			err = handler.ErrSyntax
		}
	}
	if err == nil && o.length && o.indexes {
		err = handler.Error("ERR If you want both the length and indexes, please just use IDX.")
	}
	return o, err
}

func longestCommon(c *handler.Call) error {
	first, firstErr := c.Read(0, keyspace.String)
	second, secondErr := c.Read(1, keyspace.String)
	if firstErr != nil || secondErr != nil {
		return handler.Error("ERR The specified keys must contain string values")
	}
	o, err := parseLCSOptions(c)
	if err != nil {
		return err
	}
	a, b := stringOf(first), stringOf(second)
	if err := affordLCS(c, int64(len(a)), int64(len(b))); err != nil {
		return err
	}
	switch finder := handler.Scratch[lcs.Finder](c); {
	case o.length:
		c.Reply.Count(finder.Length(a, b))
	case o.indexes:
		replyMatches(c, finder.Matches(a, b), o)
	default:
		c.Reply.Bulk(lcs.AppendSubsequence(make([]byte, 0, 64), a, finder.Matches(a, b)))
	}
	return nil
}

// affordLCS refuses what Redis does, whose table takes four bytes a cell. Here that limit bounds the time.
func affordLCS(c *handler.Call, a, b int64) error {
	const redisCellBytes, cellsPerElement, bytesPerElement = 4, 1024, 4
	if a+1 > c.Config().ProtoMaxBulkLen/redisCellBytes/(b+1) {
		return handler.Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	return c.Tx.Afford(int(min(a*b/cellsPerElement+(a+b)/bytesPerElement, math.MaxInt32)))
}

func replyMatches(c *handler.Call, matches []lcs.Match, o lcsOptions) {
	total := 0
	for _, m := range matches {
		total += m.Len
	}
	matches = slices.DeleteFunc(matches, func(m lcs.Match) bool { return int64(m.Len) < o.minMatchLen })
	c.Reply.Map(2)
	c.Reply.BulkString("matches")
	c.Reply.Array(len(matches))
	parts := 2
	if o.withMatchLen {
		parts++
	}
	for _, m := range matches {
		c.Reply.Array(parts)
		for _, start := range [...]int{m.A, m.B} {
			c.Reply.Array(2)
			c.Reply.Count(start)
			c.Reply.Count(start + m.Len - 1)
		}
		if o.withMatchLen {
			c.Reply.Count(m.Len)
		}
	}
	c.Reply.BulkString("len")
	c.Reply.Count(total)
}
