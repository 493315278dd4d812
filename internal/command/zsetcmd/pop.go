package zsetcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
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

func (p zsetPopper) Pop(c *handler.Call, e *engine.Entry) error {
	if err := affordZsetLookups(c, e, 1); err != nil {
		return err
	}
	var z zset.Set
	z.Attach(e)
	span := z.Whole().Part(0, int(min(p.count, int64(z.Len()))), p.highest)
	if err := writeSpan(c, &z, span, p.highest, p.startReply(c, e.Name(), span.Count)); err != nil || span.Count == 0 {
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

func (p zsetPopper) startReply(c *handler.Call, key []byte, count int) memberForm {
	switch p.reply {
	case poppedMember:
		return memberInArray
	case poppedMembers:
		return startMembers(c, count, true)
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

func zpop(highest bool) func(*handler.Call) error {
	return func(c *handler.Call) error {
		p := zsetPopper{highest, 1, poppedMember}
		if len(c.Args) > 3 {
			return handler.ErrSyntax
		}
		if len(c.Args) == 3 {
			count, err := handler.AtLeast(0, c.Args[2], handler.ErrNotPositive)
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
		return p.Pop(c, e)
	}
}

func bzpop(highest bool) func(*handler.Call) error {
	return func(c *handler.Call) error {
		timeout, err := c.Timeout(len(c.Args) - 1)
		if err != nil {
			return err
		}
		return handler.PopOrBlock(c, keyspace.SortedSet, timeout, zsetPopper{highest, 1, poppedKeyAndMember})
	}
}

func zmpop(c *handler.Call) error {
	highest, count, err := c.MultiPop(1, "min", "max")
	if err != nil {
		return err
	}
	return handler.PopFirst(c, keyspace.SortedSet, zsetPopper{highest, count, poppedKeyAndArrays})
}

func bzmpop(c *handler.Call) error {
	highest, count, err := c.MultiPop(2, "min", "max")
	if err != nil {
		return err
	}
	timeout, err := c.Timeout(1)
	if err != nil {
		return err
	}
	return handler.PopOrBlock(c, keyspace.SortedSet, timeout, zsetPopper{highest, count, poppedKeyAndArrays})
}
