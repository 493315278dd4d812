package engine

import (
	"math/bits"
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// spreadMillis is how long a spread is good for.
const spreadMillis = 100

// spread is how keys lay over the parts a moment ago. Slots can differ in size without limit, so whoever wants each
// key to have the same chance must weigh them.
type spread struct {
	parts []keyspace.PartID
	// ends is the running sum of their weights.
	ends     []uint64
	measured int64
}

func (s *spread) isStale(tx *Tx) bool {
	return tx.now < s.measured || tx.now >= s.measured+spreadMillis
}

// measure needs a transaction that holds no shard.
func (s *spread) measure(tx *Tx, weigh func(keyspace.PartID) int) {
	s.parts, s.ends, s.measured = s.parts[:0], s.ends[:0], tx.now
	tx.eachPart(func(id keyspace.PartID) {
		if weight := weigh(id); weight > 0 {
			s.parts, s.ends = append(s.parts, id), append(s.ends, s.total()+uint64(weight))
		}
	})
}

func (s *spread) total() uint64 {
	if len(s.ends) == 0 {
		return 0
	}
	return s.ends[len(s.ends)-1]
}

// at returns the part at a fraction of the total, which must not be 0. The fraction is in units of 2^-64.
func (s *spread) at(fraction uint64) keyspace.PartID {
	weight, _ := bits.Mul64(fraction, s.total())
	i, _ := slices.BinarySearch(s.ends, weight+1)
	return s.parts[i]
}
