package zset

import (
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
	"github.com/sorreldb/sorrel/internal/value/set"
)

// Input is a sorted set, or a plain one whose members all score 1, and a weight for the scores. The zero value is empty.
type Input struct {
	Sorted Set
	Plain  set.Set
	Weight float64
}

func (in *Input) isSorted() bool { return in.Sorted.bytes != nil }

// Len returns the number of members.
func (in *Input) Len() int {
	if in.isSorted() {
		return in.Sorted.Len()
	}
	return in.Plain.Len()
}

// score needs the member's hash if the input has a table.
func (in *Input) score(member []byte, hash uint64) (float64, bool) {
	switch t, large := in.table(); {
	case large:
		entry := t.Find(hash, member)
		if entry == 0 || !in.isSorted() {
			return 1, entry != 0
		}
		return scoreOf(in.Sorted.body.Env().Heap, entry), true
	case in.isSorted():
		return in.Sorted.Score(member)
	}
	return 1, in.Plain.Has(member)
}

func (in *Input) table() (members.Table, bool) {
	if in.isSorted() {
		return in.Sorted.Table()
	}
	return in.Plain.Table()
}

// walker is room for walking inputs. It reads a batch at a time, so that the cache misses of looking the members up in
// a table overlap.
type walker struct {
	iterator Iterator
	buf      packed.Buffer

	names  [members.BatchSize][]byte
	hashes [members.BatchSize]uint64
	scores [members.BatchSize]float64
	// Only a name that is as short as an integer's text can lie in a reader's buffer.
	copies [members.BatchSize]packed.Buffer
}

// each passes visit every member of an input, until visit returns false.
func (w *walker) each(in *Input, visit func(member []byte, score float64) bool) {
	if !in.isSorted() {
		in.Plain.EachPlace(func(at set.Place) bool { return visit(in.Plain.Member(at, &w.buf), 1) })
		return
	}
	it := &w.iterator
	it.Start(&in.Sorted, in.Sorted.Whole(), false)
	for member, ok := it.Next(); ok && visit(member, it.Score()); {
		member, ok = it.Next()
	}
}

// eachHashed is each with the members' hashes, whose lookups in t it has prefetched.
func (w *walker) eachHashed(in *Input, t members.Table, visit func(member []byte, hash uint64, score float64) bool) {
	if in.Len() <= members.BatchSize {
		w.each(in, func(member []byte, score float64) bool { return visit(member, t.Hash(member), score) })
		return
	}
	count := 0
	flush := func() bool {
		batch := w.hashes[:count]
		count = 0
		t.Prefetch(batch)
		for i, hash := range batch {
			if !visit(w.names[i], hash, w.scores[i]) {
				return false
			}
		}
		return true
	}
	w.each(in, func(member []byte, score float64) bool {
		if len(member) <= len(w.copies[count]) {
			member = append(w.copies[count][:0], member...)
		}
		w.names[count], w.hashes[count], w.scores[count] = member, t.Hash(member), score
		count++
		return count < len(w.names) || flush()
	})
	flush()
}

// eachAsked is each for a visit that looks the members up in some inputs. It has their hashes if any of those needs them.
func (w *walker) eachAsked(in *Input, asked []Input, visit func(member []byte, hash uint64, score float64) bool) {
	for i := range asked {
		if t, large := asked[i].table(); large {
			w.eachHashed(in, t, visit)
			return
		}
	}
	w.each(in, func(member []byte, score float64) bool { return visit(member, 0, score) })
}
