package spec

import "strings"

// Spec describes one command or subcommand.
type Spec struct {
	Name  string // in lower case: "get", or "client|list" for a subcommand
	Arity int    // the count of words, name included; -n means at least n
	Flags Flags
	Group Group
	ACL   Category // only what CategorySet cannot derive
	Keys  []KeySpec

	Tips       string // hints for cluster clients, separated by spaces
	Since      string // the Redis version that introduced the command
	Syntax     string // the arguments after the name, as ParseSyntax reads them
	Summary    string
	Complexity string

	DeprecatedSince string
	ReplacedBy      string
	System          bool // meant for servers to send to each other
}

// AcceptsCount reports whether n words, name included, satisfy the arity.
func (s *Spec) AcceptsCount(n int) bool {
	return n == s.Arity || s.Arity < 0 && n >= -s.Arity
}

// FlagNames returns the flags as COMMAND INFO lists them, "movablekeys" included.
func (s *Spec) FlagNames() []string {
	names := s.Flags.Names()
	if s.MovableKeys() {
		names = append(names, "movablekeys")
	}
	return names
}

// TipList returns the tips one by one.
func (s *Spec) TipList() []string { return strings.Fields(s.Tips) }

// DocFlags returns the doc_flags of COMMAND DOCS.
func (s *Spec) DocFlags() []string {
	var names []string
	if s.DeprecatedSince != "" {
		names = append(names, "deprecated")
	}
	if s.System {
		names = append(names, "syscmd")
	}
	return names
}

// namesOf returns the name of each bit in set, lowest first. Bits past the end
// of names are left out.
func namesOf[T ~uint16 | ~uint32](set T, names ...string) []string {
	var list []string
	for i, name := range names {
		if set>>i&1 != 0 {
			list = append(list, name)
		}
	}
	return list
}
