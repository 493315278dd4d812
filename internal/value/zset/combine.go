package zset

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

// Source is members with scores. A *Set is one.
type Source interface {
	Len() int
	Score(member []byte) (float64, bool)
	All() iter.Seq2[[]byte, float64]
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
	for _, in := range inputs {
		for member, score := range in.All() {
			score = zeroIfNaN(aggregate.weigh(score, in.Weight))
			hash := r.table.Hash(member)
			if entry := r.table.Find(hash, member); entry == 0 {
				r.newEntry(hash, member, score)
			} else {
				r.setScore(hash, entry, aggregate.merge(scoreOf(env.Heap, entry), score))
			}
		}
	}
	return r.sort()
}

// Intersection returns the members of every input. It reorders inputs.
func Intersection(env *value.Env, inputs []Input, aggregate Aggregate) *Result {
	r := newResult(env)
	for member, score := range common(inputs, aggregate) {
		r.newEntry(r.table.Hash(member), member, score)
	}
	return r.sort()
}

// CountCommon counts the members of every input, up to a limit. It reorders inputs.
func CountCommon(inputs []Input, limit int) (count int) {
	for range common(inputs, Sum) {
		if count++; count == limit {
			break
		}
	}
	return count
}

func common(inputs []Input, aggregate Aggregate) iter.Seq2[[]byte, float64] {
	smallestFirst(inputs)
	return func(yield func([]byte, float64) bool) {
	candidates:
		for member, score := range inputs[0].All() {
			total := zeroIfNaN(aggregate.weigh(score, inputs[0].Weight))
			for _, in := range inputs[1:] {
				score, ok := in.Score(member)
				if !ok {
					continue candidates
				}
				total = aggregate.merge(total, aggregate.weigh(score, in.Weight))
			}
			if !yield(member, total) {
				return
			}
		}
	}
}

// Difference returns the members of the first input that are in no other. It ignores weights.
func Difference(env *value.Env, inputs []Input) *Result {
	// Each other input is either asked about the candidates or walked, whichever is less work.
	var asked, walked []Input
	for _, in := range inputs[1:] {
		if in.Len() >= inputs[0].Len() {
			asked = append(asked, in)
		} else {
			walked = append(walked, in)
		}
	}
	r := newResult(env)
	for member, score := range inputs[0].All() {
		if !slices.ContainsFunc(asked, func(in Input) bool { _, ok := in.Score(member); return ok }) {
			r.newEntry(r.table.Hash(member), member, score)
		}
	}
	for _, in := range walked {
		for member := range in.All() {
			hash := r.table.Hash(member)
			if entry := r.table.Find(hash, member); entry != 0 {
				r.table.Delete(hash, entry)
			}
		}
	}
	return r.sort()
}

// Result is a combination of inputs. It holds blocks until it is freed or stored.
type Result struct {
	large
	body    []byte
	sorted  []scored
	longest int
}

type scored struct {
	score float64
	entry mem.Ref
}

func newResult(env *value.Env) *Result {
	r := &Result{}
	r.body, r.large = createLarge(env)
	return r
}

func (r *Result) sort() *Result {
	r.sorted = make([]scored, 0, r.table.Len())
	for entry := range r.table.All() {
		r.sorted = append(r.sorted, scored{scoreOf(r.env.Heap, entry), entry})
		r.longest = max(r.longest, len(r.table.Name(entry)))
	}
	slices.SortFunc(r.sorted, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(a.score, b.score)
		}
		return bytes.Compare(r.table.Name(a.entry), r.table.Name(b.entry))
	})
	return r
}

// Len returns the number of members.
func (r *Result) Len() int { return len(r.sorted) }

// All yields the members in order, with their scores.
func (r *Result) All() iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for _, s := range r.sorted {
			if !yield(r.table.Name(s.entry), s.score) {
				return
			}
		}
	}
}

// Free releases the result.
func (r *Result) Free() { r.table.Free() }

// Body uses up the result, and returns it as the body of a set.
func (r *Result) Body(limits Limits) []byte {
	if r.Len() > limits.Members || r.longest > limits.MemberBytes {
		for _, s := range r.sorted {
			r.link(s.entry, s.score)
		}
		return r.body
	}
	defer r.Free()
	z := Create(value.NewLoose(r.env))
	for member, score := range r.All() {
		z.Append(member, score, limits)
	}
	return z.bytes
}
