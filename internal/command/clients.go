package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

const errUnblockReason handler.Error = "ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR"

func clientCommands() []Command {
	return []Command{
		{Spec: spec.Spec{Name: "client", Arity: -2, Group: spec.Connection, Since: "2.4.0",
			Summary: "Inspect and manage connections."}, Subcommands: []Command{
			{Run: onServer(clientID), Spec: spec.Spec{Name: "client|id", Arity: 2, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "5.0.0",
				Summary: "Get the connection's number.", Complexity: "O(1)"}},
			{Run: onServer(clientInfo), Spec: spec.Spec{Name: "client|info", Arity: 2, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.2.0",
				Tips:    "nondeterministic_output",
				Summary: "Describe this connection.", Complexity: "O(1)"}},
			{Run: onServer(clientList), Spec: spec.Spec{Name: "client|list", Arity: -2, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "2.4.0",
				Tips:    "nondeterministic_output",
				Syntax:  "[TYPE client-type=(NORMAL | MASTER | REPLICA | PUBSUB)@5.0] [ID client-id:int...@6.2]",
				Summary: "Describe the connections.", Complexity: "O(N log N) in the clients"}},
			{Run: onServer(clientKill), Spec: spec.Spec{Name: "client|kill", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "2.4.0",
				Syntax:  "filter=(old-format<ip:port>!2.8.12 | new-format=([ID client-id:int@2.8.12] | [TYPE client-type=(NORMAL | MASTER@3.2 | SLAVE | REPLICA@5.0 | PUBSUB)@2.8.12] | [USER username] | [ADDR addr<ip:port>] | [LADDR laddr<ip:port>@6.2] | [SKIPME skipme=(YES | NO)] | [MAXAGE maxage:int@7.4])...)",
				Summary: "Close the connections that match every filter.", Complexity: "O(N log N) in the clients"}},
			{Run: onServer(clientGetName), Spec: spec.Spec{Name: "client|getname", Arity: 2, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "2.6.9",
				Summary: "Get the connection's name.", Complexity: "O(1)"}},
			{Run: onServer(clientSetName), Spec: spec.Spec{Name: "client|setname", Arity: 3, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "2.6.9",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Syntax:  "connection-name",
				Summary: "Name the connection.", Complexity: "O(1)"}},
			{Run: onServer(clientSetInfo), Spec: spec.Spec{Name: "client|setinfo", Arity: 4, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "7.2.0",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Syntax:  "attr=(LIB-NAME libname | LIB-VER libver)",
				Summary: "State the name or version of the client library.", Complexity: "O(1)"}},
			{Run: onServer(clientNoEvict), Spec: spec.Spec{Name: "client|no-evict", Arity: 3, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "7.0.0",
				Syntax:  "enabled=(ON | OFF)",
				Summary: "Exempt the connection from being closed to save memory.", Complexity: "O(1)"}},
			{Run: onServer(clientNoTouch), Spec: spec.Spec{Name: "client|no-touch", Arity: 3, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "7.2.0",
				Syntax:  "enabled=(ON | OFF)",
				Summary: "Keep the connection's commands, except TOUCH, from counting as uses of their keys.", Complexity: "O(1)"}},
			{Run: onServer(clientPause), WholeKeyspace: true, Spec: spec.Spec{Name: "client|pause", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "3.0.0",
				Syntax:  "timeout:int [mode=(WRITE | ALL)@6.2]",
				Summary: "Hold back all commands, or those that write, for some milliseconds.", Complexity: "O(1)"}},
			{Run: onServer(clientUnpause), Spec: spec.Spec{Name: "client|unpause", Arity: 2, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.2.0",
				Summary: "End a pause of writes early.", Complexity: "O(N) in the clients that wait"}},
			{Run: onServer(clientUnblock), Spec: spec.Spec{Name: "client|unblock", Arity: -3, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "5.0.0",
				Syntax:  "client-id:int [unblock-type=(TIMEOUT | ERROR)]",
				Summary: "End another client's wait in a blocking command.", Complexity: "O(1)"}},
			{Run: onServer(clientReply), Spec: spec.Spec{Name: "client|reply", Arity: 3, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "3.2.0",
				Syntax:  "action=(ON | OFF | SKIP)",
				Summary: "Turn replies on or off, or skip the next.", Complexity: "O(1)"}},
			{Run: onServer(clientTracking), Spec: spec.Spec{Name: "client|tracking", Arity: -3, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.0.0",
				Syntax:  "status=(ON | OFF) [REDIRECT client-id:int] [(PREFIX prefix)...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
				Summary: "Ask to be told when keys that the client may have cached change.", Complexity: "O(N^2) in the prefixes"}},
			{Run: onServer(clientCaching), Spec: spec.Spec{Name: "client|caching", Arity: 3, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.0.0",
				Syntax:  "mode=(YES | NO)",
				Summary: "Say whether the next command's keys are to be tracked.", Complexity: "O(1)"}},
			{Run: onServer(clientGetRedir), Spec: spec.Spec{Name: "client|getredir", Arity: 2, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.0.0",
				Summary: "Get the client that receives this one's invalidations.", Complexity: "O(1)"}},
			{Run: onServer(clientTrackingInfo), Spec: spec.Spec{Name: "client|trackinginfo", Arity: 2, Flags: spec.NoScript | spec.Loading | spec.Stale, Group: spec.Connection, Since: "6.2.0",
				Summary: "Describe the connection's key tracking.", Complexity: "O(N log N) in the prefixes"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "client|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Connection, Since: "5.0.0",
				Summary: "List the subcommands of CLIENT.", Complexity: "O(1)"}},
		}},
	}
}

func clientID(c *Call) error {
	c.Reply.Int(c.Client.ID)
	return nil
}

func clientGetName(c *Call) error {
	if name := c.Client.seen().name; name != "" {
		c.Reply.BulkString(name)
	} else {
		c.Reply.Null()
	}
	return nil
}

func clientSetName(c *Call) error {
	if !isLabel(c.Args[2]) {
		return errClientName
	}
	c.Client.relabel(func(l *labels) { l.name = string(c.Args[2]) })
	c.Reply.OK()
	return nil
}

func clientSetInfo(c *Call) error {
	attribute, text := c.Args[2], c.Args[3]
	switch {
	case !handler.Is(attribute, "lib-name") && !handler.Is(attribute, "lib-ver"):
		return handler.Errorf("ERR Unrecognized option '%s'", handler.UntilZero(attribute))
	case !isLabel(text):
		return handler.Errorf("ERR %s cannot contain spaces, newlines or special characters.", attribute)
	case handler.Is(attribute, "lib-name"):
		c.Client.relabel(func(l *labels) { l.libName = string(text) })
	default:
		c.Client.relabel(func(l *labels) { l.libVersion = string(text) })
	}
	c.Reply.OK()
	return nil
}

func clientNoEvict(c *Call) error {
	on := handler.Is(c.Args[2], "on")
	if !on && !handler.Is(c.Args[2], "off") {
		return handler.ErrSyntax
	}
	c.Client.relabel(func(l *labels) { l.noEvict = on })
	c.Reply.OK()
	return nil
}

func clientUnblock(c *Call) error {
	var reason error
	switch {
	case len(c.Args) > 4:
		return c.ErrSubcommandUse()
	case len(c.Args) == 3 || handler.Is(c.Args[3], "timeout"):
	case handler.Is(c.Args[3], "error"):
		reason = errUnblocked
	default:
		return errUnblockReason
	}
	id, err := c.Int(2)
	if err != nil {
		return err
	}
	var blocked *Blocked
	if target := c.Instance().clients.find(id); target != nil {
		blocked = target.blocked.Load()
	}
	c.Reply.Flag(blocked != nil && blocked.interrupt(reason))
	return nil
}

func clientNoTouch(c *Call) error {
	on := handler.Is(c.Args[2], "on")
	if !on && !handler.Is(c.Args[2], "off") {
		return handler.ErrSyntax
	}
	c.Client.setSpecial(untouching, on)
	c.Client.relabel(func(l *labels) { l.noTouch = on })
	c.Reply.OK()
	return nil
}
