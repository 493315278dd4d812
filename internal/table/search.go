package table

import (
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
)

// SearchSize is the most lookups in a Search.
const SearchSize = 32

// Search is many lookups that go through their buckets in step. Whether a lookup goes on to another bucket is
// a branch that no processor predicts, so it is kept as a bit in a mask. The table must not change meanwhile.
type Search struct {
	// Candidates has, for each lookup in Found, the first entry with its hash's tag. Find has the last word on it.
	Candidates [SearchSize]mem.Ref
	// Found and open have a bit for each lookup.
	Found, open uint64
	probes      [SearchSize]probe
}

type probe struct {
	at, home   mem.Ref
	first, end mem.Ref // of the segment's buckets
	tag        byte
}

// Start begins lookups of some hashes, and prefetches their first buckets.
func (s *Search) Start(t *Table, h *mem.Heap, hashes []uint64) {
	if s.Found, s.open = 0, 0; t.count == 0 {
		return
	}
	var homes [SearchSize]mem.Ref
	for i, hash := range hashes {
		node, rest := locate(t.n, hash*t.salt)
		segment, p := t.node(h, node), &s.probes[i]
		homes[i] = segment.buckets + mem.Ref(segment.home(rest))*bucketBytes
		p.at, p.home, p.tag = homes[i], homes[i], tagOf(hash)
		p.first, p.end = segment.buckets, segment.buckets+mem.Ref(segment.width)*bucketBytes
		s.open |= bit(segment.width != 0) << i
	}
	h.Prefetch(homes[:len(hashes)])
}

// Step reads one bucket for each lookup that is not over, prefetches the next, and reports whether any go on.
func (s *Search) Step(h *mem.Heap) bool {
	var ahead [SearchSize]mem.Ref
	var found, open, n uint64
	for left := s.open; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		p := &s.probes[i]
		b := mem.At[bucket](h, p.at)
		slots := b.tagged(p.tag)
		s.Candidates[i] = b.ref(slots.first())
		if p.at += bucketBytes; p.at == p.end {
			p.at = p.first
		}
		goesOn := bit(slots == 0) & bit(b[passedAt] != 0) & bit(p.at != p.home)
		found, open = found|bit(slots != 0)<<i, open|goesOn<<i
		ahead[n], n = p.at, n+goesOn
	}
	h.Prefetch(ahead[:n])
	s.Found, s.open = s.Found|found, open
	return open != 0
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
