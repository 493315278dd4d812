package zset

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

// The environment also fails the test if a result leaves a block behind.
func TestCombinationsAgainstMaps(t *testing.T) {
	env, limits := valuetest.NewEnv(t), Limits{128, 64}
	var c Combiner
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var trials []*trial
		var inputs []Input
		highest, holders := map[string]float64{}, map[string]int{}
		for range 1 + rng.IntN(4) {
			tr := &trial{T: t, rng: rng, env: env, limits: limits, names: 1500, level: seed%4 == 0, set: Create(value.NewLoose(env))}
			for range 8 << rng.IntN(9) {
				tr.update()
			}
			for _, e := range tr.model {
				if holders[e.member]++; holders[e.member] == 1 || e.score > highest[e.member] {
					highest[e.member] = e.score
				}
			}
			trials, inputs = append(trials, tr), append(inputs, Input{Sorted: tr.set, Weight: 1})
		}
		expect := func(combine func([]Input) *Result, members []string, holdersWanted int) {
			t.Helper()
			var want, got []element
			for _, member := range members {
				if holdersWanted == 0 || holders[member] == holdersWanted {
					want = append(want, element{member, highest[member]})
				}
			}
			slices.SortFunc(want, element.compare)
			result := combine(slices.Clone(inputs))
			for member, score := range result.All {
				got = append(got, element{string(member), score})
			}
			if result.Free(); !slices.Equal(got, want) {
				t.Fatalf("seed %d: the %d members of a result are not the %d wanted", seed, len(got), len(want))
			}
			body, stored := combine(slices.Clone(inputs)).Body(limits), value.NewLoose(env)
			copy(stored.Resize(len(body)), body)
			tr := trial{T: t, rng: rng, env: env, names: 1500, set: Open(stored), model: want}
			for tr.expect(tr.set.Whole(), want); len(tr.model) > len(want)*9/10; {
				tr.lookUpAndRemove()
			}
			Type{}.Free(env, tr.set.bytes)
		}
		var first []string
		for _, e := range trials[0].model {
			first = append(first, e.member)
		}
		expect(func(in []Input) *Result { return c.Union(env, in, Max) }, slices.Collect(maps.Keys(highest)), 0)
		expect(func(in []Input) *Result { return c.Intersection(env, in, Max) }, first, len(inputs))
		expect(func(in []Input) *Result { return c.Difference(env, in) }, first, 1)
		for _, tr := range trials {
			Type{}.Free(env, tr.set.bytes)
		}
	}
}
