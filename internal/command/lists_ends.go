package command

import (
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/list"
)

// These name a command, which is also its keyspace event, or an argument.
func pushName(end list.End) string { return [...]string{"lpush", "rpush"}[end] }
func popName(end list.End) string  { return [...]string{"lpop", "rpop"}[end] }
func endName(end list.End) string  { return [...]string{"left", "right"}[end] }

// listEnd parses Args[i] as one of two words.
func (c *Call) listEnd(i int, front, back string) (list.End, error) {
	switch {
	case is(c.Args[i], front):
		return list.Front, nil
	case is(c.Args[i], back):
		return list.Back, nil
	}
	return 0, errSyntax
}

func lpush(c *Call) error  { return c.pushList(list.Front, true) }
func rpush(c *Call) error  { return c.pushList(list.Back, true) }
func lpushx(c *Call) error { return c.pushList(list.Front, false) }
func rpushx(c *Call) error { return c.pushList(list.Back, false) }

func (c *Call) pushList(end list.End, create bool) error {
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() && !create {
		c.Reply.Count(0)
		return nil
	}
	l := c.openOrCreateList(e)
	l.Push(end, c.Args[2:]...)
	c.Reply.Count(l.Len())
	e.Changed(pushName(end))
	return nil
}

func lpop(c *Call) error { return c.popList(list.Front) }
func rpop(c *Call) error { return c.popList(list.Back) }

func (c *Call) popList(end list.End) error {
	p := listPop{end: end, count: 1, counted: len(c.Args) > 2}
	if len(c.Args) > 3 {
		return errArity(c.Name())
	}
	if p.counted {
		var err error
		if p.count, err = atLeast(0, c.Args[2], errNotPositive); err != nil {
			return err
		}
	}
	e, err := c.Write(0, keyspace.List)
	switch {
	case err != nil:
		return err
	case e.Exists():
		return p.take(c, e)
	case p.counted:
		c.Reply.NullArray()
	default:
		c.Reply.Null()
	}
	return nil
}

// listPop takes elements from an end of a list. It replies with an array if it is counted.
type listPop struct {
	end     list.End
	count   int64
	counted bool
}

func (p listPop) take(c *Call, e *engine.Entry) error {
	l := c.openList(e)
	count := int(min(p.count, int64(l.Len())))
	if p.counted {
		c.Reply.Array(count)
	}
	if err := c.replyElements(l, p.end, 0, count); err != nil || count == 0 {
		return err
	}
	l.Pop(p.end, count)
	e.Changed(popName(p.end))
	return nil
}

// pop implements popper.
func (p listPop) pop(c *Call, e *engine.Entry) error {
	c.Reply.Array(2)
	c.Reply.Bulk(e.Name())
	if effect := c.Tx.Effect(popName(p.end)).Arg(e.Name()); p.counted {
		effect.Int(p.count)
	}
	return p.take(c, e)
}

func blpop(c *Call) error { return c.popListOrBlock(listPop{end: list.Front, count: 1}, len(c.Args)-1) }
func brpop(c *Call) error { return c.popListOrBlock(listPop{end: list.Back, count: 1}, len(c.Args)-1) }

func (c *Call) popListOrBlock(p listPop, timeoutAt int) error {
	timeout, err := c.timeout(timeoutAt)
	if err != nil {
		return err
	}
	return popOrBlock(c, keyspace.List, timeout, p)
}

func (c *Call) listMultiPop(at int) (p listPop, err error) {
	fromBack, count, err := c.multiPop(at, "left", "right")
	if p = (listPop{count: count, counted: true}); fromBack {
		p.end = list.Back
	}
	return p, err
}

func lmpop(c *Call) error {
	p, err := c.listMultiPop(1)
	if err != nil {
		return err
	}
	return popFirst(c, keyspace.List, p)
}

func blmpop(c *Call) error {
	p, err := c.listMultiPop(2)
	if err != nil {
		return err
	}
	return c.popListOrBlock(p, 1)
}
