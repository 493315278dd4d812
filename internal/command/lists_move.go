package command

import (
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/list"
)

// listMove takes an element from an end of the call's first key to an end of its second.
type listMove struct{ from, to list.End }

func (c *Call) listMove() (m listMove, err error) {
	if m.from, err = c.listEnd(3, "left", "right"); err == nil {
		m.to, err = c.listEnd(4, "left", "right")
	}
	return m, err
}

func rpoplpush(c *Call) error  { return listMove{list.Back, list.Front}.orNull(c) }
func brpoplpush(c *Call) error { return listMove{list.Back, list.Front}.orBlock(c) }

func lmove(c *Call) error {
	m, err := c.listMove()
	if err != nil {
		return err
	}
	return m.orNull(c)
}

func blmove(c *Call) error {
	m, err := c.listMove()
	if err != nil {
		return err
	}
	return m.orBlock(c)
}

func (m listMove) orNull(c *Call) error {
	source, err := c.Write(0, keyspace.List)
	switch {
	case err != nil:
		return err
	case !source.Exists():
		c.Reply.Null()
		return nil
	}
	return m.move(c, source)
}

func (m listMove) orBlock(c *Call) error {
	timeout, err := c.timeout(len(c.Args) - 1)
	if err != nil {
		return err
	}
	source, err := c.Write(0, keyspace.List)
	switch {
	case err != nil:
		return err
	case !source.Exists():
		return m.block(c, timeout)
	}
	return m.move(c, source)
}

func (m listMove) block(c *Call, timeout time.Duration) error {
	return c.block(wait{kind: keyspace.List, sources: 1, timeout: timeout, take: func(c *Call, _ int) error {
		return m.move(c, c.Tx.Write(&c.Keys[0]))
	}})
}

func (m listMove) move(c *Call, source *engine.Entry) error {
	destination := source
	if string(c.Keys[1].Name) != string(source.Name()) {
		var err error
		if destination, err = c.Write(1, keyspace.List); err != nil {
			return err
		}
	}
	var buf packed.Buffer
	l := c.openList(source)
	element := l.Peek(m.from, &buf)
	if err := c.Tx.AffordBytes(2 * len(element)); err != nil {
		return err
	}
	c.Reply.Bulk(element)
	if destination == source {
		l.Rotate(m.from, m.to)
	} else {
		to := c.openOrCreateList(destination)
		to.Push(m.to, element)
		l.Pop(m.from, 1)
	}
	c.Tx.Effect("lmove").Arg(source.Name()).Arg(destination.Name()).Word(endName(m.from)).Word(endName(m.to))
	destination.Changed(pushName(m.to))
	source.Changed(popName(m.from))
	return nil
}
