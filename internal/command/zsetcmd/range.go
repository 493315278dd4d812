package zsetcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// memberForm is how a reply gives each member of a sorted set.
type memberForm uint8

const (
	memberAlone memberForm = iota
	memberThenScore
	memberInArray // of the member and its score
)

// startMembers starts an array of n members, and returns the form that the protocol has for them.
func startMembers(c *handler.Call, n int, withScores bool) memberForm {
	if !withScores {
		c.Reply.Array(n)
		return memberAlone
	}
	if c.Reply.Pairs(n); c.Reply.RESP3 {
		return memberInArray
	}
	return memberThenScore
}

// writeSpan replies with the members of a span, and announces the work.
func writeSpan(c *handler.Call, z *zset.Set, span zset.Span, reverse bool, form memberForm) error {
	if err := c.Tx.Afford(span.Count); err != nil {
		return err
	}
	var it zset.Iterator
	it.Start(z, span, reverse)
	for member, ok := it.Next(); ok; member, ok = it.Next() {
		if err := c.Tx.AffordBytes(len(member)); err != nil {
			return err
		}
		if form == memberInArray {
			c.Reply.Array(2)
		}
		if c.Reply.Bulk(member); form != memberAlone {
			c.Reply.Double(it.Score())
		}
	}
	return nil
}

// affordSpan announces work on the members of a span, and on their bytes.
func affordSpan(c *handler.Call, z *zset.Set, span zset.Span) error {
	if err := c.Tx.Afford(span.Count); err != nil || span.Count > engine.ShortElements {
		return err
	}
	var it zset.Iterator
	it.Start(z, span, false)
	total := 0
	for member, ok := it.Next(); ok; member, ok = it.Next() {
		total += len(member)
	}
	return c.Tx.AffordBytes(total)
}

// zrange returns the handler of ZRANGE or of one of its older spellings.
func zrange(axis zsetAxis, reverse bool) func(*handler.Call) error {
	return func(c *handler.Call) error {
		r := zsetRange{axis: axis, reverse: reverse}
		var z zset.Set
		span, err := readSpan(c, &z, 0, &r, false)
		if err != nil {
			return err
		}
		return writeSpan(c, &z, span, r.reverse, startMembers(c, span.Count, r.withScores))
	}
}

// readSpan parses the range that follows Keys[i], and finds it there. The set is valid unless the span is empty.
func readSpan(c *handler.Call, z *zset.Set, i int, r *zsetRange, stores bool) (span zset.Span, err error) {
	if err := r.parse(c, i+2, stores); err != nil {
		return span, err
	}
	exists, err := readZset(c, z, i, 1)
	if exists && err == nil {
		span = r.in(z)
	}
	return span, err
}

func zcount(axis zsetAxis) func(*handler.Call) error {
	return func(c *handler.Call) error {
		span, err := readSpan(c, new(zset.Set), 0, &zsetRange{axis: axis}, false)
		c.Reply.Count(span.Count)
		return err
	}
}

func zrangestore(c *handler.Call) error {
	var r zsetRange
	var source zset.Set
	span, err := readSpan(c, &source, 1, &r, true)
	if err != nil {
		return err
	}
	if err := affordSpan(c, &source, span); err != nil {
		return err
	}
	limits := zsetLimits(c)
	if r.reverse {
		if err := c.AffordFilling(0, span.Count, limits.Members); err != nil {
			return err
		}
	}
	body := c.Tx.Env().Scratch()
	z := zset.Create(body)
	// When the result leaves the small form shows, because the members added until then lose the sign of a -0.
	if r.axis == byRank {
		z.Reserve(span.Count, limits)
	}
	var it zset.Iterator
	it.Start(&source, span, r.reverse)
	for member, ok := it.Next(); ok; member, ok = it.Next() {
		if r.reverse {
			z.Update(member, it.Score(), 0, limits)
		} else {
			z.Append(member, it.Score(), limits)
		}
	}
	c.StoreResult(0, keyspace.SortedSet, c.Name(), body.Bytes())
	return nil
}

func zremrange(axis zsetAxis) func(*handler.Call) error {
	return func(c *handler.Call) error {
		r := zsetRange{axis: axis}
		if err := r.parse(c, 2, false); err != nil {
			return err
		}
		e, err := c.Write(0, keyspace.SortedSet)
		if err != nil || !e.Exists() {
			c.Reply.Count(0)
			return err
		}
		if err := affordZsetLookups(c, e, 1); err != nil {
			return err
		}
		var z zset.Set
		z.Attach(e)
		span := r.in(&z)
		if span != z.Whole() {
			if err := affordSpan(c, &z, span); err != nil {
				return err
			}
		}
		removeSpan(e, &z, span, c.Name())
		c.Reply.Count(span.Count)
		return nil
	}
}

// removeSpan removes members from the set in e, and reports the change. If that is all of them, it takes constant time.
func removeSpan(e *engine.Entry, z *zset.Set, span zset.Span, event string) {
	switch span.Count {
	case 0:
	case z.Len():
		e.Changed(event)
		e.Delete()
		e.Changed("del")
	default:
		z.RemoveSpan(span)
		e.Changed(event)
	}
}
