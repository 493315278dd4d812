package zset

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/btree"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Span is a run of members, by the rank of the lowest.
type Span struct{ First, Count int }

// Whole returns the span of all the members.
func (z *Set) Whole() Span { return Span{0, z.Len()} }

// Part returns the count members that follow the first skip of a span or, in reverse, that precede the last skip.
func (s Span) Part(skip, count int, reverse bool) Span {
	if reverse {
		skip = s.Count - skip - count
	}
	return Span{s.First + skip, count}
}

func between(first, end int) Span { return Span{first, max(end-first, 0)} }

// ScoreBound is one end of a range of scores.
type ScoreBound struct {
	Score     float64
	Exclusive bool
}

// ScoreSpan returns the members whose scores lie in a range.
func (z *Set) ScoreSpan(low, high ScoreBound) Span {
	// Keys are dense, so an end that is past a score is the same as one that is before the next.
	from, to := keyOf(low.Score), keyOf(high.Score)
	if low.Exclusive {
		from++
	}
	if !high.Exclusive {
		to++
	}
	if z.IsSmall() {
		s := small(z.bytes)
		at, first := s.skipBelow(s.start(), from)
		_, count := s.skipBelow(at, to)
		return Span{first, count}
	}
	l := z.large()
	return between(l.countBefore(from, nil), l.countBefore(to, nil))
}

// skipBelow passes the members with a smaller key, and counts them.
func (s small) skipBelow(at int, key uint64) (next, count int) {
	for ; at < len(s) && keyOf(readScore(s, at)) < key; count++ {
		at = packed.Skip(s, s.nameAt(at))
	}
	return at, count
}

func (l large) countBefore(key uint64, before btree.Tiebreak) int {
	c := l.tree().Cursor(l.env.Heap)
	c.Seek(key, before)
	return c.Rank()
}

// NameBound is one end of a range of members.
type NameBound struct {
	Name      []byte
	Exclusive bool
	// Infinite is -1 for an end below every member and +1 for one above. Then the rest is ignored.
	Infinite int
}

// follows reports whether the bound lies after a member. If they are equal, orEqual is the answer.
func (b *NameBound) follows(member []byte, orEqual bool) bool {
	order := b.Infinite
	if order == 0 {
		order = bytes.Compare(b.Name, member)
	}
	return order > 0 || order == 0 && orEqual
}

// NameSpan returns the members that lie in a range, if all have the same score. If they do not, it returns
// some span, and all of them for a range with two infinite ends. It may leave out those past the first enough, or in
// reverse before the last enough.
func (z *Set) NameSpan(low, high NameBound, enough int, reverse bool) Span {
	if z.Len() == 0 {
		return Span{}
	}
	if !z.IsSmall() {
		l := z.large()
		return l.nameSpan(&low, &high, enough, reverse)
	}
	s := small(z.bytes)
	at, first := s.skipBefore(s.start(), &low, low.Exclusive)
	_, count := s.skipBefore(at, &high, !high.Exclusive)
	return Span{first, count}
}

func (s small) skipBefore(at int, bound *NameBound, orEqual bool) (next, count int) {
	var buf packed.Buffer
	for ; at < len(s) && bound.follows(s.name(at, &buf), orEqual); count++ {
		at = s.skip(at, 1)
	}
	return at, count
}

// nameSpan searches for the far end only if the range has too few members, since each step of that is a cache miss.
func (l large) nameSpan(low, high *NameBound, enough int, reverse bool) Span {
	if reverse {
		end := l.countBeforeName(high, !high.Exclusive)
		if 0 < enough && enough <= end && !low.follows(l.nameAt(end-enough), low.Exclusive) {
			return Span{end - enough, enough}
		}
		return between(l.countBeforeName(low, low.Exclusive), end)
	}
	c := l.tree().Cursor(l.env.Heap)
	if low.Infinite < 0 {
		c.SeekRank(0)
	} else {
		c.SeekEntry(l.precedes(low, low.Exclusive))
	}
	first := c.Rank()
	if 0 < enough && enough <= l.table().Len()-first && high.follows(l.nameAt(first+enough-1), !high.Exclusive) {
		return Span{first, enough}
	}
	if high.Infinite != 0 {
		return between(first, l.countBeforeName(high, false))
	}
	c.SeekEntryAhead(l.precedes(high, !high.Exclusive))
	return between(first, c.Rank())
}

// precedes returns the tiebreak that accepts the entries before a bound.
func (l large) precedes(bound *NameBound, orEqual bool) btree.Tiebreak {
	return func(entry mem.Ref) bool { return bound.follows(members.Name(l.env.Heap, entry), orEqual) }
}

func (l large) nameAt(rank int) []byte {
	var entry [1]mem.Ref
	c := l.tree().Cursor(l.env.Heap)
	c.SeekRank(rank)
	return l.table().Name(c.Next(entry[:0], 1)[0])
}

func (l large) countBeforeName(bound *NameBound, orEqual bool) int {
	if bound.Infinite != 0 {
		return max(bound.Infinite, 0) * l.table().Len()
	}
	c := l.tree().Cursor(l.env.Heap)
	c.SeekEntry(l.precedes(bound, orEqual))
	return c.Rank()
}
