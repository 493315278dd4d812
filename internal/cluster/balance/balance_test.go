package balance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/slot"
)

func even(groups int) []int64 { return slices.Repeat([]int64{1}, groups) }

func countRanges(sets []slot.Set) (n int) {
	for _, set := range sets {
		n += len(set.Ranges())
	}
	return n
}

func apply(t *testing.T, has []slot.Set, moves []Move) (after []slot.Set, moved int) {
	t.Helper()
	after = slices.Clone(has)
	for _, m := range moves {
		if m.Slots.Empty() || m.From == m.To || !m.Slots.Minus(has[m.From].Intersect(after[m.From])).Empty() {
			t.Fatalf("%d cannot give %q to %d", m.From, m.Slots, m.To)
		}
		after[m.From], after[m.To], moved = after[m.From].Minus(m.Slots), after[m.To].Union(m.Slots), moved+m.Slots.Len()
	}
	return after, moved
}

// fewest tries every way to round the shares.
func fewest(has []slot.Set, exact []float64) int {
	best := math.MaxInt
	for up := range 1 << len(has) {
		total, moved := 0, 0
		for i, share := range exact {
			count := int(share)
			if up>>i&1 != 0 {
				count = int(math.Ceil(share))
			}
			total, moved = total+count, moved+max(has[i].Len()-count, 0)
		}
		if total == slot.Count {
			best = min(best, moved)
		}
	}
	return best
}

func TestPlansAreFairAndSmallest(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		has := make([]slot.Set, 1+random.IntN(7))
		for n, owner, runLength := 0, 0, 1<<random.IntN(14); n < slot.Count; n++ {
			if random.IntN(runLength) == 0 {
				owner = random.IntN(len(has))
			}
			has[owner].Add(slot.Slot(n))
		}
		weights, total, exact := make([]int64, len(has)), int64(0), make([]float64, len(has))
		for total == 0 {
			for i := range weights {
				weights[i] = random.Int64N([]int64{2, 5, 1e6}[seed%3])
				total += weights[i]
			}
		}

		after, moved := apply(t, has, Plan(has, weights))
		for i, set := range after {
			if exact[i] = float64(slot.Count*weights[i]) / float64(total); math.Abs(float64(set.Len())-exact[i]) >= 1 {
				t.Errorf("seed %d: group %d has %d slots for a share of %f", seed, i, set.Len(), exact[i])
			}
		}
		if want := fewest(has, exact); moved != want {
			t.Errorf("seed %d: %d slots move, where %d would do", seed, moved, want)
		}
		if added := countRanges(after) - countRanges(has); added >= len(has) {
			t.Errorf("seed %d: %d more ranges among %d groups", seed, added, len(has))
		}
		if again := Plan(after, weights); len(again) > 0 {
			t.Errorf("seed %d: a second plan has %d moves", seed, len(again))
		}
	}
}

func TestNeighboursGiveFromTheirCommonBoundary(t *testing.T) {
	has := append(Divide(even(2)), slot.Set{})
	after, _ := apply(t, has, Plan(has, even(3)))
	if got := after[2].String(); got != "5461-10921" {
		t.Errorf("the third group has %s", got)
	}
}

func TestGrowingByOneStaysEvenWithFewRanges(t *testing.T) {
	has := Divide(even(3))
	for len(has) < 100 {
		has = append(has, slot.Set{})
		weights, mean := Present(has)
		weights[len(has)-1] = mean
		has, _ = apply(t, has, Plan(has, weights))
	}
	if moves := Plan(has, even(len(has))); len(moves) > 0 {
		t.Errorf("it takes %d moves to make it even", len(moves))
	}
	// A range for each giver at each step would be 4,950.
	if n := countRanges(has); n > 3000 {
		t.Errorf("%d ranges", n)
	} else {
		t.Logf("%d ranges", n)
	}
}

func TestEmptyingAGroupAndFillingItLeavesNoSliver(t *testing.T) {
	has := Divide(even(3))
	has, _ = apply(t, has, Plan(has, []int64{1, 1, 0}))
	if has, _ = apply(t, has, Plan(has, even(3))); countRanges(has) != 3 {
		t.Errorf("the groups have %v", has)
	}
}

func TestPresentWeightsMoveNothing(t *testing.T) {
	has := Divide([]int64{3, 0, 1, 7})
	if weights, _ := Present(has); len(Plan(has, weights)) > 0 {
		t.Errorf("the weights %v move slots", weights)
	}
}
