package command

import (
	"bytes"
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
)

func clientReply(c *Call) error {
	switch client := c.Client; {
	case handler.Is(c.Args[2], "on"):
		client.setSpecial(repliesOff|skipsReply, false)
		c.Reply.OK()
		return nil
	case handler.Is(c.Args[2], "off"):
		client.setSpecial(repliesOff, true)
	case handler.Is(c.Args[2], "skip"):
		client.setSpecial(skipsNextReply, client.special&repliesOff == 0)
	default:
		return handler.ErrSyntax
	}
	if c.Nested() {
		c.Reply.OK() // or EXEC's array would be short
	}
	return nil
}

// settleReply follows a request of a client in a state that concerns its replies, or lasts for one request.
func (c *Call) settleReply(outcome error) {
	client, start := c.Client, c.executor.replyStart
	if engine.IsRetry(outcome) {
		return
	}
	command, reply := client.lastCommand, c.Reply.Buf[min(int(start), len(c.Reply.Buf)):]
	succeeded := command != nil && len(reply) > 0 && reply[0] != '-'
	switch blocked, _ := errors.AsType[*Blocked](outcome); {
	case client.special&(repliesOff|skipsReply) == 0:
		if succeeded && client.special&tracks != 0 && (command.Name == "flushall" || command.Name == "flushdb") && client.special&queueing == 0 {
			// This is the one push that Redis sends before the reply to its cause.
			reply = bytes.Clone(reply)
			c.Reply.Rewind(start)
			c.flushPushes()
			c.Reply.Buf = append(c.Reply.Buf, reply...)
		}
	case blocked != nil:
		blocked.muted = true
	case len(reply) > 0 && (!succeeded || !command.changesSubscriptions() || client.special&queueing != 0):
		c.Reply.Rewind(start)
	}
	client.setSpecial(skipsReply, client.special&skipsNextReply != 0)
	client.setSpecial(skipsNextReply, false)
	if client.special&queueing == 0 && (command == nil || command.parent == nil || command.parent.Name != "client") {
		client.setSpecial(cachingChosen, false)
	}
}

// flushPushes puts what has been pushed so far before the reply, for a command after which it would be out of place:
// one that ends a subscription, or changes the protocol. Inside a transaction's reply there is no room for that.
func (c *Call) flushPushes() {
	if c.Nested() {
		c.Client.Pushes.SetRESP3(c.Client.RESP3)
		return
	}
	atStart := c.executor.replyStart == c.Reply.Mark()
	if c.Client.flushPushes(&c.Reply.Buf); atStart {
		c.executor.replyStart = c.Reply.Mark()
	}
}

func (c *Client) flushPushes(output *[]byte) {
	if c.inProcess {
		c.Pushes.SetRESP3(c.RESP3)
		return
	}
	after := c.Pushes.Flush(c.RESP3, func(pushed []byte, _ bool) { *output = append(*output, pushed...) })
	c.Awaits = max(c.Awaits, after)
}

// awaitCouriers waits until what the client's commands have left to couriers has been pushed, and adds its own share
// of that to output.
func (c *Client) awaitCouriers(output *[]byte) {
	c.sender.Wait()
	c.setSpecial(behind, false)
	c.flushPushes(output)
}
