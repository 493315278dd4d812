package pubsub

import (
	"bytes"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	messageHead      = ">3\r\n$7\r\nmessage\r\n"
	shardMessageHead = ">3\r\n$8\r\nsmessage\r\n"
)

// Delivery is a message, encoded once, and those who are to get it.
type Delivery struct {
	// Receivers counts the subscriptions that match.
	Receivers int

	broker    *Broker
	frame     []byte // as the channel's own subscribers get it
	bodyAt    int    // where the channel and the payload start, which a pattern's subscribers get too
	payloadAt int
	kind      Kind
	version   int64 // the broker's, when the receivers were found
	direct    []*subscription
	patterns  []match
	promised  []*subscription // they get it even if they have ended
}

type match struct {
	head          []byte
	subscriptions []*subscription
}

// MatchWork returns the most that Prepare can cost beyond copying the message, in the unit of push.Work.
func (b *Broker) MatchWork(kind Kind, channel []byte) int {
	const workPerStep = 2
	if kind == Shard {
		return 0
	}
	steps := b.fixedSteps.Load() + min(b.stepsPerByte.Load(), math.MaxInt32)*int64(len(channel))
	return int(min(workPerStep*steps, math.MaxInt32/2))
}

// Prepare finds the receivers of a message to a Channel or a Shard channel. It returns nil if there are none.
func (b *Broker) Prepare(kind Kind, channel, payload []byte) *Delivery {
	if b.subscribers.Load() == 0 {
		return nil
	}
	d, _ := b.deliveries.Get().(*Delivery)
	if d == nil {
		d = &Delivery{broker: b}
	}
	b.mu.RLock()
	if t := b.byName[kind][string(channel)]; t != nil {
		d.direct, d.Receivers = t.subscriptions.Snapshot(), t.subscriptions.Len()
	}
	d.kind, d.version = kind, b.version.Load()
	patterns := b.topics[Pattern].Snapshot()
	b.mu.RUnlock()

	head := shardMessageHead
	if kind == Channel {
		head = messageHead
		d.match(patterns, channel)
	}
	if d.Receivers == 0 {
		d.release()
		return nil
	}
	w := resp.Writer{Buf: append(d.frame, head...)}
	w.Bulk(channel)
	d.payloadAt = len(w.Buf)
	w.Bulk(payload)
	d.frame, d.bodyAt = w.Buf, len(head)
	return d
}

func (d *Delivery) match(patterns []*topic, channel []byte) {
	for _, t := range patterns {
		if !t.Ended() && glob.Match(t.name, channel) {
			d.broker.mu.RLock()
			d.patterns = append(d.patterns, match{t.head, t.subscriptions.Snapshot()})
			d.Receivers += t.subscriptions.Len()
			d.broker.mu.RUnlock()
		}
	}
}

// Promise makes sure that a queue gets the message for the subscriptions that it has now, even if they end before
// Send. It is for the publisher's own, whose transaction may go on to end them.
func (d *Delivery) Promise(queue *push.Queue) {
	for _, m := range append(slices.Clip(d.patterns), match{subscriptions: d.direct}) {
		for _, s := range m.subscriptions {
			if s.queue == queue && !s.Ended() {
				d.promised = append(d.promised, s)
			}
		}
	}
}

// Work returns what Send will cost.
func (d *Delivery) Work() int {
	work := push.Work(len(d.frame), d.Receivers)
	for _, m := range d.patterns {
		work += push.Work(len(m.head), len(m.subscriptions))
	}
	return work
}

// Send pushes the message, to leave once the journal is durable up to after. The Delivery is then used up.
func (d *Delivery) Send(after int64) {
	d.sendTo(d.direct, d.frame, nil, after)
	for _, m := range d.patterns {
		d.sendTo(m.subscriptions, m.head, d.frame[d.bodyAt:], after)
	}
	d.release()
}

func (d *Delivery) sendTo(subscriptions []*subscription, head, rest []byte, after int64) {
	for _, s := range subscriptions {
		s.queue.PushIf(head, rest, after, func(bool) bool { return !s.Ended() || slices.Contains(d.promised, s) })
	}
}

func (d *Delivery) release() {
	if cap(d.frame) >= push.SharedBytes {
		d.frame = nil // queues may be keeping it
	}
	clear(d.patterns)
	*d = Delivery{broker: d.broker, frame: d.frame[:0], patterns: d.patterns[:0]}
	d.broker.deliveries.Put(d)
}

// Post is Send for a caller that holds locks: what the trip cannot afford is left to the courier.
func (d *Delivery) Post(trip *push.Trip) {
	if courier, after := &d.broker.Courier, trip.After; courier.Affords(trip, d.Work()) {
		d.Send(after)
	} else {
		courier.Defer(trip, func() { d.Send(after) })
	}
}

// Post publishes to a Channel for a caller that holds locks, and needs no count.
func (b *Broker) Post(trip *push.Trip, channel, payload []byte) {
	if b.Courier.Affords(trip, b.MatchWork(Channel, channel)) {
		if d := b.Prepare(Channel, channel, payload); d != nil {
			d.Post(trip)
		}
		return
	}
	ownChannel, ownPayload, after := bytes.Clone(channel), bytes.Clone(payload), trip.After
	b.Courier.Defer(trip, func() {
		if d := b.Prepare(Channel, ownChannel, ownPayload); d != nil {
			d.Send(after)
		}
	})
}
