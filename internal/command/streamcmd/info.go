package streamcmd

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/command/handler"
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

func xinfoStream(c *handler.Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	switch options := c.Args[3:]; {
	case len(options) == 0:
		return describeStreamEnds(c, s)
	case len(options) == 1 && handler.Is(options[0], "full"):
		return describeWholeStream(c, s, defaultInfoCount)
	case len(options) == 3 && handler.Is(options[0], "full") && handler.Is(options[1], "count"):
		count, err := c.Int(5)
		if err != nil {
			return err
		}
		if count < 0 {
			count = defaultInfoCount
		}
		return describeWholeStream(c, s, orUnlimited(count))
	}
	return c.ErrSubcommandUse()
}

// describeStream starts a map that has some more properties.
func describeStream(c *handler.Call, s stream.Stream, more int) (properties, error) {
	producers, records, err := countRecords(c, s)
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

func describeStreamEnds(c *handler.Call, s stream.Stream) error {
	p, err := describeStream(c, s, 3)
	if err != nil {
		return err
	}
	p.name("groups").Count(s.GroupCount())
	if err := replyNextEntry(c, p.name("first-entry"), s.Range(stream.ID{}, stream.MaxID())); err != nil {
		return err
	}
	return replyNextEntry(c, p.name("last-entry"), s.ReverseRange(stream.ID{}, stream.MaxID()))
}

func replyNextEntry(c *handler.Call, w *resp.Writer, r stream.Reader) error {
	if !r.Next() {
		w.Null()
		return nil
	}
	if err := affordEntry(c, &r); err != nil {
		return err
	}
	replyEntry(w, &r.Entry, 0)
	return nil
}

func describeWholeStream(c *handler.Call, s stream.Stream, limit int64) error {
	p, err := describeStream(c, s, 2)
	if err != nil {
		return err
	}
	p.name("entries")
	if err := replyEntries(c, s.Range(stream.ID{}, stream.MaxID()), limit); err != nil {
		return err
	}
	p.name("groups")
	return describeGroups(c, s, 8, func(g stream.Group) error { return describeWholeGroup(c, g, limit) })
}

// describeGroups writes a map for each group, whose first property is the name.
func describeGroups(c *handler.Call, s stream.Stream, size int, describe func(stream.Group) error) error {
	if err := c.Tx.Afford(s.GroupCount()); err != nil {
		return err
	}
	c.Reply.Array(s.GroupCount())
	for _, g := range s.Groups() {
		if err := affordNamed(c, g.Name()); err != nil {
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

func describeWholeGroup(c *handler.Call, g stream.Group, limit int64) error {
	consumers, err := consumersOf(c, g)
	if err != nil {
		return err
	}
	p := properties{c.Reply}
	p.progress(g)
	p.name("pel-count").Count(g.PendingCount())
	p.name("nacked-count").Count(g.ReleasedCount())
	if err := describePending(c, g, g.PendingFrom(stream.ID{}), min(int64(g.PendingCount()), limit), true); err != nil {
		return err
	}
	p.name("consumers").Array(len(consumers))
	for _, consumer := range consumers {
		p.Map(5)
		p.name("name").Bulk(g.NameOf(consumer))
		p.name("seen-time").Int(consumer.SeenAt)
		p.name("active-time").Int(consumer.ActiveAt)
		p.name("pel-count").Count(consumer.PendingCount())
		if err := describePending(c, g, g.OwnedBy(consumer, stream.ID{}), min(int64(consumer.PendingCount()), limit), false); err != nil {
			return err
		}
	}
	return nil
}

func describePending(c *handler.Call, g stream.Group, list iter.Seq[stream.Pending], count int64, withOwners bool) error {
	properties{c.Reply}.name("pending").Array(int(count))
	for p := range list {
		if count--; count < 0 {
			break
		}
		owner := ownerName(g, &p)
		if err := affordNamed(c, owner); err != nil {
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

func xinfoGroups(c *handler.Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	return describeGroups(c, s, 6, func(g stream.Group) error {
		p := properties{c.Reply}
		p.name("consumers").Count(g.ConsumerCount())
		p.name("pending").Count(g.PendingCount())
		p.progress(g)
		return nil
	})
}

func xinfoConsumers(c *handler.Call) error {
	s, err := existingStream(c.Read(0, keyspace.Stream))
	if err != nil {
		return err
	}
	g, ok := s.Group(c.Args[3])
	if !ok {
		return errNoSuchGroup(c.Args[2], c.Args[3])
	}
	consumers, err := consumersOf(c, g)
	p := properties{c.Reply}
	p.Array(len(consumers))
	for _, consumer := range consumers {
		inactive := int64(-1)
		if consumer.ActiveAt != stream.Never {
			inactive = idleMillis(c, consumer.ActiveAt)
		}
		p.Map(4)
		p.name("name").Bulk(g.NameOf(consumer))
		p.name("pending").Count(consumer.PendingCount())
		p.name("idle").Int(idleMillis(c, consumer.SeenAt))
		p.name("inactive").Int(inactive)
	}
	return err
}
