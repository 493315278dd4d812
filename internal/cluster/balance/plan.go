package balance

import (
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// Move is all the slots that go from one group to another.
type Move struct {
	From, To int
	Slots    slot.Set
}

// Plan returns the moves that divide the slots by weight. Each slot must be in one of the sets, and some weight above 0.
func Plan(has []slot.Set, weights []int64) []Move {
	p := planner{surplus: shares(has, weights), moved: map[[2]int]*slot.Set{}}
	var runs []run
	for i, set := range has {
		p.surplus[i] = set.Len() - p.surplus[i]
		for _, r := range set.Ranges() {
			runs = append(runs, run{i, int(r.First), int(r.Last)})
		}
		for n := range set.All() {
			p.owner[n] = i
		}
	}
	// Shifting a boundary makes no new range, and nor does giving one away whole, which the short ones are likeliest to allow.
	for _, r := range runs {
		p.extend(r.first, -1)
		p.extend(r.last, +1)
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a.last-a.first, b.last-b.first) })
	for _, r := range runs {
		p.giveFrom(r)
	}

	var moves []Move
	for pair, set := range p.moved {
		moves = append(moves, Move{pair[0], pair[1], *set})
	}
	slices.SortFunc(moves, func(a, b Move) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return moves
}

// A run is a range that a group had at the start.
type run struct{ owner, first, last int }

type planner struct {
	owner [slot.Count]int
	// surplus is negative for a group that has too few.
	surplus []int
	moved   map[[2]int]*slot.Set
}

// spare reports whether there is such a slot, and its owner has too many.
func (p *planner) spare(n int) bool { return n >= 0 && n < slot.Count && p.surplus[p.owner[n]] > 0 }

func (p *planner) give(n, to int) {
	pair := [2]int{p.owner[n], to}
	if p.moved[pair] == nil {
		p.moved[pair] = new(slot.Set)
	}
	p.moved[pair].Add(slot.Slot(n))
	p.surplus[p.owner[n]]--
	p.surplus[to]++
	p.owner[n] = to
}

// extend lets a slot's owner take the spare ones beside it, in one direction, while it has too few.
func (p *planner) extend(n, step int) {
	for to := p.owner[n]; p.surplus[to] < 0 && p.spare(n+step); n += step {
		p.give(n+step, to)
	}
}

// giveFrom cuts pieces off a run's ends while its owner has too many.
func (p *planner) giveFrom(r run) {
	for p.surplus[r.owner] > 0 {
		for r.first <= r.last && p.owner[r.first] != r.owner {
			r.first++
		}
		for r.first <= r.last && p.owner[r.last] != r.owner {
			r.last--
		}
		if r.first > r.last {
			return
		}
		// At a boundary with another giver, one new range serves both.
		end, inward := r.last, -1
		if p.spare(r.first - 1) {
			end, inward = r.first, +1
		}
		p.give(end, slices.Index(p.surplus, slices.Min(p.surplus)))
		p.extend(end, inward)
		p.extend(end, -inward)
	}
}
