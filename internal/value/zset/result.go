package zset

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Result is a combination of inputs. It holds blocks until it is freed or stored. Its entries are all in its table, or
// none is: a reply needs no table.
type Result struct {
	large
	body    []byte
	listed  []ranked
	longest int
}

// ranked is an entry with its score's key.
type ranked struct {
	key   uint64
	entry mem.Ref
}

func newResult(env *value.Env) *Result {
	r := &Result{}
	r.body, r.large = createLarge(env)
	return r
}

// add lists a new member, and leaves it out of the table.
func (r *Result) add(member []byte, score float64) {
	r.listed = append(r.listed, ranked{keyOf(score), r.looseEntry(member, score)})
	r.longest = max(r.longest, len(member))
}

// index puts the listed entries in the table, unless they are there.
func (r *Result) index() {
	if r.table.Len() > 0 {
		return
	}
	var hashes [members.BatchSize]uint64
	for batch := range r.batches() {
		for i, entry := range batch {
			hashes[i] = r.table.HashOf(entry)
		}
		r.table.Prefetch(hashes[:len(batch)])
		for i, entry := range batch {
			if r.table.Insert(hashes[i], entry); r.table.Len() == 1 {
				r.table.Reserve(r.Len())
			}
		}
	}
}

// batches yields the listed entries, each batch prefetched while the one before is used.
func (r *Result) batches() iter.Seq[[]mem.Ref] {
	return func(yield func([]mem.Ref) bool) {
		var rooms [2][members.BatchSize]mem.Ref
		var ready []mem.Ref
		for turn, rest := 0, r.listed; len(rest)+len(ready) > 0; turn ^= 1 {
			next := rooms[turn][:min(len(rest), members.BatchSize)]
			for i := range next {
				next[i] = rest[i].entry
			}
			if r.table.PrefetchEntries(next); len(ready) > 0 && !yield(ready) {
				return
			}
			ready, rest = next, rest[len(next):]
		}
	}
}

// listTable makes the result what the table has.
func (r *Result) listTable() *Result {
	r.listed, r.longest = slices.Grow(r.listed[:0], r.table.Len()), 0
	for entry := range r.table.All() {
		r.listed = append(r.listed, ranked{keyOf(scoreOf(r.env.Heap, entry)), entry})
		r.longest = max(r.longest, len(r.table.Name(entry)))
	}
	return r.sort()
}

func (r *Result) sort() *Result {
	sortByKey(r.listed, func(a, b ranked) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return bytes.Compare(r.table.Name(a.entry), r.table.Name(b.entry))
	})
	return r
}

// Len returns the number of members.
func (r *Result) Len() int { return len(r.listed) }

// All yields the members in order, with their scores.
func (r *Result) All() iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for batch := range r.batches() {
			for _, entry := range batch {
				if !yield(r.table.Name(entry), scoreOf(r.env.Heap, entry)) {
					return
				}
			}
		}
	}
}

// Free releases the result.
func (r *Result) Free() {
	if r.table.Len() > 0 {
		r.table.Free()
		return
	}
	for _, l := range r.listed {
		r.env.Free(l.entry)
	}
}

// Body uses up the result, and returns it as the body of a set.
func (r *Result) Body(limits Limits) []byte {
	if r.Len() > limits.Members || r.longest > limits.MemberBytes {
		r.index()
		for _, l := range r.listed {
			r.link(l.entry, scoreOfKey(l.key))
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
