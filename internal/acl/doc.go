// Package acl says what a user may do.
//
// A [User] never changes: a rule makes a new one. So a client holds a plain pointer, a check takes no lock, and a
// change that fails halfway leaves nothing behind. A user has selectors, the first of which is its own rules, and may
// run a command if any one selector allows the command, all its keys and all its channels.
//
// A user's whole state is its rule text. [User.Rules], applied to a new user, gives an equal one whatever the
// settings are, so that text is what is saved, and all that another server would need.
//
// The package knows commands only by their declarations, and nothing of clients or files.
package acl
