package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// zsetPopReply is the layout of a pop's reply.
type zsetPopReply uint8

const (
	poppedMember       zsetPopReply = iota // [member score]
	poppedMembers                          // as ZRANGE WITHSCORES
	poppedKeyAndMember                     // [key member score]
	poppedKeyAndArrays                     // [key [[member score]...]]
)

// zsetPopper takes members from one end of a sorted set.
type zsetPopper struct {
	highest bool
	count   int64
	reply   zsetPopReply
}

func (p zsetPopper) pop(c *Call, e *engine.Entry) error {
	if err := c.affordZsetLookups(e, 1); err != nil {
		return err
	}
	var z zset.Set
	z.Attach(e)
	span := z.Whole().Part(0, int(min(p.count, int64(z.Len()))), p.highest)
	if err := c.writeSpan(&z, span, p.highest, p.startReply(c, e.Name(), span.Count)); err != nil || span.Count == 0 {
		return err
	}
	name := "zpopmin"
	if p.highest {
		name = "zpopmax"
	}
	c.Tx.Effect(name).Arg(e.Name()).Int(int64(span.Count))
	removeSpan(e, &z, span, name)
	return nil
}

func (p zsetPopper) startReply(c *Call, key []byte, count int) memberForm {
	switch p.reply {
	case poppedMember:
		return memberInArray
	case poppedMembers:
		return c.startMembers(count, true)
	case poppedKeyAndMember:
		c.Reply.Array(3)
		c.Reply.Bulk(key)
		return memberThenScore
	default:
		c.Reply.Array(2)
		c.Reply.Bulk(key)
		c.Reply.Array(count)
		return memberInArray
	}
}

func zpop(highest bool) func(*Call) error {
	return func(c *Call) error {
		p := zsetPopper{highest, 1, poppedMember}
		if len(c.Args) > 3 {
			return errSyntax
		}
		if len(c.Args) == 3 {
			count, err := atLeast(0, c.Args[2], errNotPositive)
			if err != nil {
				return err
			}
			p.count, p.reply = count, poppedMembers
		}
		e, err := c.Write(0, keyspace.SortedSet)
		if err != nil || !e.Exists() {
			c.Reply.Array(0)
			return err
		}
		return p.pop(c, e)
	}
}

func bzpop(highest bool) func(*Call) error {
	return func(c *Call) error {
		timeout, err := c.timeout(len(c.Args) - 1)
		if err != nil {
			return err
		}
		return popOrBlock(c, keyspace.SortedSet, timeout, zsetPopper{highest, 1, poppedKeyAndMember})
	}
}

func zmpop(c *Call) error {
	highest, count, err := c.multiPop(1, "min", "max")
	if err != nil {
		return err
	}
	return popFirst(c, keyspace.SortedSet, zsetPopper{highest, count, poppedKeyAndArrays})
}

func bzmpop(c *Call) error {
	highest, count, err := c.multiPop(2, "min", "max")
	if err != nil {
		return err
	}
	timeout, err := c.timeout(1)
	if err != nil {
		return err
	}
	return popOrBlock(c, keyspace.SortedSet, timeout, zsetPopper{highest, count, poppedKeyAndArrays})
}
