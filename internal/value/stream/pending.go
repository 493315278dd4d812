package stream

import (
	"cmp"
	"iter"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Pending is an entry that a group has delivered, and that has not been acknowledged. The entry itself may be gone.
type Pending struct {
	ID ID
	// DeliveredAt is in Unix milliseconds, and is 0 once the entry is released.
	DeliveredAt int64
	Deliveries  int64

	owner uint64 // a consumer's tag, or 0
	turn  uint64
}

const pendingBytes = 48

// Released reports whether the entry has been handed back, and so has no owner.
func (p *Pending) Released() bool { return p.owner == 0 }

// idleSlot is a slot of a group's idle tree.
type idleSlot struct {
	_  ID // the key
	id ID
}

func (p *Pending) idleKey() ID {
	if p.Released() {
		return ID{0, p.turn}
	}
	return ID{uint64(p.DeliveredAt) + 1, p.turn}
}

func (g Group) pendingAt(slot mem.Ref) *Pending { return mem.At[Pending](g.stream.env.Heap, slot) }

// PendingCount returns the number of pending entries.
func (g Group) PendingCount() int { return g.pending.count }

// ReleasedCount returns how many of them are released.
func (g Group) ReleasedCount() int { return g.released }

// Pending returns the pending entry with an ID, if there is one.
func (g Group) Pending(id ID) (Pending, bool) {
	if slot := g.stream.find(&g.pending, id); slot != 0 {
		return *g.pendingAt(slot), true
	}
	return Pending{}, false
}

// PendingBounds returns the least and greatest pending IDs. There must be some.
func (g Group) PendingBounds() (first, last ID) {
	s := g.stream
	return s.key(s.ceiling(&g.pending, ID{})), s.key(s.floor(&g.pending, MaxID()))
}

// PendingFrom yields the pending entries in order, from an ID on. The group may change meanwhile.
func (g Group) PendingFrom(from ID) iter.Seq[Pending] {
	return func(yield func(Pending) bool) {
		for slot := range g.stream.slots(&g.pending, from) {
			if !yield(*g.pendingAt(slot)) {
				return
			}
		}
	}
}

// Owner returns the consumer of an entry that is not released.
func (g Group) Owner(p *Pending) Consumer {
	return consumerOf(findTag[consumer](g.stream, &g.consumers, p.owner))
}

// Assign makes an ID pending for a consumer, whatever it was before.
func (g Group) Assign(id ID, c Consumer, deliveredAt, deliveries int64) {
	g.put(id, c.link.key.Ms, deliveredAt, deliveries)
	g.stream.insert(&c.owned, layout{slotBytes: idBytes}, id)
}

// Release makes an ID pending for no consumer, whatever it was before. It comes last of those in claim order.
func (g Group) Release(id ID, deliveries int64) {
	g.put(id, 0, 0, deliveries)
	g.released++
}

func (g Group) put(id ID, owner uint64, deliveredAt, deliveries int64) {
	slot, added := g.stream.insert(&g.pending, layout{slotBytes: pendingBytes}, id)
	p := g.pendingAt(slot)
	if !added {
		g.unlink(p)
	}
	g.turns++
	p.DeliveredAt, p.Deliveries, p.owner, p.turn = deliveredAt, deliveries, owner, g.turns
	if g.ordered {
		g.addIdle(p)
	}
}

func (g Group) addIdle(p *Pending) {
	slot, _ := g.stream.insert(&g.idle, layout{slotBytes: 2 * idBytes}, p.idleKey())
	mem.At[idleSlot](g.stream.env.Heap, slot).id = p.ID
}

func (g Group) unlink(p *Pending) {
	if g.stream.remove(&g.idle, p.idleKey()); p.Released() {
		g.released--
	} else {
		g.stream.remove(&g.Owner(p).owned, p.ID)
	}
}

// Acknowledge takes an ID out of the pending list, and reports whether it was there.
func (g Group) Acknowledge(id ID) bool {
	slot := g.stream.find(&g.pending, id)
	if slot != 0 {
		g.unlink(g.pendingAt(slot))
		g.stream.remove(&g.pending, id)
	}
	return slot != 0
}

// ReleasedIDs returns the released entries in the order of their release. It reads the whole pending list.
func (g Group) ReleasedIDs() []ID {
	if g.released == 0 {
		return nil
	}
	released := slices.DeleteFunc(slices.Collect(g.PendingFrom(ID{})), func(p Pending) bool { return !p.Released() })
	slices.SortFunc(released, func(a, b Pending) int { return cmp.Compare(a.turn, b.turn) })
	ids := make([]ID, len(released))
	for i, p := range released {
		ids[i] = p.ID
	}
	return ids
}

// ClaimOrderCost returns how many entries the next ClaimOrder has to sort.
func (g Group) ClaimOrderCost() int {
	if g.ordered {
		return 0
	}
	return g.pending.count
}

// Retire takes an entry that the stream no longer has out of ClaimOrder, so that it is passed over only once.
func (g Group) Retire(p *Pending) { g.stream.remove(&g.idle, p.idleKey()) }

// SetLastID sets the ID that new entries must be above. Lowering it visits every group, since a retired ID can then return.
func (s Stream) SetLastID(id ID) {
	if id.Less(s.LastID) {
		for _, g := range s.Groups() {
			g.ordered = g.ordered && g.idle.count == g.pending.count
		}
	}
	s.LastID = id
}

// ClaimOrder yields the released entries, and then the others from the longest idle on. The group may change
// meanwhile, and an entry that does is not yielded again.
//
// Few groups need this order, so it is kept only from the first call on, which therefore writes to the group.
func (g Group) ClaimOrder() iter.Seq[Pending] {
	return func(yield func(Pending) bool) {
		if !g.ordered {
			g.ordered = true
			for p := range g.PendingFrom(ID{}) {
				g.addIdle(&p)
			}
		}
		turns := g.turns
		for slot := range g.stream.slots(&g.idle, ID{}) {
			if p, _ := g.Pending(mem.At[idleSlot](g.stream.env.Heap, slot).id); p.turn <= turns && !yield(p) {
				return
			}
		}
	}
}
