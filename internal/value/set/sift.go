package set

import (
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Keep says which members Sift lets through.
type Keep bool

// The two ways to sift.
const (
	InAll  Keep = true
	InNone Keep = false
)

// SmallestFirst puts sets in the best order for intersecting them.
func SmallestFirst(sets []Set) {
	slices.SortStableFunc(sets, func(a, b Set) int { return cmp.Compare(a.Len(), b.Len()) })
}

// LargestFirst puts sets in the best order for uniting them.
func LargestFirst(sets []Set) {
	SmallestFirst(sets)
	slices.Reverse(sets)
}

// Sift passes yield the place of each member of from that is in all of the others, or in none, until yield
// returns false. Members go through a batch at a time, so that their cache misses overlap.
func Sift(from Set, others []Set, keep Keep, yield func(Place) bool) {
	var batch [members.BatchSize]Place
	n := 0
	flush := func() bool {
		kept := batch[:n]
		if n = 0; from.form() == tableForm {
			from.table().PrefetchNames(kept)
		}
		for i := 0; i < len(others) && len(kept) > 0; i++ {
			kept = others[i].filter(&from, kept, keep)
		}
		for _, at := range kept {
			if !yield(at) {
				return false
			}
		}
		return true
	}
	add := func(at Place) bool {
		batch[n] = at
		n++
		return n < len(batch) || flush()
	}
	// The first lookup is the one that every member needs, so between tables it has a pipeline of its own.
	if from.form() == tableForm && len(others) > 0 && others[0].form() == tableForm {
		first := others[0].table()
		if others = others[1:]; len(others) == 0 {
			from.table().Sift(first, bool(keep), yield)
			return
		}
		from.table().Sift(first, bool(keep), add)
	} else {
		from.EachPlace(add)
	}
	flush()
}

// filter keeps, in place, those of a batch of from's members that s has, or lacks.
func (s *Set) filter(from *Set, batch []Place, keep Keep) []Place {
	var buf packed.Buffer
	kept := batch[:0]
	switch {
	case s.form() == tableForm:
		var room [members.BatchSize]uint64
		t := s.table()
		for i, hash := range from.prefetchIn(t, batch, &room) {
			if Keep(t.Find(hash, from.Member(batch[i], &buf)) != 0) == keep {
				kept = append(kept, batch[i])
			}
		}
	case s.form() == integerForm && from.form() == integerForm:
		for _, at := range batch {
			if _, found := s.integers().search(from.integers().at(int(at))); Keep(found) == keep {
				kept = append(kept, at)
			}
		}
	case s.form() == packedForm && from.form() == packedForm:
		own, theirs := s.data(), from.data()
		for _, at := range batch {
			if Keep(packed.Contains(own, theirs[at:packed.Skip(theirs, int(at))])) == keep {
				kept = append(kept, at)
			}
		}
	default:
		for _, at := range batch {
			if Keep(s.Has(from.Member(at, &buf))) == keep {
				kept = append(kept, at)
			}
		}
	}
	return kept
}

// prefetchIn returns the hashes of a batch of members, having prefetched their lookups in t.
func (s *Set) prefetchIn(t members.Table, batch []Place, room *[members.BatchSize]uint64) []uint64 {
	var buf packed.Buffer
	for i, at := range batch {
		room[i] = t.Hash(s.Member(at, &buf))
	}
	t.Prefetch(room[:len(batch)])
	return room[:len(batch)]
}

// usualPlaces is how many places fit on the stack.
const usualPlaces = 64

// sifted appends what Sift yields.
func sifted(places []Place, from Set, others []Set, keep Keep) []Place {
	Sift(from, others, keep, func(at Place) bool {
		places = append(places, at)
		return true
	})
	return places
}
