package zset

import (
	"math"

	"github.com/sorreldb/sorrel/internal/mem"
)

// WalkScores passes visit, in order, the score and place of each member from low up to but not including high,
// until visit returns false. In the large form it reads only the tree, so a member that visit turns down costs no
// cache miss. A score of -0 is passed as 0.
func (z *Set) WalkScores(low, high float64, visit func(score float64, place Place) bool) {
	from, to := keyOf(low), keyOf(high)
	if !z.IsSmall() {
		l := z.large()
		c := l.tree().Cursor(l.env.Heap)
		c.Seek(from, nil)
		c.Walk(func(key uint64, entry mem.Ref) bool { return key < to && visit(scoreOfKey(key), entry) })
		return
	}
	s := small(z.bytes)
	for at, _ := s.skipBelow(s.start(), from); at < len(s); at = s.skip(at, 1) {
		if score := readScore(s, at); score >= high || !visit(score, Place(at-s.start())) {
			return
		}
	}
}

// Prefetch starts loading the members at some places.
func (z *Set) Prefetch(places []Place) {
	if !z.IsSmall() {
		z.body.Env().Prefetch(places)
	}
}

// scoreOfKey is the reverse of keyOf.
func scoreOfKey(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}
