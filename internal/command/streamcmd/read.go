package streamcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// open checks that a key can be read, and returns the group if there is to be one.
func (r *streamRead) open(e *engine.Entry) (g streamGroup, err error) {
	if err = e.Expect(keyspace.Stream); err != nil || !r.grouped {
		return g, err
	}
	g, ok := findGroup(e, r.group)
	if !ok {
		err = errNoGroup(e.Name(), r.group, " in XREADGROUP with GROUP option")
	}
	return g, err
}

// xread is also XREADGROUP.
func xread(c *handler.Call) error {
	var r streamRead
	args, err := r.parse(c)
	if err != nil {
		return err
	}
	positions := make([]readPosition, 0, 4)
	for i := range c.Keys {
		e := c.Tx.Read(&c.Keys[i])
		g, err := r.open(e)
		if err != nil {
			return err
		}
		p, err := r.position(e, args[i])
		if err == nil && r.grouped && i > 0 {
			_, err = r.plan(c, g, p) // reading the first key is a change, after which it is too late
		}
		if err != nil {
			return err
		}
		positions = append(positions, p)
	}
	served, err := r.replyStreams(c, positions, func(int) bool { return true })
	switch {
	case err != nil || served:
		return err
	case r.blocks:
		return blockOnStreams(c, r, positions)
	}
	c.Reply.NullArray()
	return nil
}

// replyStreams reads the chosen keys, and replies if any has something to give.
func (r *streamRead) replyStreams(c *handler.Call, positions []readPosition, chosen func(i int) bool) (bool, error) {
	start, count := c.Reply.Mark(), 0
	if len(positions) == 1 {
		replyStreamCount(c, 1)
	}
	for i, p := range positions {
		if !chosen(i) {
			continue
		}
		e, served := c.Tx.Read(&c.Keys[i]), false
		g, err := r.open(e)
		if err == nil && r.grouped {
			served, err = r.readGroup(c, g, p)
		} else if err == nil && e.Exists() {
			served, err = r.readPlain(c, e, p)
		}
		if err != nil {
			return false, err
		}
		if served {
			count++
		}
	}
	if count == 0 {
		c.Reply.Rewind(start)
	} else if len(positions) > 1 {
		c.Reply.InsertAt(start, func() { replyStreamCount(c, count) })
	}
	return count > 0, nil
}

// replyStreamCount starts a map, which RESP2 has here as an array of pairs.
func replyStreamCount(c *handler.Call, n int) {
	if c.Reply.RESP3 {
		c.Reply.Map(n)
	} else {
		c.Reply.Array(n)
	}
}

func replyStreamName(c *handler.Call, e *engine.Entry) {
	if !c.Reply.RESP3 {
		c.Reply.Array(2)
	}
	c.Reply.Bulk(e.Name())
}

// reader returns the entries that XREAD gives from a position.
func (p readPosition) reader(s stream.Stream) stream.Reader {
	if !p.latest {
		return s.After(p.after)
	}
	last := s.ReverseRange(stream.ID{}, stream.MaxID())
	last.Next()
	return s.Range(last.ID, stream.MaxID())
}

func (r *streamRead) readPlain(c *handler.Call, e *engine.Entry, p readPosition) (bool, error) {
	entries := p.reader(openStream(e))
	if ahead := entries; !ahead.Next() {
		return false, nil
	}
	replyStreamName(c, e)
	return true, replyEntries(c, entries, r.limit)
}
