package conformance

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator makes random commands by walking their declarations. It never
// sees a reply, so its seed alone decides what it makes.
type generator struct {
	*rand.Rand
	protocol  protocol
	inCluster bool
	deck      []*declaration // each command, as often as it should be drawn
	onKeys    []*declaration // those that COMMAND may be asked about
	groups    []string       // of typeGroups, those that have commands
	focus     string         // the group that is favoured, so that its values get a history
	closers   []*declaration
	watch     *declaration
	lifetimes lifetimes
	streamIDs int // how many have been made up for new entries
}

func newGenerator(seed uint64, p protocol, all declarations) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), protocol: p, lifetimes: lifetimes{}, watch: all["watch"]}
	sorted := all.sorted()
	for _, group := range typeGroups {
		if slices.ContainsFunc(sorted, func(d *declaration) bool { return d.group == group }) {
			g.groups = append(g.groups, group)
		}
	}
	if len(g.groups) > 0 {
		g.focus = pick(g, g.groups)
	}
	for _, d := range sorted {
		switch {
		case isSorrelsOwn(d.name):
		case d.needsRule() != "": // TestNoCommandIsLeftOut reports it
		case rules[d.name].closes:
			g.closers = append(g.closers, d)
		default:
			g.deck = append(g.deck, slices.Repeat([]*declaration{d}, g.cards(d))...)
			if mentions(d.arguments, "key") {
				g.onKeys = append(g.onKeys, d)
			}
		}
	}
	return g
}

// cards returns how many times d is in the deck.
func (g *generator) cards(d *declaration) int {
	r := rules[d.name]
	n := 100 / max(r.rarity, 1)
	if r.fills {
		n *= 10
	}
	if d.group == g.focus {
		n *= 5
	}
	return n
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// next returns one random command, among any that its rule adds.
func (g *generator) next() []step {
	if g.chance(transactionPercent) {
		return g.transaction()
	}
	return g.single()
}

func (g *generator) single() []step {
	for {
		w := g.command(pick(g, g.deck))
		r := ruleFor(w)
		if r.admit != nil && !r.admit(w) || !g.lifetimes.admit(w) {
			continue
		}
		if g.inCluster && !plainKeyCount(append(words{"COMMAND", "GETKEYS"}, w...)) {
			continue // routing asks for the keys too
		}
		if r.surround == nil {
			return []step{stepOf(w...)}
		}
		steps := r.surround(stepOf(w...), g.protocol)
		usesScratch := slices.ContainsFunc(steps, func(s step) bool { return slices.Contains(s.command, scratchKey) })
		if !g.inCluster || !usesScratch || strings.HasSuffix(w.at(1), commonTag) {
			return steps
		}
	}
}

func (g *generator) command(d *declaration) words {
	name := words(strings.Split(strings.ToUpper(d.name), "|"))
	if forms := rules[d.name].forms; forms != nil {
		return append(name, strings.Fields(pick(g, forms))...)
	}
	if d.container { // its subcommands have their own declarations
		return append(name, pick(g, []words{{}, {"nosuch"}, {"NOSUCH", "x"}})...)
	}
	b := newBuilder(g, d)
	b.sequence(d.arguments)
	for g.chance(10) {
		b.mutate()
	}
	if g.chance(5) {
		name[len(name)-1] = strings.ToLower(name[len(name)-1])
	}
	return append(name, b.words...)
}
