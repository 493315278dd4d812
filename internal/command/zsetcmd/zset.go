package zsetcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

func zsetLimits(c *handler.Call) zset.Limits {
	settings := c.Config()
	return zset.Limits{Members: settings.ZsetMaxListpackEntries, MemberBytes: settings.ZsetMaxListpackValue}
}

// affordZsetLookups announces n lookups in a key, if it exists. Each may read the whole body, which for a
// large form is about what one element costs.
func affordZsetLookups(c *handler.Call, e *engine.Entry, n int) error {
	if !e.Exists() {
		return nil
	}
	return c.Tx.AffordBytes(n * len(e.Bytes()))
}

// readZset looks up Keys[i] for n lookups. The set is valid only if the key exists.
func readZset(c *handler.Call, z *zset.Set, i, lookups int) (exists bool, err error) {
	e, err := c.Read(i, keyspace.SortedSet)
	if err != nil || !e.Exists() {
		return false, err
	}
	z.Attach(e)
	return true, affordZsetLookups(c, e, lookups)
}

func zrem(c *handler.Call) error {
	e, err := c.Write(0, keyspace.SortedSet)
	if err != nil {
		return err
	}
	if err := affordZsetLookups(c, e, len(c.Args)-2); err != nil {
		return err
	}
	removed := 0
	if e.Exists() {
		var z zset.Set
		z.Attach(e)
		for _, member := range c.Args[2:] {
			if z.Remove(member) {
				removed++
			}
		}
	}
	if removed > 0 {
		e.Changed("zrem")
	}
	c.Reply.Count(removed)
	return nil
}

func zcard(c *handler.Call) error {
	var z zset.Set
	exists, err := readZset(c, &z, 0, 0)
	if exists {
		c.Reply.Count(z.Len())
	} else {
		c.Reply.Count(0)
	}
	return err
}

func zmscore(c *handler.Call) error {
	c.Reply.Array(len(c.Args) - 2)
	return zscore(c)
}

func zscore(c *handler.Call) error {
	var z zset.Set
	exists, err := readZset(c, &z, 0, len(c.Args)-2)
	if err != nil {
		return err
	}
	for _, member := range c.Args[2:] {
		if !exists {
			c.Reply.Null()
		} else if score, ok := z.Score(member); ok {
			c.Reply.Double(score)
		} else {
			c.Reply.Null()
		}
	}
	return nil
}

func zrank(c *handler.Call) error    { return replyRank(c, false) }
func zrevrank(c *handler.Call) error { return replyRank(c, true) }

func replyRank(c *handler.Call, reverse bool) error {
	withScore := len(c.Args) > 3
	switch {
	case len(c.Args) > 4:
		return handler.ErrArity(c.Name())
	case withScore && !handler.Is(c.Args[3], "withscore"):
		return handler.ErrSyntax
	}
	var z zset.Set
	found, err := readZset(c, &z, 0, 1)
	if err != nil {
		return err
	}
	var rank int
	var score float64
	if found {
		if rank, score, found = z.Rank(c.Args[2]); reverse {
			rank = z.Len() - 1 - rank
		}
	}
	switch {
	case found && withScore:
		c.Reply.Array(2)
		c.Reply.Count(rank)
		c.Reply.Double(score)
	case found:
		c.Reply.Count(rank)
	case withScore:
		c.Reply.NullArray()
	default:
		c.Reply.Null()
	}
	return nil
}
