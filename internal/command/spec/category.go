package spec

import "strings"

// Category is a set of ACL categories.
type Category uint32

// The categories, in the order that Redis lists them.
const (
	CatKeyspace Category = 1 << iota
	CatRead
	CatWrite
	CatSet
	CatSortedSet
	CatList
	CatHash
	CatString
	CatArray // has no commands, but ACL rules written for Redis may name it
	CatBitmap
	CatHyperLogLog
	CatGeo
	CatStream
	CatPubSub
	CatAdmin
	CatFast
	CatSlow
	CatBlocking
	CatDangerous
	CatConnection
	CatTransaction
	CatScripting

	AllCategories Category = 1<<iota - 1
)

// traits say how a command behaves. The other categories say what it acts on.
const traits = CatRead | CatWrite | CatAdmin | CatFast | CatSlow | CatBlocking | CatDangerous

// Names returns the categories as ACL CAT spells them, without "@".
func (c Category) Names() []string {
	return namesOf(c, "keyspace", "read", "write", "set", "sortedset", "list", "hash", "string",
		"array", "bitmap", "hyperloglog", "geo", "stream", "pubsub", "admin", "fast", "slow",
		"blocking", "dangerous", "connection", "transaction", "scripting")
}

// ParseCategory finds a category by its name, in any case and without "@".
func ParseCategory(name string) (Category, bool) {
	for i, known := range AllCategories.Names() {
		if len(name) == len(known) && strings.EqualFold(name, known) {
			return 1 << i, true
		}
	}
	return 0, false
}

// Categories returns the command's categories as COMMAND INFO lists them, each
// with its "@".
func (s *Spec) Categories() []string {
	names := s.CategorySet().Names()
	for i, name := range names {
		names[i] = "@" + name
	}
	return names
}

// CategorySet returns s.ACL and what the flags and the group imply. The group's
// category is left out if s.ACL names another subject, as SORT's does, and from
// a bare container of subcommands such as CLIENT.
func (s *Spec) CategorySet() Category {
	set := s.ACL
	container := s.Flags == 0 && len(s.Keys) == 0 && !strings.Contains(s.Name, "|")
	if set&^traits == 0 && !container {
		set |= groups[s.Group].subject
	}
	if s.Flags&Write != 0 {
		set |= CatWrite
	}
	if s.Flags&ReadOnly != 0 && set&CatScripting == 0 { // +@read must not grant EVAL_RO
		set |= CatRead
	}
	if s.Flags&Admin != 0 {
		set |= CatAdmin | CatDangerous
	}
	if s.Flags&PubSubCommand != 0 {
		set |= CatPubSub
	}
	if s.Flags&Blocking != 0 {
		set |= CatBlocking
	}
	if s.Flags&Fast != 0 {
		return set | CatFast
	}
	return set | CatSlow
}
