package command

import (
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/command/handler"
)

const (
	errNoAuth          handler.Error = "NOAUTH Authentication required."
	errWrongPassword   handler.Error = "WRONGPASS invalid username-password pair or user is disabled."
	errHelloNeedsLogin handler.Error = "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO " +
		"<proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time"
	errNoPassword handler.Error = "ERR AUTH <password> called without any password configured for the default user. " +
		"Are you sure your configuration is correct?"
)

// What a client that has never logged in may have waiting.
const (
	maxStrangerInputBytes  = 1 << 20
	maxStrangerOutputBytes = 64 << 10
)

// identity is who a client is. It changes only under accessControl.mu, which the client itself need only share.
type identity struct {
	// imposed is the special states that follow from the rest: anonymous and restricted.
	imposed  atomic.Uint32
	user     atomic.Pointer[acl.User]
	loggedIn bool
	known    atomic.Bool // it has not always been anonymous
}

func isOpen(u *acl.User) bool { return u.Enabled() && !u.NeedsPassword() }

// become needs accessControl.mu.
func (id *identity) become(u *acl.User, loggedIn bool) {
	var state special
	if !loggedIn && !isOpen(u) {
		state = anonymous
	} else {
		id.known.Store(true)
	}
	if !u.Unrestricted() {
		state |= restricted
	}
	id.loggedIn = loggedIn
	id.user.Store(u)
	id.imposed.Store(uint32(state))
}

// Anonymous reports whether the client must log in before it can do anything else.
func (id *identity) Anonymous() bool { return special(id.imposed.Load())&anonymous != 0 }

// InputLimit returns how many bytes the client may have sent that have not been run.
func (c *Client) InputLimit() int64 {
	if !c.known.Load() {
		return maxStrangerInputBytes
	}
	return c.instance.config.Current().ClientQueryBufferLimit
}

// becomeFirstUser gives a new client its user, and reports whether its certificate named one in vain.
// It needs accessControl.mu.
func (c *Client) becomeFirstUser() (refused bool) {
	users := c.instance.access.users
	if u := users[c.CertifiedUser]; c.CertifiedUser != "" && u != nil && u.Enabled() {
		c.become(u, true)
		return false
	}
	c.become(users[acl.DefaultName], isOpen(users[acl.DefaultName]))
	return c.CertifiedUser != ""
}

func (c *Client) logOut() {
	a := &c.instance.access
	a.mu.RLock()
	defer a.mu.RUnlock()
	c.become(a.users[acl.DefaultName], isOpen(a.users[acl.DefaultName]))
}

// logIn leaves the client as it was if it fails.
func (c *Call) logIn(name, password []byte) error {
	a := &c.Instance().access
	for {
		// Hashing takes time, so it is done without the lock, and counts only if the user is still the same.
		u := c.Instance().user(string(name))
		if c.Client.awaitUsers(); !u.Accepts(password) {
			c.showRefused()
			c.Client.logRefusal(acl.DeniedLogin, c.logContext(), c.Args[0], name)
			return errWrongPassword
		}
		a.mu.RLock()
		same := a.users[u.Name()] == u
		if same {
			c.Client.become(u, true)
		}
		if a.mu.RUnlock(); same {
			return nil
		}
	}
}

func auth(c *Call) error {
	name := []byte(acl.DefaultName)
	switch {
	case len(c.Args) > 3:
		return handler.ErrSyntax
	case len(c.Args) == 3:
		name = c.Args[1]
	case !c.Instance().user(acl.DefaultName).NeedsPassword():
		return errNoPassword
	}
	if err := c.logIn(name, c.Args[len(c.Args)-1]); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}
