package listcmd

import (
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/list"
)

// parseMove takes an element from an end of the call's first key to an end of its second.
type listMove struct{ from, to list.End }

func parseMove(c *handler.Call) (m listMove, err error) {
	if m.from, err = listEnd(c, 3, "left", "right"); err == nil {
		m.to, err = listEnd(c, 4, "left", "right")
	}
	return m, err
}

func rpoplpush(c *handler.Call) error  { return listMove{list.Back, list.Front}.orNull(c) }
func brpoplpush(c *handler.Call) error { return listMove{list.Back, list.Front}.orBlock(c) }

func lmove(c *handler.Call) error {
	m, err := parseMove(c)
	if err != nil {
		return err
	}
	return m.orNull(c)
}

func blmove(c *handler.Call) error {
	m, err := parseMove(c)
	if err != nil {
		return err
	}
	return m.orBlock(c)
}

func (m listMove) orNull(c *handler.Call) error {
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

func (m listMove) orBlock(c *handler.Call) error {
	timeout, err := c.Timeout(len(c.Args) - 1)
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

func (m listMove) block(c *handler.Call, timeout time.Duration) error {
	return c.Server.Block(handler.Wait{Kind: keyspace.List, Sources: 1, Timeout: timeout, Take: func(c *handler.Call, _ int) error {
		return m.move(c, c.Tx.Write(&c.Keys[0]))
	}})
}

func (m listMove) move(c *handler.Call, source *engine.Entry) error {
	destination := source
	if string(c.Keys[1].Name) != string(source.Name()) {
		var err error
		if destination, err = c.Write(1, keyspace.List); err != nil {
			return err
		}
	}
	var buf packed.Buffer
	l := openList(c, source)
	element := l.Peek(m.from, &buf)
	if err := c.Tx.AffordBytes(2 * len(element)); err != nil {
		return err
	}
	c.Reply.Bulk(element)
	if destination == source {
		l.Rotate(m.from, m.to)
	} else {
		to := openOrCreateList(c, destination)
		to.Push(m.to, element)
		l.Pop(m.from, 1)
	}
	c.Tx.Effect("lmove").Arg(source.Name()).Arg(destination.Name()).Word(endName(m.from)).Word(endName(m.to))
	destination.Changed(pushName(m.to))
	source.Changed(popName(m.from))
	return nil
}
