package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/pubsub"
)

const errNestedShardSubscription handler.Error = "ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client"

// maxSubscriptionsOnLoop is how many subscriptions a loop may make or end in one command.
const maxSubscriptionsOnLoop = 256

func subscribeCommands() []Command {
	const flags = spec.PubSubCommand | spec.NoScript | spec.Loading | spec.Stale
	shardKeys := []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.NotKey)}
	return []Command{
		{Run: onServer(channels.subscribe), Spec: spec.Spec{Name: "subscribe", Arity: -2, Flags: flags | spec.DenyOOM, Group: spec.PubSub, Since: "2.0.0",
			Syntax:  "channel...",
			Summary: "Receive the messages of channels.", Complexity: "O(N) in the channels named"}},
		{Run: onServer(patterns.subscribe), Spec: spec.Spec{Name: "psubscribe", Arity: -2, Flags: flags | spec.DenyOOM, Group: spec.PubSub, Since: "2.0.0",
			Syntax:  "pattern:pattern...",
			Summary: "Receive the messages of all channels that match patterns.", Complexity: "O(N) in the patterns named"}},
		{Run: onServer(shardChannels.subscribe), Spec: spec.Spec{Name: "ssubscribe", Arity: -2, Flags: flags | spec.DenyOOM, Group: spec.PubSub, Since: "7.0.0",
			Keys:    shardKeys,
			Syntax:  "shardchannel...",
			Summary: "Receive the messages of shard channels.", Complexity: "O(N) in the shard channels named"}},
		{Run: onServer(channels.unsubscribe), Spec: spec.Spec{Name: "unsubscribe", Arity: -1, Flags: flags, Group: spec.PubSub, Since: "2.0.0",
			Syntax:  "[channel...]",
			Summary: "Leave some channels, or all.", Complexity: "O(N) in the channels left"}},
		{Run: onServer(patterns.unsubscribe), Spec: spec.Spec{Name: "punsubscribe", Arity: -1, Flags: flags, Group: spec.PubSub, Since: "2.0.0",
			Syntax:  "[pattern:pattern...]",
			Summary: "Leave some patterns, or all.", Complexity: "O(N) in the patterns left"}},
		{Run: onServer(shardChannels.unsubscribe), Spec: spec.Spec{Name: "sunsubscribe", Arity: -1, Flags: flags, Group: spec.PubSub, Since: "7.0.0",
			Keys:    shardKeys,
			Syntax:  "[shardchannel...]",
			Summary: "Leave some shard channels, or all.", Complexity: "O(N) in the shard channels left"}},
	}
}

// changesSubscriptions reports whether a command is one of this file's. They answer with pushes.
func (c *row) changesSubscriptions() bool {
	return c.Group == spec.PubSub && c.Flags&spec.NoScript != 0
}

// maySubscriberRun is false for a command whose reply a RESP2 client could not tell from a message.
func (c *Call) maySubscriberRun() bool {
	name := c.Name()
	return c.Client.RESP3 || c.command.changesSubscriptions() || name == "ping" || name == "quit" || name == "reset"
}

func (c *Call) leaveLoopForSubscriptions(count int) error {
	if count > maxSubscriptionsOnLoop {
		return c.LeaveLoop()
	}
	c.Charge(count * callWork)
	return nil
}

func (t topics) subscribe(c *Call) error {
	if t == shardChannels && c.Nested() {
		return errNestedShardSubscription
	}
	if err := c.leaveLoopForSubscriptions(len(c.Args) - 1); err != nil {
		return err
	}
	names := argStrings(c.Args[1:])
	for _, name := range names {
		c.Client.subscriber.Subscribe(pubsub.Kind(t), name)
		t.confirm(c, &name)
	}
	if t == shardChannels && c.Routed() { // the slot may have gone since the command was routed
		c.Client.leaveUnservedChannels(names)
	}
	// A change of rights since the command was screened may have missed these subscriptions.
	if c.Client.isRestricted() && !c.Client.mayListen(pubsub.Kind(t), names) {
		c.Instance().expel(c.Client)
	}
	return nil
}

func (t topics) unsubscribe(c *Call) error {
	subscriber, kind := &c.Client.subscriber, pubsub.Kind(t)
	count := len(c.Args) - 1
	if count == 0 {
		count = subscriber.Count(kind)
	}
	if err := c.leaveLoopForSubscriptions(count); err != nil {
		return err
	}
	names := argStrings(c.Args[1:])
	if len(names) == 0 {
		if names = subscriber.Names(kind); len(names) == 0 {
			t.confirm(c, nil)
		}
	}
	for _, name := range names {
		subscriber.Unsubscribe(kind, name)
		c.flushPushes()
		t.confirm(c, &name)
	}
	return nil
}

// confirm answers for one name, or for none, and keeps the client's state in step.
func (t topics) confirm(c *Call, name *string) {
	subscriber := &c.Client.subscriber
	c.Client.setSpecial(subscribed, subscriber.Total() > 0)
	c.Reply.Push(3)
	if c.Reply.BulkString(c.Name()); name != nil {
		c.Reply.BulkString(*name)
	} else {
		c.Reply.Null()
	}
	if shards := subscriber.Count(pubsub.Shard); t == shardChannels {
		c.Reply.Count(shards)
	} else {
		c.Reply.Count(subscriber.Total() - shards)
	}
}
