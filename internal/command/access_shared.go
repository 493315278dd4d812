package command

import (
	"errors"
	"fmt"
	"maps"

	"github.com/sorreldb/sorrel/internal/acl"
	"github.com/sorreldb/sorrel/internal/engine"
)

// ShareUsers has share given all the users, before each change to them takes effect. It returns the reply that refuses
// the change, or the journal position that makes it durable. Call it before serving.
func (in *Instance) ShareUsers(share func(users []byte) (position int64, err error)) {
	in.access.share = share
}

// EncodedUsers returns the users in the form that is shared.
func (in *Instance) EncodedUsers() []byte { return encodeUsers(in.allUsers()) }

// AdoptUsers replaces the users with those that a server has shared.
func (in *Instance) AdoptUsers(encoded []byte) error {
	users := acl.Users{}
	for len(encoded) > 0 {
		_, words, rest, err := engine.NextCommand(encoded, nil)
		if err != nil {
			return err
		}
		name := string(words[0])
		if users[name], err = in.userMaker().New(name, argStrings(words[1:])...); err != nil {
			return fmt.Errorf("user %q: %w", name, err)
		}
		encoded = rest
	}
	if users[acl.DefaultName] == nil {
		return errors.New("there is no default user")
	}
	in.access.changing.Lock()
	defer in.access.changing.Unlock()
	in.access.sharedAt.Store(0) // that change is durable, or else has been lost
	return in.applyToUsers(nil, replacingWith(users))
}

// encodeUsers writes each user's name and rules as a command of a frame, which takes any bytes.
func encodeUsers(users acl.Users) []byte {
	var frame engine.Frame
	for _, u := range users.Sorted() {
		frame.Command(0, u.Name())
		for _, rule := range u.Rules() {
			frame.Word(rule)
		}
	}
	return frame.Bytes()
}

func replacingWith(next acl.Users) func(acl.Users) {
	return func(users acl.Users) {
		clear(users)
		maps.Copy(users, next)
	}
}

func (in *Instance) changeSharedUsers(caller *Client, change func(acl.Users)) error {
	next := in.allUsers()
	change(next)
	position, err := in.access.share(encodeUsers(next))
	if err != nil {
		return err
	}
	if in.access.sharedAt.Store(position); caller != nil {
		caller.awaitUsers()
	}
	return in.applyToUsers(caller, replacingWith(next))
}

// awaitUsers holds back the replies of a client that has seen the users, until their last change is durable.
func (c *Client) awaitUsers() { c.Awaits = max(c.Awaits, c.instance.access.sharedAt.Load()) }
