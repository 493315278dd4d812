package command

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

const (
	errNoACLFile handler.Error = "ERR This Redis instance is not configured to use an ACL file. You may want to specify users " +
		"via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in " +
		"order to store users in the Redis configuration."
	errSavingACL      handler.Error = "ERR There was an error trying to save the ACLs. Please check the server logs for more information"
	errRemovesDefault handler.Error = "ERR The 'default' user cannot be removed"
	errPasswordBits   handler.Error = "ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to 4096"
)

func aclSetUser(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	in, name, rules := c.Instance(), string(c.Args[2]), argStrings(c.Args[3:])
	in.access.changing.Lock()
	defer in.access.changing.Unlock()
	var err error
	u := in.user(name)
	if u == nil {
		u, err = in.userMaker().New(name, rules...)
	} else {
		u, err = in.userMaker().Change(u, rules...)
	}
	if bad, ok := errors.AsType[*acl.RuleError](err); ok {
		return handler.Error("ERR " + bad.Reply())
	} else if err != nil {
		return handler.Errorf("ERR %v", err)
	}
	c.Reply.OK()
	return in.setUser(c.Client, u)
}

func aclDelUser(c *Call) error {
	in, names := c.Instance(), argStrings(c.Args[2:])
	if slices.Contains(names, acl.DefaultName) {
		return errRemovesDefault
	}
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	in.access.changing.Lock()
	defer in.access.changing.Unlock()
	return in.changeUsers(c.Client, func(users acl.Users) {
		before := len(users)
		for _, name := range names {
			delete(users, name)
		}
		c.Reply.Count(before - len(users))
	})
}

func aclGetUser(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	u := c.Instance().user(string(c.Args[2]))
	if c.Client.awaitUsers(); u == nil {
		c.Reply.Null()
		return nil
	}
	permissions := u.Permissions()
	replyPermissions := func(p acl.Permissions) {
		c.Reply.Field("commands", p.Commands)
		c.Reply.Field("keys", p.Keys)
		c.Reply.Field("channels", p.Channels)
	}
	c.Reply.Map(6)
	c.Reply.BulkString("flags")
	c.replyTexts(c.Reply.Set, u.Flags())
	c.Reply.BulkString("passwords")
	c.replyTexts(c.Reply.Array, u.PasswordHashes())
	replyPermissions(permissions[0])
	c.Reply.BulkString("selectors")
	c.Reply.Array(len(permissions) - 1)
	for _, p := range permissions[1:] {
		c.Reply.Map(3)
		replyPermissions(p)
	}
	return nil
}

func (c *Call) replyTexts(start func(n int), texts []string) {
	start(len(texts))
	for _, text := range texts {
		c.Reply.BulkString(text)
	}
}

func aclList(c *Call) error  { return c.replyUsers((*acl.User).String) }
func aclUsers(c *Call) error { return c.replyUsers((*acl.User).Name) }

func (c *Call) replyUsers(describe func(*acl.User) string) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	users := c.Instance().allUsers().Sorted()
	c.Client.awaitUsers()
	c.Reply.Array(len(users))
	for _, u := range users {
		c.Reply.BulkString(describe(u))
	}
	return nil
}

func aclWhoAmI(c *Call) error {
	c.Reply.BulkString(c.Client.user.Load().Name())
	return nil
}

func aclCat(c *Call) error {
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	names := spec.AllCategories.Names()
	if len(c.Args) == 3 {
		category, ok := spec.ParseCategory(string(c.Args[2]))
		if !ok {
			return handler.Errorf("ERR Unknown category '%s'", handler.Excerpt(c.Args[2], 128))
		}
		names = nil
		for _, command := range c.Instance().table.all {
			if command.CategorySet()&category != 0 {
				names = append(names, command.Name)
			}
		}
	}
	c.replyTexts(c.Reply.Array, names)
	return nil
}

func aclDryRun(c *Call) error {
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	args := c.Args[3:]
	u, command := c.Instance().user(string(c.Args[2])), c.Instance().table.find(args)
	switch {
	case u == nil:
		return handler.Errorf("ERR User '%s' not found", handler.UntilZero(c.Args[2]))
	case command == nil:
		return handler.Errorf("ERR Command '%s' not found", handler.UntilZero(args[0]))
	case !command.AcceptsCount(len(args)):
		return handler.ErrArity(command.Name)
	}
	if verdict := u.Check(command.id, args); verdict.Reason != acl.Allowed {
		c.Reply.BulkString(denial{verdict, u, command, args}.exactly())
	} else {
		c.Reply.OK()
	}
	return nil
}

func aclGenPass(c *Call) (err error) {
	const defaultBits, maxBits = 256, 4096
	bits := int64(defaultBits)
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	if len(c.Args) == 3 {
		if bits, err = c.Int(2); err != nil {
			return err
		}
	}
	if bits <= 0 || bits > maxBits {
		return errPasswordBits
	}
	random := make([]byte, (bits+7)/8)
	rand.Read(random)
	c.Reply.BulkString(hex.EncodeToString(random)[:(bits+3)/4])
	return nil
}

func aclLog(c *Call) (err error) {
	const defaultCount = 10
	count, log := int64(defaultCount), &c.Instance().access.log
	switch {
	case len(c.Args) > 3:
		return c.ErrSubcommandUse()
	case len(c.Args) == 2:
	case handler.Is(c.Args[2], "reset"):
		log.Clear()
		c.Reply.OK()
		return nil
	default:
		if count, err = c.Int(2); err != nil {
			return err
		}
	}
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	entries, now := log.Latest(int(min(max(count, 0), math.MaxInt32))), c.Instance().engine.Now()
	c.Reply.Array(len(entries))
	for _, e := range entries {
		c.Reply.Map(10)
		c.Reply.IntField("count", e.Count)
		c.Reply.Field("reason", e.Reason.String())
		c.Reply.Field("context", e.Context)
		c.Reply.Field("object", e.Object)
		c.Reply.Field("username", e.User)
		c.Reply.BulkString("age-seconds")
		c.Reply.Double(float64(now.Sub(e.Updated).Milliseconds()) / 1000)
		c.Reply.Field("client-info", e.Client)
		c.Reply.IntField("entry-id", e.ID)
		c.Reply.IntField("timestamp-created", e.Created.UnixMilli())
		c.Reply.IntField("timestamp-last-updated", e.Updated.UnixMilli())
	}
	return nil
}

// withACLFile runs ACL LOAD or SAVE.
func withACLFile(use func(*Call, *Instance) error) func(*Call) error {
	return func(c *Call) error {
		if c.Config().ACLFile == "" {
			return errNoACLFile
		}
		if err := c.LeaveLoop(); err != nil {
			return err
		}
		in := c.Instance()
		in.access.changing.Lock()
		defer in.access.changing.Unlock()
		return use(c, in)
	}
}

func aclLoad(c *Call, in *Instance) error {
	loaded, err := in.usersOfFile()
	if err != nil {
		return handler.Errorf("ERR %s. WARNING: ACL errors detected, no change to the previously active ACL rules was performed",
			strings.ReplaceAll(err.Error(), "\n", ". "))
	}
	c.Reply.OK()
	return in.changeUsers(c.Client, replacingWith(loaded))
}

func aclSave(c *Call, in *Instance) error {
	if err := in.config.WriteACLFile(in.allUsers().File()); err != nil {
		in.logger.Warn("Could not save the ACL file", "error", err)
		return errSavingACL
	}
	c.Reply.OK()
	return nil
}
