package listcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/list"
)

const errListIndex handler.Error = "ERR index out of range"

func listLimit(c *handler.Call) list.Limit { return list.Limit(c.Config().ListMaxListpackSize) }

// openList returns the list of a key that exists.
func openList(c *handler.Call, e *engine.Entry) *list.List {
	l := new(list.List) // on the caller's stack
	attachList(c, l, e, false)
	return l
}

// openOrCreateList gives the key an empty list if it has none.
func openOrCreateList(c *handler.Call, e *engine.Entry) *list.List {
	l := new(list.List)
	attachList(c, l, e, true)
	return l
}

func attachList(c *handler.Call, l *list.List, e *engine.Entry, create bool) {
	if create && !e.Exists() {
		empty := list.EmptyBody()
		e.Set(keyspace.List, empty[:], keyspace.NoExpiry)
	}
	l.Attach(e, listLimit(c))
}

// replyElements writes count elements, going inwards from an end, after passing over some.
func replyElements(c *handler.Call, l *list.List, from list.End, skip, count int) error {
	if err := c.Tx.Afford(count / 4); err != nil {
		return err
	}
	var buf packed.Buffer
	if skip == 0 && count == 1 {
		return replyElement(c, l.Peek(from, &buf))
	}
	r := l.Read(from, skip)
	for range count {
		if err := replyElement(c, r.Next(&buf)); err != nil {
			return err
		}
	}
	return nil
}

func replyElement(c *handler.Call, element []byte) error {
	err := c.Tx.AffordBytes(len(element))
	if err == nil {
		c.Reply.Bulk(element)
	}
	return err
}

func llen(c *handler.Call) error {
	e, err := c.Read(0, keyspace.List)
	if err != nil {
		return err
	}
	length := 0
	if e.Exists() {
		length = list.Type{}.Len(e.Bytes())
	}
	c.Reply.Count(length)
	return nil
}

func lrange(c *handler.Call) error {
	indexes, err := c.IndexRange(2)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() {
		c.Reply.Array(0)
		return nil
	}
	l := openList(c, e)
	first, count := indexes.Within(l.Len())
	c.Reply.Array(count)
	return replyElements(c, l, list.Front, first, count)
}

// listIndex resolves an index that may count from the back, and reports whether there is such an element.
func listIndex(l *list.List, index int64) (int, bool) {
	if index < 0 {
		index += int64(l.Len())
	}
	return int(index), index >= 0 && index < int64(l.Len())
}

func lindex(c *handler.Call) error {
	e, err := c.Read(0, keyspace.List)
	if err != nil {
		return err
	}
	if e.Exists() {
		index, err := c.Int(2)
		if err != nil {
			return err
		}
		l := openList(c, e)
		if i, ok := listIndex(l, index); ok {
			return replyElements(c, l, list.Front, i, 1)
		}
	}
	c.Reply.Null()
	return nil
}

func lset(c *handler.Call) error {
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if !e.Exists() {
		return handler.ErrNoSuchKey
	}
	index, err := c.Int(2)
	if err != nil {
		return err
	}
	l := openList(c, e)
	i, ok := listIndex(l, index)
	if !ok {
		i, ok = listIndex(l, int64(int32(index))) // Redis keeps only the low 32 bits
	}
	if !ok {
		l.Reserve(c.Args[3]) // OBJECT ENCODING changes in Redis even so
		return errListIndex
	}
	l.Set(i, c.Args[3])
	e.Changed("lset")
	c.Reply.OK()
	return nil
}

func ltrim(c *handler.Call) error {
	indexes, err := c.IndexRange(2)
	if err != nil {
		return err
	}
	e, err := c.Write(0, keyspace.List)
	if err != nil {
		return err
	}
	if e.Exists() {
		l := openList(c, e)
		first, count := indexes.Within(l.Len())
		if err := c.Tx.Afford(l.Len() - count); err != nil {
			return err
		}
		l.Trim(first, count)
		e.Changed("ltrim")
	}
	c.Reply.OK()
	return nil
}
