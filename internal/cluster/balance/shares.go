package balance

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// shares divides the slots by weight. Each group gets its exact share, rounded one way or the other.
func shares(has []slot.Set, weights []int64) []int {
	var total int64
	for _, weight := range weights {
		total += weight
	}
	counts, left := make([]int, len(has)), slot.Count
	var wouldGive, wouldTake []int
	for i, weight := range weights {
		counts[i] = int(slot.Count * weight / total)
		switch left -= counts[i]; {
		case slot.Count*weight%total == 0:
		case has[i].Len() > counts[i] && hasRangeOf(has[i], has[i].Len()-counts[i]):
			wouldGive = append(wouldGive, i) // last, since one slot more would be a range of its own
		case has[i].Len() > counts[i]:
			wouldGive = slices.Insert(wouldGive, 0, i)
		case has[i].Len() < counts[i]:
			wouldTake = slices.Insert(wouldTake, 0, i) // before those that could be left alone
		default:
			wouldTake = append(wouldTake, i)
		}
	}
	for _, i := range append(wouldGive, wouldTake...)[:left] {
		counts[i]++
	}
	return counts
}

func hasRangeOf(set slot.Set, length int) bool {
	return slices.ContainsFunc(set.Ranges(), func(r slot.Range) bool { return int(r.Last-r.First)+1 == length })
}

// Present returns the weights that keep the groups in their proportions, and the mean of those that are not 0. Counts
// that differ only by rounding are taken as equal, so that an even cluster stays even.
func Present(has []slot.Set) (weights []int64, mean int64) {
	var holders, least, most int64 = 0, slot.Count, 0
	for _, set := range has {
		if n := int64(set.Len()); n > 0 {
			holders, least, most = holders+1, min(least, n), max(most, n)
		}
	}
	for _, set := range has {
		weight := int64(set.Len()) * holders
		if weight > 0 && most-least <= 1 {
			weight = slot.Count
		}
		weights = append(weights, weight)
	}
	return weights, slot.Count
}

// Divide gives each group one range, for a new cluster. Some weight must be above 0.
func Divide(weights []int64) []slot.Set {
	sets, next := make([]slot.Set, len(weights)), 0
	for i, count := range shares(sets, weights) {
		for range count {
			sets[i].Add(slot.Slot(next))
			next++
		}
	}
	return sets
}
