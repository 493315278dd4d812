package zset

import "math"

// Rule is a set of conditions on an Update. The zero Rule has none.
type Rule uint8

// The conditions.
const (
	OnlyNew Rule = 1 << iota
	OnlyExisting
	OnlyGreater // never stops an addition
	OnlyLess    // never stops an addition
	// Increment adds the score to the one that the member has.
	Increment
)

// Outcome is what an Update did.
type Outcome uint8

// The outcomes. Only Added and Moved are changes.
const (
	Refused    Outcome = iota
	NotANumber         // opposite infinities were to be added
	Same
	Added
	Moved
)

// apply decides what becomes of a member that is present.
func (r Rule) apply(old, score float64) (float64, Outcome) {
	if r&Increment != 0 {
		score += old
	}
	switch {
	case r&OnlyNew != 0, r&OnlyGreater != 0 && score <= old, r&OnlyLess != 0 && score >= old:
		return 0, Refused
	case math.IsNaN(score):
		return 0, NotANumber
	case score == old:
		return score, Same
	}
	return score, Moved
}
