package command

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// defaultInfoCount is how many entries of each list XINFO STREAM FULL shows.
const defaultInfoCount = 10

// properties writes the names and values of a map.
type properties struct{ *resp.Writer }

func (p properties) name(name string) *resp.Writer {
	p.BulkString(name)
	return p.Writer
}

func (p properties) intOrNull(name string, n int64, known bool) {
	if p.name(name); known {
		p.Int(n)
	} else {
		p.Null()
	}
}

func (p properties) progress(g stream.Group) {
	replyID(p.name("last-delivered-id"), g.LastID)
	p.intOrNull("entries-read", g.EntriesRead, g.EntriesRead != stream.UnknownCount)
	lag, known := g.Lag()
	p.intOrNull("lag", lag, known)
}

func xinfoStream(c *Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	switch options := c.Args[3:]; {
	case len(options) == 0:
		return c.describeStreamEnds(s)
	case len(options) == 1 && is(options[0], "full"):
		return c.describeWholeStream(s, defaultInfoCount)
	case len(options) == 3 && is(options[0], "full") && is(options[1], "count"):
		count, err := c.Int(5)
		if err != nil {
			return err
		}
		if count < 0 {
			count = defaultInfoCount
		}
		return c.describeWholeStream(s, orUnlimited(count))
	}
	return c.errSubcommandUse()
}

// describeStream starts a map that has some more properties.
func (c *Call) describeStream(s stream.Stream, more int) (properties, error) {
	producers, records, err := c.countRecords(s)
	p := properties{c.Reply}
	p.Map(13 + more)
	p.name("length").Count(s.Len())
	p.name("radix-tree-keys").Count(s.Blocks())
	p.name("radix-tree-nodes").Count(s.Blocks() + 1)
	replyID(p.name("last-generated-id"), s.LastID)
	replyID(p.name("max-deleted-entry-id"), s.MaxDeletedID)
	p.name("entries-added").Int(s.EntriesAdded)
	replyID(p.name("recorded-first-entry-id"), s.FirstID())
	p.name("idmp-duration").Int(int64(s.Idempotency.DurationSeconds))
	p.name("idmp-maxsize").Int(int64(s.Idempotency.MaxSize))
	p.name("pids-tracked").Count(producers)
	p.name("iids-tracked").Count(records)
	p.name("iids-added").Int(s.Idempotency.Added)
	p.name("iids-duplicates").Int(s.Idempotency.Duplicates)
	return p, err
}

func (c *Call) describeStreamEnds(s stream.Stream) error {
	p, err := c.describeStream(s, 3)
	if err != nil {
		return err
	}
	p.name("groups").Count(s.GroupCount())
	if err := c.replyNextEntry(p.name("first-entry"), s.Range(stream.ID{}, stream.MaxID())); err != nil {
		return err
	}
	return c.replyNextEntry(p.name("last-entry"), s.ReverseRange(stream.ID{}, stream.MaxID()))
}

func (c *Call) replyNextEntry(w *resp.Writer, r stream.Reader) error {
	if !r.Next() {
		w.Null()
		return nil
	}
	if err := c.affordEntry(&r); err != nil {
		return err
	}
	replyEntry(w, &r.Entry, 0)
	return nil
}

func (c *Call) describeWholeStream(s stream.Stream, limit int64) error {
	p, err := c.describeStream(s, 2)
	if err != nil {
		return err
	}
	p.name("entries")
	if err := c.replyEntries(s.Range(stream.ID{}, stream.MaxID()), limit); err != nil {
		return err
	}
	p.name("groups")
	return c.describeGroups(s, 8, func(g stream.Group) error { return c.describeWholeGroup(g, limit) })
}

// describeGroups writes a map for each group, whose first property is the name.
func (c *Call) describeGroups(s stream.Stream, size int, describe func(stream.Group) error) error {
	if err := c.Tx.Afford(s.GroupCount()); err != nil {
		return err
	}
	c.Reply.Array(s.GroupCount())
	for _, g := range s.Groups() {
		if err := c.affordNamed(g.Name()); err != nil {
			return err
		}
		c.Reply.Map(size)
		properties{c.Reply}.name("name").Bulk(g.Name())
		if err := describe(g); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) describeWholeGroup(g stream.Group, limit int64) error {
	consumers, err := c.consumersOf(g)
	if err != nil {
		return err
	}
	p := properties{c.Reply}
	p.progress(g)
	p.name("pel-count").Count(g.PendingCount())
	p.name("nacked-count").Count(g.ReleasedCount())
	if err := c.describePending(g, g.PendingFrom(stream.ID{}), min(int64(g.PendingCount()), limit), true); err != nil {
		return err
	}
	p.name("consumers").Array(len(consumers))
	for _, consumer := range consumers {
		p.Map(5)
		p.name("name").Bulk(g.NameOf(consumer))
		p.name("seen-time").Int(consumer.SeenAt)
		p.name("active-time").Int(consumer.ActiveAt)
		p.name("pel-count").Count(consumer.PendingCount())
		if err := c.describePending(g, g.OwnedBy(consumer, stream.ID{}), min(int64(consumer.PendingCount()), limit), false); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) describePending(g stream.Group, list iter.Seq[stream.Pending], count int64, withOwners bool) error {
	properties{c.Reply}.name("pending").Array(int(count))
	for p := range list {
		if count--; count < 0 {
			break
		}
		owner := ownerName(g, &p)
		if err := c.affordNamed(owner); err != nil {
			return err
		}
		if withOwners {
			c.Reply.Array(4)
			replyID(c.Reply, p.ID)
			c.Reply.Bulk(owner)
		} else {
			c.Reply.Array(3)
			replyID(c.Reply, p.ID)
		}
		c.Reply.Int(p.DeliveredAt)
		c.Reply.Int(p.Deliveries)
	}
	return nil
}

func xinfoGroups(c *Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	return c.describeGroups(s, 6, func(g stream.Group) error {
		p := properties{c.Reply}
		p.name("consumers").Count(g.ConsumerCount())
		p.name("pending").Count(g.PendingCount())
		p.progress(g)
		return nil
	})
}

func xinfoConsumers(c *Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	g, ok := s.Group(c.Args[3])
	if !ok {
		return errNoSuchGroup(c.Args[2], c.Args[3])
	}
	consumers, err := c.consumersOf(g)
	p := properties{c.Reply}
	p.Array(len(consumers))
	for _, consumer := range consumers {
		inactive := int64(-1)
		if consumer.ActiveAt != stream.Never {
			inactive = c.idleMillis(consumer.ActiveAt)
		}
		p.Map(4)
		p.name("name").Bulk(g.NameOf(consumer))
		p.name("pending").Count(consumer.PendingCount())
		p.name("idle").Int(c.idleMillis(consumer.SeenAt))
		p.name("inactive").Int(inactive)
	}
	return err
}
