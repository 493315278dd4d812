package streamcmd

import (
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
)

func xlen(c *handler.Call) error {
	e, err := c.Read(0, keyspace.Stream)
	if err != nil || !e.Exists() {
		c.Reply.Count(0)
		return err
	}
	c.Reply.Count(openStream(e).Len())
	return nil
}

func xrange(c *handler.Call) error    { return replyStreamRange(c, c.Args[2], c.Args[3], false) }
func xrevrange(c *handler.Call) error { return replyStreamRange(c, c.Args[3], c.Args[2], true) }

func replyStreamRange(c *handler.Call, start, end []byte, reverse bool) error {
	first, last, err := parseIDRange(start, end)
	limit := int64(math.MaxInt64)
	for i := 4; i < len(c.Args) && err == nil; i += 2 {
		if err = handler.ErrSyntax; i+1 < len(c.Args) && handler.Is(c.Args[i], "count") {
			limit, err = c.Int(i + 1)
		}
	}
	if err != nil {
		return err
	}
	switch e, err := c.Read(0, keyspace.Stream); {
	case err != nil:
		return err
	case !e.Exists():
		c.Reply.Array(0)
	case limit <= 0:
		c.Reply.NullArray()
	case reverse:
		return replyEntries(c, openStream(e).ReverseRange(first, last), limit)
	default:
		return replyEntries(c, openStream(e).Range(first, last), limit)
	}
	return nil
}
