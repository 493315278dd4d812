package stream

// UnknownCount stands for a number of entries that deletions have made impossible to tell.
const UnknownCount = -1

// Progress is how far a group has read. A caller may set it.
type Progress struct {
	LastID ID
	// EntriesRead is how many entries were ever added up to LastID, or UnknownCount.
	EntriesRead int64
}

const groupTrees = 3

type group struct {
	pending, idle, consumers tree

	Progress
	turns    uint64 // counts changes to pending entries, to order those of one millisecond
	released int
	// ordered means that idle has every pending entry that is not retired.
	ordered bool
}

// Group is a handle on a consumer group, through which its Progress can be read and set.
type Group struct {
	*group
	link   link
	stream Stream
}

func (s Stream) groupOf(n named[group]) Group { return Group{n.state, n.link, s} }

// Group returns the group with a name, if there is one.
func (s Stream) Group(name []byte) (Group, bool) {
	n := findName[group](s, &s.groups, name)
	return s.groupOf(n), n.state != nil
}

// AddGroup adds a group whose name is not in use.
func (s Stream) AddGroup(name []byte, p Progress) Group {
	g := s.groupOf(addName[group](s, &s.groups, groupTrees, name))
	g.Progress = p
	return g
}

// GroupCount returns the number of groups.
func (s Stream) GroupCount() int { return s.groups.count }

// Groups returns the groups in order of name.
func (s Stream) Groups() []Group {
	all := make([]Group, 0, s.groups.count)
	for _, n := range sortedNames[group](s, &s.groups) {
		all = append(all, s.groupOf(n))
	}
	return all
}

// Name returns the group's name.
func (g Group) Name() []byte { return named[group]{g.group, g.link}.name(g.stream) }

// Destroy removes the group with its consumers and pending entries.
func (g Group) Destroy() { g.stream.removeName(&g.stream.groups, g.link, groupTrees) }

// IsReferenced reports whether any group has yet to read or to acknowledge an ID.
func (s Stream) IsReferenced(id ID) bool {
	for slot := range s.slots(&s.groups, ID{}) {
		if g := namedAt[group](s, slot).state; g.LastID.Less(id) || s.find(&g.pending, id) != 0 {
			return true
		}
	}
	return false
}

// DropReferences takes an ID out of every pending list, and reports whether it was in any.
func (s Stream) DropReferences(id ID) (dropped bool) {
	for slot := range s.slots(&s.groups, ID{}) {
		dropped = s.groupOf(namedAt[group](s, slot)).Acknowledge(id) || dropped
	}
	return dropped
}

// Advance notes that the group has read the entry that follows its LastID.
func (g Group) Advance(id ID) {
	if s := g.stream; g.countIsCurrent() && !g.LastID.Less(s.firstID) {
		g.EntriesRead++
	} else if s.EntriesAdded != 0 {
		g.EntriesRead = s.addedUpTo(id)
	}
	g.LastID = id
}

// countIsCurrent reports whether EntriesRead is known, and nothing ahead of the group has been deleted.
func (g Group) countIsCurrent() bool {
	deleted := g.stream.MaxDeletedID
	return g.EntriesRead != UnknownCount && (deleted.IsZero() || deleted.Less(g.LastID))
}

// Lag returns how many entries the group has yet to read, if that can be told without counting.
func (g Group) Lag() (int64, bool) {
	s, read := g.stream, g.EntriesRead
	switch {
	case s.EntriesAdded == 0 || s.length == 0:
		return 0, true
	case g.LastID.Less(s.firstID) && s.MaxDeletedID.Less(s.firstID):
		return int64(s.length), true
	case !g.countIsCurrent():
		read = s.addedUpTo(g.LastID)
	}
	return s.EntriesAdded - read, read != UnknownCount
}

// addedUpTo returns how many entries were ever added up to an ID, in a stream that has some. That is known only at
// the ends.
func (s Stream) addedUpTo(id ID) int64 {
	trimmed := s.EntriesAdded - int64(s.length)
	switch {
	case !id.IsZero() && id.Less(s.MaxDeletedID):
	case id == s.LastID:
		return s.EntriesAdded
	case !s.MaxDeletedID.Less(s.firstID):
	case id.Less(s.firstID):
		return trimmed
	case id == s.firstID:
		return trimmed + 1
	}
	return UnknownCount
}
