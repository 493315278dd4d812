package stream

import "iter"

// Never is the ActiveAt of a consumer that has not been given an entry.
const Never = -1

// Activity is a consumer's times, in Unix milliseconds. A caller may set it.
type Activity struct {
	// SeenAt is when it last asked for entries, and ActiveAt when it last got some.
	SeenAt, ActiveAt int64
}

const consumerTrees = 1

type consumer struct {
	owned tree
	Activity
}

// Consumer is a handle on a member of a group, through which its Activity can be read and set.
type Consumer struct {
	*consumer
	link link
}

func consumerOf(n named[consumer]) Consumer { return Consumer{n.state, n.link} }

// Consumer returns the consumer with a name, if there is one.
func (g Group) Consumer(name []byte) (Consumer, bool) {
	n := findName[consumer](g.stream, &g.consumers, name)
	return consumerOf(n), n.state != nil
}

// AddConsumer adds a consumer whose name is not in use.
func (g Group) AddConsumer(name []byte, a Activity) Consumer {
	c := consumerOf(addName[consumer](g.stream, &g.consumers, consumerTrees, name))
	c.Activity = a
	return c
}

// RemoveConsumer removes a consumer with its pending entries.
func (g Group) RemoveConsumer(c Consumer) {
	for slot := range g.stream.slots(&c.owned, ID{}) {
		g.Acknowledge(g.stream.key(slot))
	}
	g.stream.removeName(&g.consumers, c.link, consumerTrees)
}

// ConsumerCount returns the number of consumers.
func (g Group) ConsumerCount() int { return g.consumers.count }

// Consumers returns the consumers in order of name.
func (g Group) Consumers() []Consumer {
	all := make([]Consumer, 0, g.consumers.count)
	for _, n := range sortedNames[consumer](g.stream, &g.consumers) {
		all = append(all, consumerOf(n))
	}
	return all
}

// NameOf returns a consumer's name.
func (g Group) NameOf(c Consumer) []byte { return named[consumer]{c.consumer, c.link}.name(g.stream) }

// PendingCount returns the number of pending entries that the consumer owns.
func (c Consumer) PendingCount() int { return c.owned.count }

// OwnedBy is PendingFrom for the entries of one consumer.
func (g Group) OwnedBy(c Consumer, from ID) iter.Seq[Pending] {
	return func(yield func(Pending) bool) {
		for slot := range g.stream.slots(&c.owned, from) {
			if p, _ := g.Pending(g.stream.key(slot)); !yield(p) {
				return
			}
		}
	}
}
