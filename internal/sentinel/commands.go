package sentinel

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/version"
)

// The texts are Redis's, since clients look for some of them.
var (
	errNoAuth        = errors.New("NOAUTH Authentication required.")                               //nolint:staticcheck // a reply
	errWrongPassword = errors.New("WRONGPASS invalid username-password pair or user is disabled.") //nolint:staticcheck // a reply
	errNoPassword    = errors.New("ERR AUTH <password> called without any password configured for the default user. " +
		"Are you sure your configuration is correct?")
	errProtocol = errors.New("NOPROTO unsupported protocol version")
	errSyntax   = errors.New("ERR syntax error")
)

type command struct {
	run func(c *client, args []string) error
	// least is how many arguments it needs after its name.
	least int
	// forStrangers lets it run before logging in.
	forStrangers bool
}

func commandNamed(name string) (command, bool) {
	switch name {
	case "auth":
		return command{(*client).auth, 1, true}, true
	case "hello":
		return command{(*client).hello, 0, true}, true
	case "quit":
		return command{(*client).quit, 0, true}, true
	case "ping":
		return command{run: (*client).ping}, true
	case "client":
		return command{run: (*client).label, least: 2}, true
	case "info":
		return command{run: (*client).info}, true
	case "role":
		return command{run: (*client).role}, true
	case "sentinel":
		return command{run: (*client).sentinel, least: 1}, true
	case "subscribe", "psubscribe":
		return command{run: func(c *client, args []string) error { return c.subscribe(name, args) }, least: 1}, true
	case "unsubscribe", "punsubscribe":
		return command{run: func(c *client, args []string) error { return c.unsubscribe(name, args) }}, true
	}
	return command{}, false
}

func (c *client) run(request [][]byte) {
	var args []string
	for _, arg := range request[1:] {
		args = append(args, string(arg))
	}
	name := strings.ToLower(string(request[0]))
	var err error
	switch command, known := commandNamed(name); {
	case !known:
		err = fmt.Errorf("ERR unknown command '%.128s', with args beginning with: ", request[0])
	case len(args) < command.least:
		err = errArity(name)
	case !c.loggedIn && !command.forStrangers:
		err = errNoAuth
	default:
		err = command.run(c, args)
	}
	if err != nil {
		c.reply.Error(err.Error())
	}
}

func errArity(name string) error {
	return fmt.Errorf("ERR wrong number of arguments for '%s' command", name)
}

func (c *client) logIn(user, password string) error {
	given := sha256.Sum256([]byte(password))
	if subtle.ConstantTimeCompare(given[:], c.server.password[:]) == 0 && c.server.options.Password != "" || user != "default" {
		return errWrongPassword
	}
	c.loggedIn = true
	return c.conn.SetReadDeadline(time.Time{})
}

func (c *client) auth(args []string) error {
	switch {
	case len(args) > 2:
		return errSyntax
	case len(args) == 1 && c.server.options.Password == "":
		return errNoPassword
	case len(args) == 1:
		args = []string{"default", args[0]}
	}
	err := c.logIn(args[0], args[1])
	if err == nil {
		c.reply.OK()
	}
	return err
}

func (c *client) hello(args []string) error {
	resp3 := c.reply.RESP3
	if len(args) > 0 {
		if resp3 = args[0] == "3"; !resp3 && args[0] != "2" {
			return errProtocol
		}
		args = args[1:]
	}
	for len(args) > 0 {
		switch option := strings.ToLower(args[0]); {
		case option == "auth" && len(args) >= 3:
			if err := c.logIn(args[1], args[2]); err != nil {
				return err
			}
			args = args[3:]
		case option == "setname" && len(args) >= 2:
			args = args[2:]
		default:
			return errSyntax
		}
	}
	if !c.loggedIn {
		return errNoAuth
	}
	c.reply.RESP3 = resp3
	c.texts(func(int) { c.reply.Map(6) }, "server", "redis", "version", version.Redis, "mode", "sentinel", "proto")
	c.reply.Count(map[bool]int{false: 2, true: 3}[resp3])
	c.reply.BulkString("id")
	c.reply.Count(0)
	c.reply.BulkString("modules")
	c.reply.Array(0)
	return nil
}

func (c *client) quit([]string) error {
	c.reply.OK()
	c.quitting = true
	return nil
}

func (c *client) ping(args []string) error {
	switch {
	case len(args) > 1:
		return errArity("ping")
	case c.subscribed.Load() && !c.reply.RESP3:
		c.texts(c.reply.Array, "pong", strings.Join(args, ""))
	case len(args) == 1:
		c.reply.BulkString(args[0])
	default:
		c.reply.Status("PONG")
	}
	return nil
}

// label takes what a client says about itself. Nothing here would show it, so it is not kept.
func (c *client) label(args []string) error {
	if what := strings.ToLower(args[0]); what != "setname" && what != "setinfo" {
		return fmt.Errorf("ERR unknown subcommand '%.128s'", args[0])
	}
	c.reply.OK()
	return nil
}

func (c *client) role([]string) error {
	c.reply.Array(2)
	c.reply.BulkString("sentinel")
	c.texts(c.reply.Array, c.server.options.Name)
	return nil
}

func (c *client) subscriptions(command string) *[]string {
	if command[0] == 'p' {
		return &c.patterns
	}
	return &c.channels
}

func (c *client) subscribe(command string, names []string) error {
	list := c.subscriptions(command)
	if len(*list)+len(names) > maxSubscriptions {
		return fmt.Errorf("ERR at most %d subscriptions are allowed", maxSubscriptions)
	}
	for _, name := range names {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
		c.confirm(command, &name)
	}
	return nil
}

func (c *client) unsubscribe(command string, names []string) error {
	list := c.subscriptions(command)
	if len(names) == 0 {
		names = slices.Clone(*list)
	}
	if len(names) == 0 {
		c.confirm(command, nil)
	}
	for _, name := range names {
		*list = slices.DeleteFunc(*list, func(other string) bool { return other == name })
		c.confirm(command, &name)
	}
	return nil
}

func (c *client) confirm(command string, name *string) {
	count := len(c.channels) + len(c.patterns)
	c.subscribed.Store(count > 0)
	c.reply.Push(3)
	if c.reply.BulkString(command); name == nil {
		c.reply.Null()
	} else {
		c.reply.BulkString(*name)
	}
	c.reply.Count(count)
}
