package keyspace

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/slot"
)

// PartID is the number of one of a database's tables. A single server has one for each shard. A cluster's node has one
// for each slot, so that a slot is counted, listed, hidden and dropped without a look at other keys. Neighbouring slots
// are in different shards, so that any range of them keeps all cores busy.
type PartID uint16

const maxParts = slot.Count

// PartIDOf picks a key's part.
func PartIDOf(hash uint64) PartID { return PartID(hash>>shardShift) % maxParts }

// SlotOf returns a key's slot, in a space that is BySlot.
func SlotOf(hash uint64) slot.Slot { return slot.Slot(PartIDOf(hash)) }

// Shard returns the shard that guards the part.
func (id PartID) Shard() Shard { return Shard(id % MaxShards) }

// BySlot reports whether each slot is a part.
func (s *Space) BySlot() bool { return s.bySlot }

// Parts returns the number of parts in a database, which is a power of two.
func (s *Space) Parts() int { return s.parts }

// PartsIn yields the parts that a shard guards.
func (s *Space) PartsIn(shard Shard) iter.Seq[PartID] {
	return func(yield func(PartID) bool) {
		for id := int(shard); id < s.parts && yield(PartID(id)); {
			id += MaxShards
		}
	}
}

// PartAfter goes through all parts from 0, in the order that their shards are locked in. After the last it returns 0.
func (s *Space) PartAfter(id PartID) PartID {
	if int(id)+MaxShards < s.parts {
		return id + MaxShards
	}
	return PartID((int(id.Shard()) + 1) % s.shards)
}

// MoveTo hands all the records to an empty part. No probe may be under way.
func (p Part) MoveTo(other Part) { *other.root, *p.root = *p.root, root{} }
