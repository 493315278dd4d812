package stream

// Policy says what removing an entry does about the groups' references to it.
type Policy uint8

// The policies.
const (
	// KeepReferences leaves the entry's ID in the pending lists.
	KeepReferences Policy = iota
	// DeleteReferences takes it out of them.
	DeleteReferences
	// OnlyAcknowledged spares an entry that IsReferenced.
	OnlyAcknowledged
)

// Delete removes an entry, and reports whether there was one.
func (s Stream) Delete(id ID) bool {
	b, i, ok := s.locate(id)
	if !ok {
		return false
	}
	if s.markDeleted(b, i); b.live == 0 {
		s.dropBlock(b)
	}
	if id == s.firstID {
		s.findFirstID()
	}
	if s.MaxDeletedID.Less(id) {
		s.MaxDeletedID = id
	}
	return true
}

func (s Stream) markDeleted(b block, i int) {
	b.data[b.start(i)] |= deleted
	b.live--
	s.length--
	for b.live > 0 && !b.isLive(int(b.firstLive)) {
		b.firstLive++
	}
}

func (s Stream) dropBlock(b block) {
	s.length -= int(b.live)
	ref := s.link(s.find(&s.blocks, b.base)).block
	s.remove(&s.blocks, b.base)
	s.free(ref)
}

func (s Stream) findFirstID() {
	s.firstID = ID{}
	for slot := range s.slots(&s.blocks, ID{}) {
		if b := s.blockAt(slot); b.live > 0 {
			s.firstID = b.id(int(b.firstLive))
			return
		}
	}
}

// Trim says which of the oldest entries are to go.
type Trim struct {
	// ByID selects those below MinID. Otherwise all go but MaxLen.
	ByID   bool
	MinID  ID
	MaxLen int64
	// Approximate stops at a block that cannot go as a whole.
	Approximate bool
	// Limit, unless 0, stops at a block that could take the number removed above it.
	Limit  int64
	Policy Policy
}

func (t *Trim) spares(id ID, length int) bool {
	if t.ByID {
		return !id.Less(t.MinID)
	}
	return int64(length) <= t.MaxLen
}

// covers reports whether all of a block is to go from a stream of a length.
func (t *Trim) covers(b block, length int) bool {
	if t.ByID {
		return b.id(int(b.total) - 1).Less(t.MinID)
	}
	return int64(length-int(b.live)) >= t.MaxLen
}

// horizon returns an ID beyond which a trim spares everything, so that it need not walk a backlog.
func (s Stream) horizon(t *Trim) ID {
	least := MaxID()
	if t.Policy == OnlyAcknowledged {
		for slot := range s.slots(&s.groups, ID{}) {
			if g := namedAt[group](s, slot).state; g.LastID.Less(least) {
				least = g.LastID
			}
		}
	}
	return least
}

// Trim removes entries, and returns how many, and an ID that divides them from all that it did not come to.
func (s Stream) Trim(t *Trim) (removed int, last ID) {
	if !t.ByID && t.spares(ID{}, s.length) {
		return 0, last
	}
	before, horizon := s.length, s.horizon(t)
	for slot := range s.slots(&s.blocks, ID{}) {
		b := s.blockAt(slot)
		if t.spares(b.base, s.length) || b.live > 0 && horizon.Less(b.base) || t.Limit > 0 && int64(before-s.length+int(b.live)) > t.Limit {
			break
		}
		whole := t.covers(b, s.length)
		if whole && (t.Policy == KeepReferences || s.groups.count == 0) {
			last = b.id(int(b.total) - 1)
			s.dropBlock(b)
			continue
		}
		if !whole && t.Approximate && t.Policy == KeepReferences {
			break
		}
		// Redis keeps a node that ends in a deleted entry above MinID, even if nothing is left in it.
		if s.trimBlock(b, t, &last); !whole {
			break
		}
		if b.live == 0 {
			s.dropBlock(b)
		}
	}
	if s.length < before {
		s.findFirstID()
	}
	return before - s.length, last
}

func (s Stream) trimBlock(b block, t *Trim, last *ID) {
	for i := int(b.firstLive); i < int(b.total); i++ {
		id := b.id(i)
		if t.spares(id, s.length) {
			return
		}
		if !b.isLive(i) || t.Policy == OnlyAcknowledged && s.IsReferenced(id) {
			continue
		}
		if t.Policy == DeleteReferences {
			s.DropReferences(id)
		}
		*last = id
		s.markDeleted(b, i)
	}
}

// TrimCost returns a bound on the steps that Trim would take after one more Append, or else a number above most.
func (s Stream) TrimCost(t *Trim, most int) (steps int) {
	length := s.length + 1
	if t.spares(s.firstID, length) {
		return 0
	}
	horizon := s.horizon(t)
	for slot := range s.slots(&s.blocks, ID{}) {
		b := s.blockAt(slot)
		if steps++; t.Policy != KeepReferences {
			steps += int(b.live) * s.groups.count
		}
		if steps > most || b.live > 0 && horizon.Less(b.base) || !t.covers(b, length) {
			break
		}
		// An entry that is spared brings the end no nearer.
		if t.Policy != OnlyAcknowledged || s.groups.count == 0 {
			if length -= int(b.live); t.Limit > 0 && int64(s.length-length) > t.Limit {
				break
			}
		}
	}
	return steps
}
