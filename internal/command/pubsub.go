package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/pubsub"
)

func publishCommands() []Command {
	const flags = spec.PubSubCommand | spec.Loading | spec.Stale
	return []Command{
		{Run: onServer(channels.publish), Spec: spec.Spec{Name: "publish", Arity: 3, Flags: flags | spec.Fast | spec.MayReplicate, Group: spec.PubSub, Since: "2.0.0",
			Syntax:  "channel message",
			Summary: "Send a message to a channel, and count its receivers.", Complexity: "O(N) in the receivers and the patterns"}},
		{Run: onServer(shardChannels.publish), Spec: spec.Spec{Name: "spublish", Arity: 3, Flags: flags | spec.Fast | spec.MayReplicate, Group: spec.PubSub, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.NotKey)},
			Syntax:  "shardchannel message",
			Summary: "Send a message to a shard channel, and count its receivers.", Complexity: "O(N) in the receivers"}},
		{Spec: spec.Spec{Name: "pubsub", Arity: -2, Group: spec.PubSub, Since: "2.8.0",
			Summary: "Inspect the subscriptions."}, Subcommands: []Command{
			{Run: onServer(channels.list), Spec: spec.Spec{Name: "pubsub|channels", Arity: -2, Flags: flags, Group: spec.PubSub, Since: "2.8.0",
				Syntax:  "[pattern:pattern]",
				Summary: "List the channels that have subscribers.", Complexity: "O(N) in the channels"}},
			{Run: onServer(shardChannels.list), Spec: spec.Spec{Name: "pubsub|shardchannels", Arity: -2, Flags: flags, Group: spec.PubSub, Since: "7.0.0",
				Syntax:  "[pattern:pattern]",
				Summary: "List the shard channels that have subscribers.", Complexity: "O(N) in the shard channels"}},
			{Run: onServer(channels.countSubscribers), Spec: spec.Spec{Name: "pubsub|numsub", Arity: -2, Flags: flags, Group: spec.PubSub, Since: "2.8.0",
				Syntax:  "[channel...]",
				Summary: "Count the subscribers of channels, without those of patterns.", Complexity: "O(N) in the channels named"}},
			{Run: onServer(shardChannels.countSubscribers), Spec: spec.Spec{Name: "pubsub|shardnumsub", Arity: -2, Flags: flags, Group: spec.PubSub, Since: "7.0.0",
				Syntax:  "[shardchannel...]",
				Summary: "Count the subscribers of shard channels.", Complexity: "O(N) in the shard channels named"}},
			{Run: onServer(countPatterns), Spec: spec.Spec{Name: "pubsub|numpat", Arity: 2, Flags: flags, Group: spec.PubSub, Since: "2.8.0",
				Summary: "Count the different patterns that have subscribers.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "pubsub|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.PubSub, Since: "6.2.0",
				Summary: "List the subcommands of PUBSUB.", Complexity: "O(1)"}},
		}},
	}
}

// topics is a kind of subscription, as the receiver of the commands that exist for each kind.
type topics pubsub.Kind

const (
	channels      = topics(pubsub.Channel)
	patterns      = topics(pubsub.Pattern)
	shardChannels = topics(pubsub.Shard)
)

// afford is Tx.AffordBytes for a command that has a transaction only when it is nested.
func (c *Call) afford(work int) error {
	switch {
	case c.Nested():
		return c.Tx.AffordBytes(work)
	case work > engine.ShortBytes && !c.offLoop:
		return &engine.Retry{Mode: engine.Long}
	}
	c.Charge(work)
	return nil
}

func (t topics) publish(c *Call) error {
	if err := t.deliver(c); err != nil {
		return err
	}
	if c.relay(); c.Instance().forwarding.send != nil {
		c.forward(t == shardChannels)
	}
	return nil
}

func (t topics) deliver(c *Call) error {
	broker, burst, kind := &c.Instance().broker, &c.executor.burst, pubsub.Kind(t)
	if !c.Nested() && c.Client.special&subscribed == 0 {
		if receivers, work := burst.Add(kind, c.Args[1], c.Args[2], c.Client.Awaits, engine.ShortBytes); receivers > 0 {
			c.Charge(work)
			c.Reply.Count(receivers)
			return nil
		}
	}
	if err := c.afford(broker.MatchWork(kind, c.Args[1])); err != nil {
		return err
	}
	d := broker.Prepare(kind, c.Args[1], c.Args[2])
	if d == nil {
		c.Reply.Count(0)
		return nil
	}
	if c.Reply.Count(d.Receivers); c.Nested() {
		if c.Client.special&subscribed != 0 {
			d.Promise(&c.Client.Pushes)
		}
		c.Tx.Note(nil, d) // it must not reveal the transaction before that has ended
		return nil
	}
	if err := c.afford(d.Work()); err != nil {
		return err
	}
	if burst.Start(d, c.Args[1], c.Client.Awaits); c.Client.special&subscribed != 0 {
		burst.Flush() // its own message comes before its next reply
	}
	return nil
}

func (t topics) list(c *Call) error {
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	start, count, work := c.Reply.Mark(), 0, 0
	for name := range c.Instance().broker.Names(pubsub.Kind(t)) {
		// The last argument stands in for the pattern if there is none.
		if work += (len(name) + 1) * len(c.Args[len(c.Args)-1]); work > engine.ShortBytes {
			if err := c.LeaveLoop(); err != nil {
				return err
			}
		}
		if len(c.Args) == 2 || glob.Match(c.Args[2], name) {
			c.Reply.Bulk(name)
			count++
		}
	}
	c.Charge(work)
	c.Reply.InsertAt(start, func() { c.Reply.Array(count) })
	return nil
}

func (t topics) countSubscribers(c *Call) error {
	c.Reply.Array(2 * len(c.Args[2:]))
	for _, name := range c.Args[2:] {
		c.Reply.Bulk(name)
		c.Reply.Count(c.Instance().broker.SubscribersOf(pubsub.Kind(t), name))
	}
	return nil
}

func countPatterns(c *Call) error {
	c.Reply.Count(c.Instance().broker.Count(pubsub.Pattern))
	return nil
}
