package listcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/list"
)

// These name a command, which is also its keyspace event, or an argument.
func pushName(end list.End) string { return [...]string{"lpush", "rpush"}[end] }
func popName(end list.End) string  { return [...]string{"lpop", "rpop"}[end] }
func endName(end list.End) string  { return [...]string{"left", "right"}[end] }

// listEnd parses Args[i] as one of two words.
func listEnd(c *handler.Call, i int, front, back string) (list.End, error) {
	switch {
	case handler.Is(c.Args[i], front):
		return list.Front, nil
	case handler.Is(c.Args[i], back):
		return list.Back, nil
	}
	return 0, handler.ErrSyntax
}

func lpush(c *handler.Call) error  { return pushList(c, list.Front, true) }
func rpush(c *handler.Call) error  { return pushList(c, list.Back, true) }
func lpushx(c *handler.Call) error { return pushList(c, list.Front, false) }
func rpushx(c *handler.Call) error { return pushList(c, list.Back, false) }

func pushList(c *handler.Call, end list.End, create bool) error {
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() && !create {
		c.Reply.Count(0)
		return nil
	}
	l := openOrCreateList(c, e)
	l.Push(end, c.Args[2:]...)
	c.Reply.Count(l.Len())
	e.Changed(pushName(end))
	return nil
}

func lpop(c *handler.Call) error { return popList(c, list.Front) }
func rpop(c *handler.Call) error { return popList(c, list.Back) }

func popList(c *handler.Call, end list.End) error {
	p := listPop{end: end, count: 1, counted: len(c.Args) > 2}
	if len(c.Args) > 3 {
		return handler.ErrArity(c.Name())
	}
	if p.counted {
		var err error
		if p.count, err = handler.AtLeast(0, c.Args[2], handler.ErrNotPositive); err != nil {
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

func (p listPop) take(c *handler.Call, e *engine.Entry) error {
	l := openList(c, e)
	count := int(min(p.count, int64(l.Len())))
	if p.counted {
		c.Reply.Array(count)
	}
	if err := replyElements(c, l, p.end, 0, count); err != nil || count == 0 {
		return err
	}
	l.Pop(p.end, count)
	e.Changed(popName(p.end))
	return nil
}

// Pop implements handler.Popper.
func (p listPop) Pop(c *handler.Call, e *engine.Entry) error {
	c.Reply.Array(2)
	c.Reply.Bulk(e.Name())
	if effect := c.Tx.Effect(popName(p.end)).Arg(e.Name()); p.counted {
		effect.Int(p.count)
	}
	return p.take(c, e)
}

func blpop(c *handler.Call) error {
	return popListOrBlock(c, listPop{end: list.Front, count: 1}, len(c.Args)-1)
}
func brpop(c *handler.Call) error {
	return popListOrBlock(c, listPop{end: list.Back, count: 1}, len(c.Args)-1)
}

func popListOrBlock(c *handler.Call, p listPop, timeoutAt int) error {
	timeout, err := c.Timeout(timeoutAt)
	if err != nil {
		return err
	}
	return handler.PopOrBlock(c, keyspace.List, timeout, p)
}

func listMultiPop(c *handler.Call, at int) (p listPop, err error) {
	fromBack, count, err := c.MultiPop(at, "left", "right")
	if p = (listPop{count: count, counted: true}); fromBack {
		p.end = list.Back
	}
	return p, err
}

func lmpop(c *handler.Call) error {
	p, err := listMultiPop(c, 1)
	if err != nil {
		return err
	}
	return handler.PopFirst(c, keyspace.List, p)
}

func blmpop(c *handler.Call) error {
	p, err := listMultiPop(c, 2)
	if err != nil {
		return err
	}
	return popListOrBlock(c, p, 1)
}
