package conformance

import "slices"

const transactionPercent = 4

// transaction returns some random commands between MULTI and EXEC, sometimes with a watch that others may trip.
func (g *generator) transaction() []step {
	var steps []step
	if g.chance(30) {
		steps = append(steps, stepOf(g.command(g.watch)...))
		for range g.IntN(3) {
			steps = append(steps, g.plainCommand())
		}
	}
	steps = append(steps, stepOf("MULTI"))
	for range g.IntN(6) {
		steps = append(steps, g.plainCommand())
	}
	if g.chance(5) {
		return append(steps, stepOf("DISCARD"))
	}
	return append(steps, stepOf("EXEC"))
}

// plainCommand returns a command whose reply must be exact, since no rule can judge it inside EXEC's.
func (g *generator) plainCommand() step {
	for {
		steps := g.single()
		s := steps[0]
		if len(steps) == 1 && s.match == nil && !s.ownErrors && ruleFor(s.command).forms == nil &&
			!slices.Contains([]string{"exec", "discard", "unwatch", "watch"}, s.command.name()) {
			return s
		}
	}
}
