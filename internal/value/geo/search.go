package geo

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/value/zset"
)

// Order is how hits are sorted.
type Order uint8

// The orders.
const (
	AsFound Order = iota
	NearestFirst
	FarthestFirst
)

// Query says which members a search returns.
type Query struct {
	Area
	Order Order
	// Limit, unless it is 0, keeps the first hits in the Order or, with Any, the first that are found.
	Limit int
	Any   bool
}

// Hit is a member that a search has found.
type Hit struct {
	Place zset.Place
	Score float64
	// Distance is from the centre, in metres.
	Distance float64

	serial int
}

// Search's work is counted in scores that it reads. Measuring a point and sorting it is worth this many.
const (
	workPerMeasure = 32
	workPerReport  = 4096
)

// Search appends the hits of a query. It tells afford of its work as it goes, and gives up if that returns an error.
func Search(z *zset.Set, q *Query, hits []Hit, afford func(work int) error) (_ []Hit, err error) {
	bounds, shift, centre := q.bounds(), q.cellShift(), q.Centre.position()
	work, found, done := 0, 0, false
	stopsEarly := q.Limit > 0 && (q.Any || q.Order == AsFound)
	var p patch
	visit := func(score float64, place zset.Place) bool {
		if work++; work >= workPerReport {
			if work, err = 0, afford(work); err != nil {
				return false
			}
		}
		code := uint64(int64(score))
		if !p.holds(code) {
			return true
		}
		work += workPerMeasure
		if distance, inside := q.measure(centre, pointOfCode(code)); inside {
			hits, found = append(hits, Hit{place, score, distance, found}), found+1
			done = stopsEarly && found == q.Limit
			// Hits beyond the limit are dropped as they gather, so that the nearest few of millions take no room.
			if q.Limit > 0 && len(hits) == cap(hits) && len(hits)/2 >= q.Limit {
				hits = q.best(hits)
			}
		}
		return !done
	}
	for _, c := range q.appendCells(make([]cell, 0, 16), &bounds, shift) {
		var reached bool
		if p, reached = bounds.patchOf(c, shift); reached && !done && err == nil {
			z.WalkScores(float64(p.low), float64(p.high+2), visit) // on the east edge, a float64 has no odd codes
		}
	}
	if err == nil {
		err = afford(work)
	}
	if err != nil {
		return nil, err
	}
	return q.best(hits), nil
}

// best sorts hits and applies the limit. Those at one distance stay as they were found.
func (q *Query) best(hits []Hit) []Hit {
	if q.Order != AsFound {
		nearestFirst := q.Order == NearestFirst
		slices.SortFunc(hits, func(a, b Hit) int {
			switch {
			case a.Distance == b.Distance:
				return a.serial - b.serial
			case a.Distance < b.Distance == nearestFirst:
				return -1
			}
			return 1
		})
	}
	if q.Limit > 0 {
		hits = hits[:min(len(hits), q.Limit)]
	}
	return hits
}
