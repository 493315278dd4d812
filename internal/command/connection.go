package command

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/version"
)

const (
	errProtocolNumber handler.Error = "ERR Protocol version is not an integer or out of range"
	errNoProtocol     handler.Error = "NOPROTO unsupported protocol version"
	errClientName     handler.Error = "ERR Client names cannot contain spaces, newlines or special characters."
)

func connectionCommands() []Command {
	return []Command{
		{Run: onServer(ping), Spec: spec.Spec{Name: "ping", Arity: -1, Flags: spec.Fast, Group: spec.Connection, Since: "1.0.0",
			Tips:    "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[message]",
			Summary: "Check that the server answers.", Complexity: "O(1)"}},
		{Run: onServer(echo), Spec: spec.Spec{Name: "echo", Arity: 2, Flags: spec.Loading | spec.Stale | spec.Fast, Group: spec.Connection, Since: "1.0.0",
			Syntax:  "message",
			Summary: "Get a message back.", Complexity: "O(1)"}},
		{Run: onServer(hello), Spec: spec.Spec{Name: "hello", Arity: -1, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.Fast | spec.NoAuth | spec.AllowBusy, Group: spec.Connection, Since: "6.0.0",
			Syntax:  "[arguments=(protover:int [AUTH auth=(username password)] [SETNAME clientname])]",
			Summary: "Choose the protocol version, and learn about the server.", Complexity: "O(1)"}},
		{Run: onServer(auth), Spec: spec.Spec{Name: "auth", Arity: -2, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.Fast | spec.NoAuth | spec.AllowBusy, Group: spec.Connection, Since: "1.0.0",
			Syntax:  "[username@6.0] password",
			Summary: "Log in.", Complexity: "O(1)"}},
		{Run: onServer(reset), Unqueued: true, Spec: spec.Spec{Name: "reset", Arity: 1, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.Fast | spec.NoAuth | spec.AllowBusy, Group: spec.Connection, Since: "6.2.0",
			Summary: "Return the connection to its first state.", Complexity: "O(1)"}},
		{Run: onServer(quit), Unqueued: true, Spec: spec.Spec{Name: "quit", Arity: -1, Flags: spec.NoScript | spec.Loading | spec.Stale | spec.Fast | spec.NoAuth | spec.AllowBusy, Group: spec.Connection, Since: "1.0.0",
			DeprecatedSince: "7.2.0", ReplacedBy: "closing the connection",
			Summary: "Close the connection.", Complexity: "O(1)"}},
	}
}

func ping(c *Call) error {
	switch {
	case len(c.Args) > 2:
		return handler.ErrArity(c.Name())
	case c.Client.special&subscribed != 0 && !c.Client.RESP3:
		c.Reply.Array(2)
		c.Reply.BulkString("pong")
		c.Reply.Bulk(bytes.Join(c.Args[1:], nil))
	case len(c.Args) == 2:
		c.Reply.Bulk(c.Args[1])
	default:
		c.Reply.Status("PONG")
	}
	return nil
}

func echo(c *Call) error {
	c.Reply.Bulk(c.Args[1])
	return nil
}

func hello(c *Call) error {
	protocol := protocolVersion(c.Client.RESP3)
	if len(c.Args) > 1 {
		var ok bool
		if protocol, ok = number.ParseInt(c.Args[1]); !ok {
			return errProtocolNumber
		}
		if protocol != 2 && protocol != 3 {
			return errNoProtocol
		}
	}
	if err := helloOptions(c); err != nil {
		return err
	}
	c.Client.RESP3, c.Reply.RESP3 = protocol == 3, protocol == 3
	c.flushPushes()
	c.Reply.Map(7)
	c.Reply.Field("server", "redis")
	c.Reply.Field("version", version.Redis)
	c.Reply.IntField("proto", protocol)
	c.Reply.IntField("id", c.Client.ID)
	c.Reply.Field("mode", c.Instance().mode())
	role := "master"
	if c.Instance().Following() {
		role = "replica"
	}
	c.Reply.Field("role", role)
	c.Reply.BulkString("modules")
	c.Reply.Array(0)
	return nil
}

// helloOptions applies AUTH and SETNAME: both or neither.
func helloOptions(c *Call) error {
	userAt, nameAt := 0, 0
	for i := 2; i < len(c.Args); {
		switch left := len(c.Args) - i - 1; {
		case handler.Is(c.Args[i], "auth") && left >= 2:
			userAt, i = i+1, i+3
		case handler.Is(c.Args[i], "setname") && left >= 1:
			if nameAt, i = i+1, i+2; !isLabel(c.Args[nameAt]) {
				return errClientName
			}
		default:
			return handler.Errorf("ERR Syntax error in HELLO option '%s'", handler.UntilZero(c.Args[i]))
		}
	}
	if userAt > 0 {
		if err := c.logIn(c.Args[userAt], c.Args[userAt+1]); err != nil {
			return err
		}
	}
	if c.Client.Anonymous() {
		return errHelloNeedsLogin
	}
	if nameAt > 0 {
		c.Client.relabel(func(l *labels) { l.name = string(c.Args[nameAt]) })
	}
	return nil
}

func protocolVersion(resp3 bool) int64 {
	if resp3 {
		return 3
	}
	return 2
}

func reset(c *Call) error {
	if err := c.leaveLoopToUnwatch(); err != nil {
		return err
	}
	if c.Client.subscriber.Total() > maxSubscriptionsOnLoop || c.Client.tracker.PrefixCount() > maxPrefixesOnLoop {
		if err := c.LeaveLoop(); err != nil {
			return err
		}
	}
	c.Client.endTransaction()
	c.Client.subscriber.Clear()
	c.Client.stopTracking()
	c.Client.instance.monitors.Leave(&c.Client.monitor)
	c.Client.setSpecial(subscribed|monitoring|repliesOff|skipsNextReply|untouching, false)
	c.Client.logOut()
	c.Client.DB, c.Client.RESP3, c.Reply.RESP3 = 0, false, false
	// The library's name and version stay: the same library still holds the connection.
	c.Client.relabel(func(l *labels) { l.name, l.noEvict, l.noTouch = "", false, false })
	c.Client.setReadOnly(false)
	c.flushPushes()
	c.Reply.Status("RESET")
	return nil
}

func quit(c *Call) error {
	c.Reply.OK()
	return ErrHangUp
}
