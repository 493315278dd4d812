package acl

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/spec"
)

// Reason is why a client was refused.
type Reason uint8

// Of two selectors' reasons, the later in this list is the one to report: that selector came closer.
const (
	Allowed Reason = iota
	DeniedCommand
	DeniedKey
	DeniedChannel
	DeniedLogin
	DeniedCertificate
	reasons
)

func (r Reason) String() string {
	return [...]string{"", "command", "key", "channel", "auth", "tls-cert"}[r]
}

// Verdict is the result of a check.
type Verdict struct {
	Reason Reason
	// Arg is the position of the key or channel that is denied.
	Arg int
}

// Unrestricted reports whether Check allows everything.
func (u *User) Unrestricted() bool { return u.unrestricted }

// Check says whether the user may run a command, given by its number in the Catalog, with arguments that fit its arity.
func (u *User) Check(id int, args [][]byte) (verdict Verdict) {
	c := &u.catalog.commands[id]
	for i := range u.selectors {
		s := &u.selectors[i]
		if c.onlyKey != 0 && c.onlyKey < len(args) && s.commands.allowed[id] && s.keys.matches(args[c.onlyKey], c.mostNeeded) {
			return Verdict{}
		}
		v := s.check(c, id, args)
		if v.Reason == Allowed {
			return v
		}
		if v.Reason > verdict.Reason || v.Reason == verdict.Reason && v.Arg > verdict.Arg {
			verdict = v
		}
	}
	return verdict
}

func (s *selector) check(c *command, id int, args [][]byte) Verdict {
	if !s.commands.allowed[id] && c.Flags&spec.NoAuth == 0 && !s.commands.allowsFirstArg(id, args) {
		return Verdict{Reason: DeniedCommand}
	}
	if c.hasKeys && !s.keys.all {
		var room [16]spec.KeyUse
		for _, use := range c.AppendKeyUses(room[:0], args) {
			if !s.keys.matches(args[use.Index], accessFor(use.Flags)) {
				return Verdict{DeniedKey, use.Index}
			}
		}
	}
	if c.channels == firstIsChannel {
		args = args[:2]
	}
	for i := 1; c.channels != noChannel && i < len(args); i++ {
		if !s.allowsChannel(args[i], c.channels == allArePatterns) {
			return Verdict{DeniedChannel, i}
		}
	}
	return Verdict{}
}

// A pattern must be granted word for word, since one that merely matches could reach further.
func (s *selector) allowsChannel(name []byte, isPattern bool) bool {
	if isPattern {
		return s.channels.has(name, readWrite)
	}
	return s.channels.matches(name, readWrite)
}

// MayListen reports whether the user may stay subscribed to a channel or pattern.
func (u *User) MayListen(name []byte, isPattern bool) bool {
	return slices.ContainsFunc(u.selectors, func(s selector) bool { return s.allowsChannel(name, isPattern) })
}

// MayReadAnyKey reports whether one selector allows both a call and the reading of every key, as SORT BY needs.
func (u *User) MayReadAnyKey(id int, args [][]byte) bool {
	return slices.ContainsFunc(u.selectors, func(s selector) bool {
		return s.keys.has([]byte("*"), read) && s.check(&u.catalog.commands[id], id, args).Reason == Allowed
	})
}
