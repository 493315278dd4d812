package streamcmd

import (
	"iter"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

func xack(c *handler.Call) error {
	e, err := c.Read(0, keyspace.Stream)
	if err != nil {
		return err
	}
	g, ok := findGroup(e, c.Args[2])
	if !ok {
		c.Reply.Count(0)
		return nil
	}
	ids, err := new(idList).parse(c.Args[3:])
	if err != nil {
		return err
	}
	before := g.PendingCount()
	for _, id := range ids {
		g.Acknowledge(id)
	}
	if c.Reply.Count(before - g.PendingCount()); g.PendingCount() < before {
		e.ChangedAside("")
	}
	return nil
}

// release is the options of XNACK.
type release struct {
	ids   [][]byte
	force bool
	// deliveries is the count to set or, if it is negative, the old count less refund.
	deliveries, refund int64
}

func (o *release) parse(c *handler.Call) error {
	switch mode := c.Args[3]; {
	case handler.Is(mode, "silent"):
		o.deliveries, o.refund = -1, 1
	case handler.Is(mode, "fail"):
		o.deliveries = -1
	case handler.Is(mode, "fatal"):
		o.deliveries = math.MaxInt64
	default:
		return handler.Error("ERR mode must be SILENT, FAIL, or FATAL")
	}
	for i := 4; i < len(c.Args); i++ {
		var err error
		switch word, rest := c.Args[i], c.Args[i+1:]; {
		case handler.Is(word, "force"):
			o.force = true
		case len(rest) > 0 && handler.Is(word, "retrycount"):
			i++
			if o.deliveries, err = c.Int(i); o.deliveries < 0 {
				err = handler.Error("ERR Invalid RETRYCOUNT value, must be >= 0")
			}
		case len(rest) > 0 && handler.Is(word, "ids"):
			n, _ := number.ParseInt(rest[0])
			if n < 1 || n > math.MaxInt32 {
				return handler.Error("ERR numids must be a positive integer")
			}
			if n >= int64(len(rest)) {
				return handler.Error("ERR number of IDs doesn't match numids")
			}
			o.ids, i = rest[1:1+n], i+1+int(n)
		default:
			err = handler.Errorf("ERR Unrecognized XNACK option '%s'", handler.UntilZero(word))
		}
		if err != nil {
			return err
		}
	}
	if o.ids == nil {
		return handler.Error("ERR syntax error, expected IDS keyword")
	}
	return nil
}

func xnack(c *handler.Call) error {
	g, err := namedGroup(c, c.Tx.Write(&c.Keys[0]))
	if err != nil {
		return err
	}
	var o release
	if err := o.parse(c); err != nil {
		return err
	}
	ids, err := new(idList).parse(o.ids)
	if err != nil {
		return err
	}
	count := 0
	for _, id := range ids {
		p, isPending := g.Pending(id)
		if !isPending && (!o.force || !g.stream.Has(id)) {
			continue
		}
		if count++; o.deliveries >= 0 {
			g.Release(id, o.deliveries)
		} else {
			g.Release(id, max(p.Deliveries-o.refund, 0))
		}
	}
	if c.Reply.Count(count); count > 0 {
		g.entry.ChangedAside("")
		g.entry.Wake()
	}
	return nil
}

func xpending(c *handler.Call) error {
	if len(c.Args) == 3 {
		return summarizePending(c)
	}
	if len(c.Args) < 6 || len(c.Args) > 9 {
		return handler.ErrSyntax
	}
	var filter claim
	args := c.Args[3:]
	if handler.Is(args[0], "idle") {
		var err error
		if filter.minIdle, err = c.Int(4); err != nil {
			return err
		}
		if args = args[2:]; len(args) < 3 {
			return handler.ErrSyntax
		}
	}
	limit, ok := number.ParseInt(args[2])
	if !ok {
		return handler.ErrNotInteger
	}
	first, last, err := parseIDRange(args[0], args[1])
	if err != nil {
		return err
	}
	g, err := namedGroup(c, c.Tx.Read(&c.Keys[0]))
	if err != nil {
		return err
	}
	candidates := g.PendingFrom(first)
	if len(args) > 3 {
		consumer, ok := g.Consumer(args[3])
		if candidates = g.OwnedBy(consumer, first); !ok {
			c.Reply.Array(0)
			return nil
		}
	}
	return listPending(c, g, candidates, last, &filter, limit)
}

func listPending(c *handler.Call, g streamGroup, candidates iter.Seq[stream.Pending], last stream.ID, filter *claim, limit int64) error {
	start, count := c.Reply.Mark(), 0
	for p := range candidates {
		if int64(count) >= limit || last.Less(p.ID) {
			break
		}
		owner, idle := ownerName(g.Group, &p), idleMillis(c, p.DeliveredAt)
		if err := affordNamed(c, owner); err != nil {
			return err
		}
		if !filter.isDue(c, &p) {
			continue
		}
		if count++; p.Released() {
			idle = -1
		}
		c.Reply.Array(4)
		replyID(c.Reply, p.ID)
		c.Reply.Bulk(owner)
		c.Reply.Int(idle)
		c.Reply.Int(p.Deliveries)
	}
	c.Reply.InsertAt(start, func() { c.Reply.Array(count) })
	return nil
}

func ownerName(g stream.Group, p *stream.Pending) []byte {
	if p.Released() {
		return nil
	}
	return g.NameOf(g.Owner(p))
}

// affordNamed announces the work of describing a group, a consumer or a pending entry.
func affordNamed(c *handler.Call, name []byte) error {
	const bytesPerDescription = 128
	return c.Tx.AffordBytes(bytesPerDescription + len(name))
}

// consumersOf returns a group's consumers in order, having announced the work of describing them.
func consumersOf(c *handler.Call, g stream.Group) ([]stream.Consumer, error) {
	if err := c.Tx.Afford(g.ConsumerCount()); err != nil {
		return nil, err
	}
	consumers := g.Consumers()
	for _, consumer := range consumers {
		if err := affordNamed(c, g.NameOf(consumer)); err != nil {
			return nil, err
		}
	}
	return consumers, nil
}

func summarizePending(c *handler.Call) error {
	g, err := namedGroup(c, c.Tx.Read(&c.Keys[0]))
	if err != nil {
		return err
	}
	c.Reply.Array(4)
	if c.Reply.Count(g.PendingCount()); g.PendingCount() == 0 {
		c.Reply.Null()
		c.Reply.Null()
		c.Reply.NullArray()
		return nil
	}
	first, last := g.PendingBounds()
	replyID(c.Reply, first)
	replyID(c.Reply, last)
	consumers, err := consumersOf(c, g.Group)
	consumers = slices.DeleteFunc(consumers, func(c stream.Consumer) bool { return c.PendingCount() == 0 })
	c.Reply.Array(len(consumers))
	for _, consumer := range consumers {
		c.Reply.Array(2)
		c.Reply.Bulk(g.NameOf(consumer))
		c.Reply.BulkInt(int64(consumer.PendingCount()))
	}
	return err
}
