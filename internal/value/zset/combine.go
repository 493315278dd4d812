package zset

import (
	"cmp"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Aggregate is how a member's weighted scores in several inputs become one.
type Aggregate uint8

// The aggregates.
const (
	Sum Aggregate = iota
	Min
	Max
	// Count is Sum with every score taken as 1.
	Count
)

func (a Aggregate) weigh(score, weight float64) float64 {
	if a == Count {
		return weight
	}
	return float64(score * weight) // the conversion forbids a fused multiply-add
}

func (a Aggregate) merge(total, score float64) float64 {
	switch {
	case a == Sum || a == Count:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	}
	return total
}

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// smallestFirst gives the order in which Redis takes the inputs, on which the rounding of a sum depends.
func smallestFirst(inputs []Input) {
	slices.SortStableFunc(inputs, func(a, b Input) int { return cmp.Compare(a.Len(), b.Len()) })
}

// Combiner is room for combining inputs, which its methods may reorder. A Result is valid until the next is made.
type Combiner struct {
	walker
	result Result
}

// Union returns the members of any input.
func (c *Combiner) Union(env *value.Env, inputs []Input, aggregate Aggregate) *Result {
	smallestFirst(inputs)
	r := c.result.reset(env)
	for i := range inputs {
		c.eachHashed(&inputs[i], r.table(), func(member []byte, hash uint64, score float64) bool {
			score = zeroIfNaN(aggregate.weigh(score, inputs[i].Weight))
			if entry := r.table().Find(hash, member); entry != 0 {
				r.setScore(hash, entry, aggregate.merge(scoreOf(env.Heap, entry), score))
			} else if r.newEntry(hash, member, score); r.table().Len() == 1 {
				r.table().Reserve(max(inputs[len(inputs)-1].Len(), members.BatchSize))
			}
			return true
		})
	}
	return r.listTable()
}

// Intersection returns the members of every input.
func (c *Combiner) Intersection(env *value.Env, inputs []Input, aggregate Aggregate) *Result {
	r := c.result.reset(env)
	c.common(inputs, aggregate, func(member []byte, score float64) bool {
		r.add(member, score)
		return true
	})
	return r.sort()
}

// CountCommon counts the members of every input, up to a limit.
func (c *Combiner) CountCommon(inputs []Input, limit int) (count int) {
	c.common(inputs, Sum, func([]byte, float64) bool {
		count++
		return count != limit
	})
	return count
}

func (c *Combiner) common(inputs []Input, aggregate Aggregate, yield func(member []byte, score float64) bool) {
	smallestFirst(inputs)
	c.eachAsked(&inputs[0], inputs[1:], func(member []byte, hash uint64, score float64) bool {
		total := zeroIfNaN(aggregate.weigh(score, inputs[0].Weight))
		for i := 1; i < len(inputs); i++ {
			score, ok := inputs[i].score(member, hash)
			if !ok {
				return true
			}
			total = aggregate.merge(total, aggregate.weigh(score, inputs[i].Weight))
		}
		return yield(member, total)
	})
}

// Difference returns the members of the first input that are in no other. It ignores weights.
func (c *Combiner) Difference(env *value.Env, inputs []Input) *Result {
	// An input is asked about each candidate, unless it is so much smaller that walking it is less work.
	const lookupsPerRemoval = 4
	smallestFirst(inputs[1:])
	first, asked := &inputs[0], inputs[1:]
	for len(asked) > 0 && asked[0].Len()*lookupsPerRemoval < first.Len() {
		asked = asked[1:]
	}
	walked, r := inputs[1:len(inputs)-len(asked)], c.result.reset(env)
	c.eachAsked(first, asked, func(member []byte, hash uint64, score float64) bool {
		for i := range asked {
			if _, found := asked[i].score(member, hash); found {
				return true
			}
		}
		r.add(member, score)
		return true
	})
	if len(walked) == 0 {
		return r.sort()
	}
	r.index()
	for i := range walked {
		c.eachHashed(&walked[i], r.table(), func(member []byte, hash uint64, _ float64) bool {
			if entry := r.table().Find(hash, member); entry != 0 {
				r.table().Delete(hash, entry)
			}
			return true
		})
	}
	return r.listTable()
}
