package streamcmd

import (
	"iter"
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// member is a consumer that a command acts for.
type member struct {
	streamGroup
	consumer stream.Consumer
	call     *handler.Call
}

// join returns a consumer, which it creates if need be, and notes that it was seen.
func join(c *handler.Call, g streamGroup, name []byte) member {
	consumer, ok := g.Consumer(name)
	if !ok {
		consumer = g.AddConsumer(name, stream.Activity{ActiveAt: stream.Never})
		g.entry.ChangedAside("xgroup-createconsumer")
		g.effect(c.Tx.Effect("XGROUP").Word("CREATECONSUMER")).Arg(name)
	}
	consumer.SeenAt = c.Tx.Now()
	return member{g, consumer, c}
}

// effect adds the key and the group to an effect.
func (g *streamGroup) effect(f *engine.Frame) *engine.Frame {
	if f == nil {
		return nil
	}
	return f.Arg(g.entry.Name()).Arg(g.Name())
}

// stateProgress states the group's position, as the effect of XGROUP's CREATE or SETID.
func (g *streamGroup) stateProgress(c *handler.Call, subcommand string) *engine.Frame {
	return withID(g.effect(c.Tx.Effect("XGROUP").Word(subcommand)), g.LastID).Word("ENTRIESREAD").Int(g.EntriesRead)
}

// beginClaim starts the effect of giving the consumer some IDs, which the caller adds before endClaim.
func (m *member) beginClaim() *engine.Frame {
	return m.effect(m.call.Tx.Effect("XCLAIM")).Arg(m.NameOf(m.consumer)).Word("0")
}

func (m *member) endClaim(effect *engine.Frame, deliveredAt, deliveries int64) {
	effect.Word("TIME").Int(deliveredAt).Word("RETRYCOUNT").Int(deliveries).Word("FORCE").Word("JUSTID")
	m.entry.ChangedAside("")
}

// assign makes an existing entry pending for the consumer.
func (m *member) assign(id stream.ID, deliveredAt, deliveries int64) {
	m.Assign(id, m.consumer, deliveredAt, deliveries)
	m.endClaim(withID(m.beginClaim(), id), deliveredAt, deliveries)
}

func (m *member) markActive() { m.consumer.ActiveAt = m.call.Tx.Now() }

func oneMore(deliveries int64) int64 { return min(deliveries, math.MaxInt64-1) + 1 }

func idleMillis(c *handler.Call, since int64) int64 { return max(c.Tx.Now()-since, 0) }

// delivery is what XREADGROUP is to give from one stream: pending entries again, and then new ones.
type delivery struct {
	again, fresh int
	entries      stream.Reader // the new ones
}

// repeats yields the pending entries that may be delivered again: the consumer's history, or those to claim.
func (r *streamRead) repeats(c *handler.Call, g streamGroup, p readPosition) iter.Seq[stream.Pending] {
	name, minIdle := r.consumer, r.minIdle // or r would move to the heap for every read
	return func(yield func(stream.Pending) bool) {
		if from, history := p.after.Next(); !history {
			for pending := range g.ClaimOrder() {
				if idleMillis(c, pending.DeliveredAt) < minIdle || !yield(pending) {
					return
				}
			}
		} else if consumer, ok := g.Consumer(name); ok {
			g.OwnedBy(consumer, from)(yield)
		}
	}
}

// plan counts what there is to deliver, and announces the work.
func (r *streamRead) plan(c *handler.Call, g streamGroup, p readPosition) (d delivery, err error) {
	if !p.isNew() || p.claims {
		d.again, err = r.planRepeats(c, g, p)
	}
	if err != nil || !p.isNew() {
		return d, err
	}
	d.entries = g.stream.After(g.LastID)
	if d.fresh, err = affordEntries(c, d.entries, r.limit-int64(d.again)); err != nil {
		return d, err
	}
	return d, c.Tx.Afford(d.fresh)
}

func (r *streamRead) planRepeats(c *handler.Call, g streamGroup, p readPosition) (count int, err error) {
	if p.isNew() {
		if err := c.Tx.Afford(2 * g.ClaimOrderCost()); err != nil {
			return 0, err
		}
	}
	for pending := range r.repeats(c, g, p) {
		exists, err := affordPending(c, g, pending.ID)
		if err != nil {
			return 0, err
		}
		if !exists && p.isNew() {
			g.Retire(&pending)
		} else if count++; int64(count) == r.limit {
			break
		}
	}
	return count, nil
}

// affordPending announces the work of delivering a pending entry again, and reports whether it still exists.
func affordPending(c *handler.Call, g streamGroup, id stream.ID) (bool, error) {
	const treesTouched = 4
	entry, exists := g.stream.Get(id)
	err := c.Tx.Afford(treesTouched)
	if err == nil && exists {
		err = affordEntry(c, &entry)
	}
	return exists, err
}

func (r *streamRead) readGroup(c *handler.Call, g streamGroup, p readPosition) (bool, error) {
	d, err := r.plan(c, g, p)
	if err != nil {
		return false, err
	}
	m := join(c, g, r.consumer)
	if d.again+d.fresh == 0 && p.isNew() {
		return false, nil
	}
	replyStreamName(c, g.entry)
	c.Reply.Array(d.again + d.fresh)
	if d.again > 0 {
		r.deliverAgain(&m, p, d.again)
	}
	if d.fresh > 0 {
		r.deliverFresh(&m, p, &d)
	}
	return true, nil
}

func (r *streamRead) deliverAgain(m *member, p readPosition, count int) {
	c := m.call
	for pending := range r.repeats(c, m.streamGroup, p) {
		switch entry, exists := m.stream.Get(pending.ID); {
		case exists:
			if p.reply(c, &entry.Entry, idleMillis(c, pending.DeliveredAt), pending.Deliveries); p.isNew() {
				m.markActive()
			}
			m.assign(pending.ID, c.Tx.Now(), oneMore(pending.Deliveries))
		case p.isNew():
			continue
		default:
			c.Reply.Array(2)
			replyID(c.Reply, pending.ID)
			c.Reply.NullArray()
		}
		if count--; count == 0 {
			return
		}
	}
}

func (r *streamRead) deliverFresh(m *member, p readPosition, d *delivery) {
	c, now := m.call, m.call.Tx.Now()
	var effect *engine.Frame
	if !r.noAck {
		effect = m.beginClaim()
	}
	for range d.fresh {
		d.entries.Next()
		if m.Advance(d.entries.ID); !r.noAck {
			m.Assign(d.entries.ID, m.consumer, now, 1)
			withID(effect, d.entries.ID)
		}
		p.reply(c, &d.entries.Entry, 0, 0)
	}
	if m.endClaim(effect, now, 1); !r.noAck {
		m.markActive()
	}
	m.stateProgress(c, "SETID")
}

// reply writes an entry. CLAIM adds what has become of it so far.
func (p readPosition) reply(c *handler.Call, e *stream.Entry, idle, deliveries int64) {
	if !p.claims {
		replyEntry(c.Reply, e, 0)
		return
	}
	replyEntry(c.Reply, e, 2)
	c.Reply.Int(idle)
	c.Reply.Int(deliveries)
}
