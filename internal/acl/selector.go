package acl

import (
	"slices"
	"strings"
)

// selector is one set of permissions.
type selector struct {
	commands       commandSet
	keys, channels patternSet
}

func newSelector(catalog *Catalog, allChannels bool) selector {
	return selector{commands: newCommandSet(catalog, false), channels: patternSet{all: allChannels}}
}

func (s *selector) clone() selector {
	return selector{s.commands.clone(), s.keys.clone(), s.channels.clone()}
}

// apply takes a rule that is not empty.
func (s *selector) apply(catalog *Catalog, rule string) error {
	switch rule[0] {
	case '+', '-':
		return s.commands.apply(catalog, lower(rule))
	case '~':
		return s.keys.add(rule[1:], readWrite, errAfterAllKeys)
	case '%':
		return s.addQualifiedKeys(rule[1:])
	case '&':
		return s.channels.add(rule[1:], readWrite, errAfterAllChannels)
	}
	switch word := lower(rule); word {
	case "allcommands", "nocommands":
		s.commands = newCommandSet(catalog, word == "allcommands")
	case "allkeys", "resetkeys":
		s.keys = patternSet{all: word == "allkeys"}
	case "allchannels", "resetchannels":
		s.channels = patternSet{all: word == "allchannels"}
	default:
		return errSyntax
	}
	return nil
}

// addQualifiedKeys takes a rule such as "R~cache:*".
func (s *selector) addQualifiedKeys(rule string) error {
	letters, text, _ := strings.Cut(rule, "~")
	grants, ok := map[string]access{"r": read, "w": write, "rw": readWrite, "wr": readWrite}[lower(letters)]
	if !ok {
		return errSyntax
	}
	return s.keys.add(text, grants, errAfterAllKeys)
}

func (s *selector) String() string {
	rules := s.keys.rules("~")
	if !s.channels.all {
		rules = append(rules, "resetchannels")
	}
	return strings.Join(append(append(rules, s.channels.rules("&")...), s.commands.String()), " ")
}

func (s *selector) allowsEverything() bool {
	return s.keys.all && s.channels.all && !slices.Contains(s.commands.allowed, false)
}

// Permissions is a selector as ACL GETUSER shows it.
type Permissions struct{ Commands, Keys, Channels string }

// Permissions returns the user's own, and then those of each further selector.
func (u *User) Permissions() []Permissions {
	var all []Permissions
	for i := range u.selectors {
		s := &u.selectors[i]
		all = append(all, Permissions{s.commands.String(), strings.Join(s.keys.rules("~"), " "), strings.Join(s.channels.rules("&"), " ")})
	}
	return all
}
