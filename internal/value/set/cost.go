package set

// Costs are estimates of work, in bytes that could be copied in the same time.

const memberCost = 64

// Bytes returns about how much memory the members take.
func (s Set) Bytes() int {
	if s.form() == tableForm {
		return s.table().EntryBytes()
	}
	return len(s.data())
}

// WalkCost returns the cost of reading every member.
func (s Set) WalkCost() int { return s.Len()*memberCost + s.Bytes() }

// LookupCost returns the cost of one Has.
func (s Set) LookupCost() int {
	if s.form() == packedForm {
		return memberCost + packedSearchCost(s.packedLen())
	}
	return memberCost
}

func packedSearchCost(count int) int { return 2 * count }

// ChangeCost returns the cost of adding or removing count members, which may rewrite a compact form.
func (s Set) ChangeCost(count int) int {
	if s.form() == tableForm {
		return count * memberCost
	}
	const bytesMovedPerCost = 16
	return s.WalkCost() + count*(s.LookupCost()+len(s.data())/bytesMovedPerCost)
}

// SiftCost returns the cost of Sift.
func SiftCost(from Set, others []Set) int {
	cost := from.WalkCost()
	for _, other := range others {
		cost += from.Len()*other.LookupCost() + from.Bytes()
	}
	return cost
}

// BuildCost returns the cost of putting the members of some sets into a new one.
func BuildCost(sets []Set, l Limits) int {
	cost, count := 0, 0
	for _, s := range sets {
		cost, count = cost+s.WalkCost(), count+s.Len()
	}
	return cost + count*packedSearchCost(min(count, l.Packed, maxPackedLen))
}
