package zset

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/radix"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Result is a combination of inputs. It holds blocks until it is freed or stored. Its entries are all in its table, or
// none is: a reply needs no table.
type Result struct {
	large
	listed  []radix.Item // of entries
	longest int
	stored  [largeBytes]byte
	room    [usualMembers]radix.Item
	batches [2][members.BatchSize]mem.Ref
}

// usualMembers is how many a Result lists without allocating.
const usualMembers = 128

func (r *Result) reset(env *value.Env) *Result {
	r.stored, r.listed, r.longest = [largeBytes]byte{largeMark}, r.room[:0], 0
	r.large = openLarge(env, r.stored[:])
	return r
}

// add lists a new member, and leaves it out of the table.
func (r *Result) add(member []byte, score float64) {
	r.listed = append(r.listed, radix.Item{Key: keyOf(score), Value: uint64(r.looseEntry(member, score))})
	r.longest = max(r.longest, len(member))
}

// index puts the listed entries in the table, unless they are there.
func (r *Result) index() {
	if r.table().Len() > 0 {
		return
	}
	var hashes [members.BatchSize]uint64
	for batch := range r.inBatches {
		for i, entry := range batch {
			hashes[i] = r.table().HashOf(entry)
		}
		r.table().Prefetch(hashes[:len(batch)])
		for i, entry := range batch {
			if r.table().Insert(hashes[i], entry); r.table().Len() == 1 {
				r.table().Reserve(r.Len())
			}
		}
	}
}

// inBatches yields the listed entries, each batch prefetched while the one before is used.
func (r *Result) inBatches(yield func([]mem.Ref) bool) {
	var ready []mem.Ref
	for turn, rest := 0, r.listed; len(rest)+len(ready) > 0; turn ^= 1 {
		next := r.batches[turn][:min(len(rest), members.BatchSize)]
		for i := range next {
			next[i] = mem.Ref(rest[i].Value)
		}
		if r.table().PrefetchEntries(next); len(ready) > 0 && !yield(ready) {
			return
		}
		ready, rest = next, rest[len(next):]
	}
}

// listTable makes the result what the table has.
func (r *Result) listTable() *Result {
	r.listed, r.longest = slices.Grow(r.listed[:0], r.table().Len()), 0
	for entry := range r.table().All() {
		r.listed = append(r.listed, radix.Item{Key: keyOf(scoreOf(r.env.Heap, entry)), Value: uint64(entry)})
		r.longest = max(r.longest, len(r.table().Name(entry)))
	}
	return r.sort()
}

func (r *Result) sort() *Result {
	radix.Sort(r.listed, func(a, b uint64) int { return bytes.Compare(r.table().Name(mem.Ref(a)), r.table().Name(mem.Ref(b))) })
	return r
}

// Len returns the number of members.
func (r *Result) Len() int { return len(r.listed) }

// All yields the members in order, with their scores.
func (r *Result) All(yield func(member []byte, score float64) bool) {
	for batch := range r.inBatches {
		for _, entry := range batch {
			if !yield(r.table().Name(entry), scoreOf(r.env.Heap, entry)) {
				return
			}
		}
	}
}

// Free releases the result.
func (r *Result) Free() {
	if r.table().Len() > 0 {
		r.table().Free()
	} else {
		for _, item := range r.listed {
			r.env.Free(mem.Ref(item.Value))
		}
	}
	r.listed = nil
}

// Body uses up the result, and returns it as the body of a set, in the Env's Scratch or the Combiner.
func (r *Result) Body(limits Limits) []byte {
	if r.Len() > limits.Members || r.longest > limits.MemberBytes {
		r.index()
		for _, item := range r.listed {
			r.link(mem.Ref(item.Value), scoreOfKey(item.Key))
		}
		r.listed = nil
		return r.stored[:]
	}
	defer r.Free()
	z := Create(r.env.Scratch())
	for member, score := range r.All {
		z.Append(member, score, limits)
	}
	return z.bytes
}
