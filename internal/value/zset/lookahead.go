package zset

import (
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// lookahead walks a source a batch at a time, so that the cache misses of looking its members up in a table overlap.
type lookahead struct {
	count  int
	names  [members.BatchSize][]byte
	hashes [members.BatchSize]uint64
	scores [members.BatchSize]float64
	// Only a name that is as short as an integer's text can lie in the source's own buffer.
	copies [members.BatchSize]packed.Buffer
}

// walk passes visit each member of a source and its hash, having prefetched its lookup in t, until visit returns false.
func (a *lookahead) walk(from Source, t members.Table, visit func(member []byte, hash uint64, score float64) bool) {
	flush := func() bool {
		count := a.count
		a.count = 0
		t.Prefetch(a.hashes[:count])
		for i := range count {
			if !visit(a.names[i], a.hashes[i], a.scores[i]) {
				return false
			}
		}
		return true
	}
	for member, score := range from.All() {
		i := a.count
		if len(member) <= len(a.copies[i]) {
			member = append(a.copies[i][:0], member...)
		}
		a.names[i], a.hashes[i], a.scores[i] = member, t.Hash(member), score
		if a.count++; a.count == len(a.names) && !flush() {
			return
		}
	}
	flush()
}

// walkAsking is walk for a visit that looks each member up in some inputs, the first of them always.
func (a *lookahead) walkAsking(from Source, asked []Input, visit func(member []byte, score float64) bool) {
	if len(asked) > 0 {
		if t, large := asked[0].Table(); large {
			a.walk(from, t, func(member []byte, _ uint64, score float64) bool { return visit(member, score) })
			return
		}
	}
	from.All()(visit)
}
