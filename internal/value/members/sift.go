package members

import (
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

// lookups is a batch of one table's entries on its way through being looked up in another. Each stage reads
// what the one before has prefetched.
type lookups struct {
	count   int
	entries [BatchSize]mem.Ref
	hashes  [BatchSize]uint64
	search  table.Search
}

// Sift passes yield the entries whose names other has or, if present is false, lacks, until it returns false.
// Several batches are under way at once, so that the cache misses of each pass while the others are worked on.
func (t Table) Sift(other Table, present bool, yield func(mem.Ref) bool) {
	const stages = 6
	var ring [stages]lookups
	h, turn := t.env.Heap, stages
	at := func(stage int) *lookups { return &ring[(turn-stage)%stages] }
	advance := func() bool {
		t.PrefetchNames(at(0).entries[:at(0).count])
		at(1).start(other)
		at(2).search.Step(h)
		at(3).search.Step(h)
		finishSearch(&at(4).search, h)
		turn++
		return at(0).settle(other, present, yield)
	}
	for entry := range t.All() {
		l := at(0)
		l.entries[l.count] = entry
		if l.count++; l.count == len(l.entries) && !advance() {
			return
		}
	}
	for range stages {
		if !advance() {
			return
		}
	}
}

func (l *lookups) start(t Table) {
	for i, entry := range l.entries[:l.count] {
		l.hashes[i] = t.HashOf(entry)
	}
	l.search.Start(&t.root.table, t.env.Heap, l.hashes[:l.count])
}

// finishSearch follows the lookups that are not over, and prefetches the candidates.
func finishSearch(s *table.Search, h *mem.Heap) {
	for goesOn := true; goesOn; {
		goesOn = s.Step(h)
	}
	var room [2 * BatchSize]mem.Ref
	lines := room[:0]
	for left := s.Found; left != 0; left &= left - 1 {
		entry := s.Candidates[bits.TrailingZeros64(left)]
		lines = append(lines, entry, entry+nameReach)
	}
	h.Prefetch(lines)
}

// settle empties the batch, and yields the entries that are present in t, or those that are not.
func (l *lookups) settle(t Table, present bool, yield func(mem.Ref) bool) bool {
	h, chosen := t.env.Heap, l.search.Found
	for left := chosen; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		name := Name(h, l.entries[i])
		if string(Name(h, l.search.Candidates[i])) != string(name) && t.Find(l.hashes[i], name) == 0 {
			chosen &^= 1 << i
		}
	}
	if !present {
		chosen ^= 1<<l.count - 1
	}
	for l.count = 0; chosen != 0; chosen &= chosen - 1 {
		if !yield(l.entries[bits.TrailingZeros64(chosen)]) {
			return false
		}
	}
	return true
}
