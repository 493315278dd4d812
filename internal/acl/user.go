package acl

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"slices"
	"strings"
)

// DefaultName is the user that a client is until it logs in as another.
const DefaultName = "default"

// User is a name, its passwords and its permissions.
type User struct {
	name      string
	catalog   *Catalog
	selectors []selector
	passwords []digest

	enabled, noPassword bool
	// skipSanitize is kept only to be shown: every payload is checked.
	skipSanitize bool
	unrestricted bool
}

type digest = [sha256.Size]byte

// Maker makes users.
type Maker struct {
	Catalog *Catalog
	// AllChannels is whether a new user or selector starts with them, as acl-pubsub-default says.
	AllChannels bool
}

// New returns a user that starts disabled and with no permissions, and then has some rules applied.
func (m Maker) New(name string, rules ...string) (*User, error) {
	if hasBlank(name) {
		return nil, errBadName
	}
	return m.Change(m.blank(name), rules...)
}

func (m Maker) blank(name string) *User {
	return &User{name: name, catalog: m.Catalog, selectors: []selector{newSelector(m.Catalog, m.AllChannels)}}
}

// Default returns the default user as it is until someone defines it.
func (m Maker) Default() *User {
	u, _ := m.New(DefaultName, "on", "nopass", "allkeys", "allchannels", "allcommands") // these cannot fail
	return u
}

// Powerless returns what is left of a user that has been removed.
func (u *User) Powerless() *User { return Maker{Catalog: u.catalog}.blank(u.name) }

// WithPassword returns the user with one password in place of all others, or needing none if it is empty.
func (u *User) WithPassword(password string) *User {
	next := *u
	if next.noPassword, next.passwords = password == "", nil; password != "" {
		next.passwords = []digest{sha256.Sum256([]byte(password))}
	}
	return &next
}

// Change returns a user with rules applied in order. A selector in parentheses may be one rule or span several.
// An error is a *RuleError.
func (m Maker) Change(old *User, rules ...string) (*User, error) {
	u := *old
	u.passwords, u.selectors = slices.Clone(u.passwords), slices.Clone(u.selectors)
	u.selectors[0] = u.selectors[0].clone()
	for i := 0; i < len(rules); i++ {
		rule, position := rules[i], i+1
		if strings.HasPrefix(rule, "(") {
			length := slices.IndexFunc(rules[i:], func(r string) bool { return strings.HasSuffix(r, ")") })
			if length < 0 {
				return nil, &RuleError{rule, position, errUnclosed}
			}
			rule, i = strings.Join(rules[i:i+length+1], " "), i+length
		}
		if err := m.apply(&u, rule); err != nil {
			return nil, &RuleError{rule, position, err}
		}
	}
	u.unrestricted = slices.ContainsFunc(u.selectors, func(s selector) bool { return s.allowsEverything() })
	return &u, nil
}

func (m Maker) apply(u *User, rule string) error {
	switch word := lower(rule); {
	case word == "":
	case word == "on" || word == "off":
		u.enabled = word == "on"
	case word == "nopass" || word == "resetpass":
		u.noPassword, u.passwords = word == "nopass", nil
	case word == "sanitize-payload" || word == "skip-sanitize-payload":
		u.skipSanitize = word != "sanitize-payload"
	case word == "clearselectors":
		u.selectors = u.selectors[:1]
	case word == "reset":
		*u = *m.blank(u.name)
	case rule[0] == '>' || rule[0] == '<':
		return u.changePassword(sha256.Sum256([]byte(rule[1:])), rule[0] == '>')
	case rule[0] == '#' || rule[0] == '!':
		sum, err := hex.DecodeString(rule[1:])
		if err != nil || len(sum) != sha256.Size || word != rule {
			return errBadHash
		}
		return u.changePassword(digest(sum), rule[0] == '#')
	case rule[0] == '(':
		return m.addSelector(u, rule[1:len(rule)-1])
	default:
		return u.selectors[0].apply(m.Catalog, rule)
	}
	return nil
}

func (u *User) changePassword(sum digest, add bool) error {
	switch i := slices.Index(u.passwords, sum); {
	case add && i < 0:
		u.passwords, u.noPassword = append(u.passwords, sum), false
	case !add && i < 0:
		return errNoSuchPassword
	case !add:
		u.passwords = slices.Delete(u.passwords, i, i+1)
	}
	return nil
}

func (m Maker) addSelector(u *User, text string) error {
	s := newSelector(m.Catalog, m.AllChannels)
	for _, rule := range words(text) {
		if err := s.apply(m.Catalog, rule); err != nil {
			return err
		}
		if strings.HasSuffix(rule, ")") {
			return errSyntax // read back, it would end the selector
		}
	}
	u.selectors = append(u.selectors, s)
	return nil
}

// Name returns the user's name.
func (u *User) Name() string { return u.name }

// Enabled reports whether a client can log in as the user.
func (u *User) Enabled() bool { return u.enabled }

// NeedsPassword is false if any password will do.
func (u *User) NeedsPassword() bool { return !u.noPassword }

// Accepts reports whether a password logs a client in as u, which may be nil. Its time does not depend on how
// nearly the password matches, and it hashes the password even if there is no such user.
func (u *User) Accepts(password []byte) bool {
	sum, matches := sha256.Sum256(password), 0
	if u == nil {
		return false
	}
	for i := range u.passwords {
		matches |= subtle.ConstantTimeCompare(sum[:], u.passwords[i][:])
	}
	return u.enabled && (u.noPassword || matches == 1)
}

// Flags returns the rules that concern neither a password nor a permission.
func (u *User) Flags() []string {
	flags := []string{"off"}
	if u.enabled {
		flags[0] = "on"
	}
	if u.noPassword {
		flags = append(flags, "nopass")
	}
	if u.skipSanitize {
		return append(flags, "skip-sanitize-payload")
	}
	return append(flags, "sanitize-payload")
}

// PasswordHashes returns the SHA-256 of each password, in hexadecimal.
func (u *User) PasswordHashes() []string {
	var hashes []string
	for _, sum := range u.passwords {
		hashes = append(hashes, hex.EncodeToString(sum[:]))
	}
	return hashes
}

// Rules returns the user's whole state, as rules that have no blanks in them.
func (u *User) Rules() []string {
	rules := u.Flags()
	for _, hash := range u.PasswordHashes() {
		rules = append(rules, "#"+hash)
	}
	rules = append(rules, words(u.selectors[0].String())...)
	for i := range u.selectors[1:] {
		rules = append(rules, words("("+u.selectors[i+1].String()+")")...)
	}
	return rules
}

// String returns the user as a line of ACL LIST and of the ACL file.
func (u *User) String() string { return "user " + u.name + " " + strings.Join(u.Rules(), " ") }
