package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/sortcmd"
	"github.com/sorreldb/sorrel/internal/pubsub"
)

// Permits returns nil if a user may run a request, and otherwise the error that a client would get. It logs nothing.
func (in *Instance) Permits(user string, args [][]byte) error {
	u, command := in.user(user), in.table.find(args)
	switch {
	case u == nil:
		return handler.Errorf("ERR User '%s' not found", user)
	case len(args) == 0:
		return handler.ErrSyntax
	case command == nil:
		return in.table.errUnknown(args)
	case !command.AcceptsCount(len(args)):
		return handler.ErrArity(command.Name)
	}
	if verdict := u.Check(command.id, args); verdict.Reason != acl.Allowed {
		return handler.Error("NOPERM " + denial{verdict, u, command, args}.vaguely())
	}
	if command.AnyKey && !mayReadAnyKey(u, command, args) { // only SORT
		return sortcmd.PatternRefusal(args)
	}
	return nil
}

// denial is a request that a user may not run.
type denial struct {
	acl.Verdict
	user    *acl.User
	command *row
	args    [][]byte
}

func (d denial) object() []byte {
	if d.Reason == acl.DeniedCommand {
		return []byte(d.command.Name)
	}
	return d.args[d.Arg]
}

func (d denial) exactly() string {
	verb := "access"
	if d.Reason == acl.DeniedCommand {
		verb = "run"
	}
	return fmt.Sprintf("User %s has no permissions to %s the '%s' %v", d.user.Name(), verb, d.object(), d.Reason)
}

func (d denial) vaguely() string {
	if d.Reason == acl.DeniedCommand {
		return d.exactly()
	}
	return fmt.Sprintf("No permissions to access a %v", d.Reason)
}

// mayRun reports whether the client's user may run a request that fits its command's arity. It logs nothing.
func (c *Client) mayRun(command *row, args [][]byte) bool {
	return c.user.Load().Check(command.id, args).Reason == acl.Allowed
}

// deny returns nil if the client may run a request, and otherwise logs why not.
func (c *Call) deny(command *row, args [][]byte, context string) *denial {
	u := c.Client.user.Load()
	verdict := u.Check(command.id, args)
	if verdict.Reason == acl.Allowed {
		return nil
	}
	d := &denial{verdict, u, command, args}
	c.showRefused()
	c.Client.logRefusal(d.Reason, context, d.object(), []byte(u.Name()))
	return d
}

func (c *Client) isRestricted() bool { return special(c.imposed.Load())&restricted != 0 }

// permit checks a request that a client has sent, or has been blocked in.
func (c *Call) permit() error {
	if d := c.deny(c.command, c.Args, c.logContext()); d != nil {
		return handler.Error("NOPERM " + d.vaguely())
	}
	return nil
}

// permitQueued checks a transaction's command again, since the rules may have changed.
func (c *Call) permitQueued(q *queued) error {
	if !c.Client.isRestricted() {
		return nil
	}
	d := c.deny(q.command, q.args, "multi")
	if d == nil {
		return nil
	}
	c.executor.meter.countRejection(q.command)
	return handler.Errorf("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. "+
		"This command is no longer allowed for the following reason: no permission to %s", [...]string{
		acl.DeniedCommand: "execute the command or subcommand",
		acl.DeniedKey:     "touch the specified keys",
		acl.DeniedChannel: "access one of the channels used as arguments",
	}[d.Reason])
}

// permitScripted checks a command that a script calls.
func (c *Call) permitScripted(command *row, args [][]byte) error {
	if !c.Client.isRestricted() {
		return nil
	}
	d := c.deny(command, args, "lua")
	if d == nil {
		return nil
	}
	return handler.Error("ERR ACL failure in script: " + d.vaguely())
}

// MayReadAnyKey implements handler.Server. A replay has no user.
func (c *Call) MayReadAnyKey() bool {
	u := c.Client.user.Load()
	return u == nil || mayReadAnyKey(u, c.command, c.Args)
}

func mayReadAnyKey(u *acl.User, command *row, args [][]byte) bool {
	return u.Unrestricted() || u.MayReadAnyKey(command.id, args)
}

// mayListen reports whether the client may stay subscribed to some names.
func (c *Client) mayListen(kind pubsub.Kind, names []string) bool {
	u := c.user.Load()
	return !slices.ContainsFunc(names, func(name string) bool { return !u.MayListen([]byte(name), kind == pubsub.Pattern) })
}

// isOwn is false for a blocked call, which is served by another client's goroutine.
func (c *Call) isOwn() bool { return c.executor != nil }

// showRefused brings up to date what the log will say of the client.
func (c *Call) showRefused() {
	if c.isOwn() {
		c.Client.lastCommand = c.command
		c.Client.ShowSession()
	}
}

func (c *Call) logContext() string {
	if c.isOwn() && c.Client.transaction != nil {
		return "multi"
	}
	return "toplevel"
}

func (c *Client) logRefusal(reason acl.Reason, context string, object, user []byte) {
	cut := func(text []byte) string { return string(text[:min(len(text), acl.MaxLoggedBytes)]) }
	in, seen := c.instance, c.seen()
	for _, label := range []*string{&seen.name, &seen.libName, &seen.libVersion} {
		*label = (*label)[:min(len(*label), acl.MaxLoggedBytes)]
	}
	var line strings.Builder
	c.describe(&line, &seen, in.Uptime())
	in.access.log.Add(acl.Refusal{Reason: reason, Context: context, Object: cut(object), User: cut(user)},
		strings.TrimSuffix(line.String(), "\n"), in.engine.Now(), in.config.Current().ACLLogMaxLen)
}
