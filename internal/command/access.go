package command

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/pubsub"
)

// accessControl is a server's users. Each client points at its user's present state, and a change is pushed to all
// clients, so a command needs neither a lock nor a lookup.
type accessControl struct {
	catalog *acl.Catalog
	log     acl.Log
	// changing orders changes, so that their slow parts need not hold mu, which a loop takes to log a client in.
	changing sync.Mutex
	mu       sync.RWMutex
	users    acl.Users
	// share is nil unless other servers have the same users. sharedAt is what it last returned.
	share    func(users []byte) (position int64, err error)
	sharedAt atomic.Int64
}

// startAccessControl defines the users that the configuration does.
func (in *Instance) startAccessControl() (err error) {
	specs := make([]*spec.Spec, len(in.table.all))
	for id, command := range in.table.all {
		specs[id] = &command.Spec
	}
	in.access.catalog = acl.NewCatalog(specs)
	switch lines := in.config.Lines("user"); {
	case in.config.Current().ACLFile == "":
		in.access.users, err = in.usersOfLines(lines)
	case len(lines) > 0:
		err = lines[0].Fail(errors.New("users cannot be defined both here and in an aclfile; move them all to one place"))
	default:
		in.access.users, err = in.usersOfFile()
	}
	in.config.AfterChange(func(old, next *config.Values) {
		if old.RequirePass != next.RequirePass {
			in.access.changing.Lock()
			defer in.access.changing.Unlock()
			_ = in.setUser(nil, in.user(acl.DefaultName).WithPassword(next.RequirePass)) // there is no caller to hang up on
		}
	})
	return err
}

func (in *Instance) userMaker() acl.Maker {
	return acl.Maker{Catalog: in.access.catalog, AllChannels: in.config.Current().ACLPubSubDefault == "allchannels"}
}

// usersOfLines lets one file redefine another's user, since CONFIG REWRITE cannot change an included file.
func (in *Instance) usersOfLines(lines []config.Line) (acl.Users, error) {
	users, sources := acl.Users{}, map[string]string{}
	for _, line := range lines {
		name := line.Args[0]
		if sources[name] == line.Source() {
			return nil, line.Fail(fmt.Errorf("%q is defined twice", name))
		}
		u, err := in.userMaker().New(name, line.Args[1:]...)
		if err != nil {
			return nil, line.Fail(err)
		}
		users[name], sources[name] = u, line.Source()
	}
	return in.withDefaultUser(users), nil
}

func (in *Instance) usersOfFile() (acl.Users, error) {
	text, err := in.config.ReadACLFile()
	if err != nil {
		return nil, fmt.Errorf("aclfile: %w", err)
	}
	users, err := in.userMaker().ParseFile(in.config.Current().ACLFile, text)
	if err != nil {
		return nil, err
	}
	return in.withDefaultUser(users), nil
}

// impliedDefaultUser is what the default user is unless it has been defined.
func (in *Instance) impliedDefaultUser() *acl.User {
	return in.userMaker().Default().WithPassword(in.config.Current().RequirePass)
}

func (in *Instance) withDefaultUser(users acl.Users) acl.Users {
	password := in.config.Current().RequirePass
	if u := users[acl.DefaultName]; u == nil {
		if password == "" && (len(users) > 0 || in.config.Current().ACLFile != "") {
			in.logger.Warn("The default user is not defined, so it needs no password and may do everything; to close it, add: user default off")
		}
		users[acl.DefaultName] = in.impliedDefaultUser()
	} else if password != "" && (!u.NeedsPassword() || !u.Accepts([]byte(password))) {
		in.logger.Warn("requirepass has no effect, because the default user is defined by rules")
	}
	return users
}

// userDirectives returns the arguments of the lines that CONFIG REWRITE keeps the users in. It leaves the default user
// out if it can, since a line for it would override a requirepass that someone adds later.
func (in *Instance) userDirectives() (lines [][]string) {
	if in.config.Current().ACLFile != "" {
		return nil
	}
	defined := false
	for _, line := range in.config.Lines("user") {
		defined = defined || line.Args[0] == acl.DefaultName
	}
	for _, u := range in.allUsers().Sorted() {
		if defined || u.Name() != acl.DefaultName || u.String() != in.impliedDefaultUser().String() {
			lines = append(lines, append([]string{u.Name()}, u.Rules()...))
		}
	}
	return lines
}

// user returns a user, or nil.
func (in *Instance) user(name string) *acl.User {
	in.access.mu.RLock()
	defer in.access.mu.RUnlock()
	return in.access.users[name]
}

func (in *Instance) allUsers() acl.Users {
	in.access.mu.RLock()
	defer in.access.mu.RUnlock()
	return maps.Clone(in.access.users)
}

func (in *Instance) setUser(caller *Client, u *acl.User) (outcome error) {
	return in.changeUsers(caller, func(users acl.Users) { users[u.Name()] = u })
}

// changeUsers is the one way in which this server changes users. It needs access.changing held.
func (in *Instance) changeUsers(caller *Client, change func(acl.Users)) (outcome error) {
	if in.access.share != nil {
		return in.changeSharedUsers(caller, change)
	}
	return in.applyToUsers(caller, change)
}

// applyToUsers closes the clients whose user is gone, or may no longer have
// their subscriptions; if the caller is among them, it returns ErrHangUp instead. It needs access.changing held.
func (in *Instance) applyToUsers(caller *Client, change func(acl.Users)) (outcome error) {
	var changed, closing []*Client
	in.access.mu.Lock()
	change(in.access.users)
	for _, c := range in.clients.unordered() {
		old := c.user.Load()
		next := in.access.users[old.Name()]
		if next == nil {
			next, closing = old.Powerless(), append(closing, c)
		} else if next != old && !next.Unrestricted() {
			changed = append(changed, c)
		}
		c.become(next, c.loggedIn)
	}
	in.access.mu.Unlock()
	for _, c := range changed {
		for _, kind := range []pubsub.Kind{pubsub.Channel, pubsub.Pattern, pubsub.Shard} {
			if !c.mayListen(kind, c.subscriber.Names(kind)) {
				closing = append(closing, c)
			}
		}
	}
	for _, c := range closing {
		if c == caller {
			outcome = ErrHangUp
		} else {
			in.expel(c)
		}
	}
	return outcome
}
