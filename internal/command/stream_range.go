package command

import (
	"math"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

func xlen(c *Call) error {
	e, err := c.Read(0, keyspace.Stream)
	if err != nil || !e.Exists() {
		c.Reply.Count(0)
		return err
	}
	c.Reply.Count(openStream(e).Len())
	return nil
}

func xrange(c *Call) error    { return c.replyStreamRange(c.Args[2], c.Args[3], false) }
func xrevrange(c *Call) error { return c.replyStreamRange(c.Args[3], c.Args[2], true) }

func (c *Call) replyStreamRange(start, end []byte, reverse bool) error {
	first, last, err := parseIDRange(start, end)
	limit := int64(math.MaxInt64)
	for i := 4; i < len(c.Args) && err == nil; i += 2 {
		if err = errSyntax; i+1 < len(c.Args) && is(c.Args[i], "count") {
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
		return c.replyEntries(openStream(e).ReverseRange(first, last), limit)
	default:
		return c.replyEntries(openStream(e).Range(first, last), limit)
	}
	return nil
}
