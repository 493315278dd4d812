package zset

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Source is members with scores. A *Set is one.
type Source interface {
	Len() int
	Score(member []byte) (float64, bool)
	All() iter.Seq2[[]byte, float64]
	// Table returns the members' table, if there is one, so that lookups in it can be prefetched.
	Table() (members.Table, bool)
}

// Input is a source whose scores are multiplied by a weight.
type Input struct {
	Source
	Weight float64
}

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

// Union returns the members of any input. It reorders inputs.
func Union(env *value.Env, inputs []Input, aggregate Aggregate) *Result {
	smallestFirst(inputs)
	r := newResult(env)
	var ahead lookahead
	for _, in := range inputs {
		ahead.walk(in, r.table, func(member []byte, hash uint64, score float64) bool {
			score = zeroIfNaN(aggregate.weigh(score, in.Weight))
			if entry := r.table.Find(hash, member); entry != 0 {
				r.setScore(hash, entry, aggregate.merge(scoreOf(env.Heap, entry), score))
			} else if r.newEntry(hash, member, score); r.table.Len() == 1 {
				r.table.Reserve(inputs[len(inputs)-1].Len())
			}
			return true
		})
	}
	return r.listTable()
}

// Intersection returns the members of every input. It reorders inputs.
func Intersection(env *value.Env, inputs []Input, aggregate Aggregate) *Result {
	r := newResult(env)
	common(inputs, aggregate, func(member []byte, score float64) bool {
		r.add(member, score)
		return true
	})
	return r.sort()
}

// CountCommon counts the members of every input, up to a limit. It reorders inputs.
func CountCommon(inputs []Input, limit int) (count int) {
	common(inputs, Sum, func([]byte, float64) bool {
		count++
		return count != limit
	})
	return count
}

func common(inputs []Input, aggregate Aggregate, yield func(member []byte, score float64) bool) {
	smallestFirst(inputs)
	new(lookahead).walkAsking(inputs[0], inputs[1:], func(member []byte, score float64) bool {
		total := zeroIfNaN(aggregate.weigh(score, inputs[0].Weight))
		for _, in := range inputs[1:] {
			score, ok := in.Score(member)
			if !ok {
				return true
			}
			total = aggregate.merge(total, aggregate.weigh(score, in.Weight))
		}
		return yield(member, total)
	})
}

// Difference returns the members of the first input that are in no other. It ignores weights.
func Difference(env *value.Env, inputs []Input) *Result {
	// An input is asked about each candidate, unless it is so much smaller that walking it is less work.
	const lookupsPerRemoval = 4
	var asked, walked []Input
	for _, in := range inputs[1:] {
		if in.Len()*lookupsPerRemoval >= inputs[0].Len() {
			asked = append(asked, in)
		} else if in.Len() > 0 {
			walked = append(walked, in)
		}
	}
	r := newResult(env)
	new(lookahead).walkAsking(inputs[0], asked, func(member []byte, score float64) bool {
		if !slices.ContainsFunc(asked, func(in Input) bool { _, ok := in.Score(member); return ok }) {
			r.add(member, score)
		}
		return true
	})
	if walked == nil {
		return r.sort()
	}
	r.index()
	for _, in := range walked {
		for member := range in.All() {
			hash := r.table.Hash(member)
			if entry := r.table.Find(hash, member); entry != 0 {
				r.table.Delete(hash, entry)
			}
		}
	}
	return r.listTable()
}
