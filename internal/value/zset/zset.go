package zset

import (
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// EmptyBytes is the length of a new set's body, which is all zeros.
	EmptyBytes = 1

	// A first byte below these is the count of a small form.
	wideMark  = 254 // a small form whose count is in the next four bytes
	largeMark = 255

	maxSmallBytes = 1 << 30
)

// Limits says how big a set may be in the small form. A set that has left that form never returns to it.
type Limits struct{ Members, MemberBytes int }

// Set is a handle on a sorted set. It is valid while the body changes only through it.
type Set struct {
	body  value.Body
	bytes []byte
}

// Open returns the set in a body.
func Open(body value.Body) Set { return Set{body, body.Bytes()} }

// Attach is Open in place. Copying a handle that has just been filled in stalls the processor.
func (z *Set) Attach(body value.Body) { z.body, z.bytes = body, body.Bytes() }

// Create makes a body an empty set.
func Create(body value.Body) Set {
	clear(body.Resize(EmptyBytes))
	return Open(body)
}

func isSmall(body []byte) bool { return body[0] != largeMark }

// IsSmall reports whether the set is packed in its body, where any operation may read all of it.
func (z *Set) IsSmall() bool { return isSmall(z.bytes) }

// Len returns the number of members.
func (z *Set) Len() int { return Type{}.Len(z.bytes) }

// Score returns a member's score, and whether it is present.
func (z *Set) Score(member []byte) (float64, bool) {
	if !z.IsSmall() {
		l := z.large()
		if entry := l.table().Find(l.table().Hash(member), member); entry != 0 {
			return scoreOf(l.env.Heap, entry), true
		}
		return 0, false
	}
	at, _, _ := small(z.bytes).find(member)
	if at < 0 {
		return 0, false
	}
	return readScore(z.bytes, at), true
}

// Rank returns how many members come before one, its score, and whether it is present.
func (z *Set) Rank(member []byte) (rank int, score float64, ok bool) {
	if !z.IsSmall() {
		l := z.large()
		return l.rank(member)
	}
	at, _, rank := small(z.bytes).find(member)
	if at < 0 {
		return 0, 0, false
	}
	return rank, readScore(z.bytes, at), true
}

// Update gives a member a score, adding the member if need be, as far as a rule allows. Unless the outcome is
// Refused or NotANumber, it returns the score that the rule arrived at.
func (z *Set) Update(member []byte, score float64, rule Rule, limits Limits) (float64, Outcome) {
	if z.IsSmall() {
		if at, next, _ := small(z.bytes).find(member); at >= 0 {
			score, outcome := rule.apply(readScore(z.bytes, at), score)
			if outcome == Moved {
				z.moveSmall(at, next, member, score)
			}
			return score, outcome
		}
		if rule&OnlyExisting != 0 {
			return 0, Refused
		}
		if z.staysSmall(member, limits) {
			z.insertSmall(small(z.bytes).placeFor(member, score), member, score)
			return score, Added
		}
		z.expand()
	}
	l := z.large()
	return l.update(member, score, rule)
}

// Append adds a member that comes after all those present.
func (z *Set) Append(member []byte, score float64, limits Limits) {
	if z.IsSmall() {
		if z.staysSmall(member, limits) {
			z.insertSmall(len(z.bytes), member, score)
			return
		}
		z.expand()
	}
	l := z.large()
	l.link(l.newEntry(l.table().Hash(member), member, score), score)
}

func (z *Set) staysSmall(member []byte, limits Limits) bool {
	return z.Len() < limits.Members && len(member) <= limits.MemberBytes && len(z.bytes)+len(member) <= maxSmallBytes
}

// Reserve takes the large form at once if so many members would need it.
func (z *Set) Reserve(members int, limits Limits) {
	if members > limits.Members && z.IsSmall() {
		z.expand()
	}
}

// Remove removes a member, and reports whether it was present.
func (z *Set) Remove(member []byte) bool {
	if !z.IsSmall() {
		l := z.large()
		return l.remove(member)
	}
	at, next, _ := small(z.bytes).find(member)
	if at >= 0 {
		z.cutSmall(at, next, 1)
	}
	return at >= 0
}

// RemoveSpan removes the members of a span.
func (z *Set) RemoveSpan(span Span) {
	if !z.IsSmall() {
		l := z.large()
		l.removeSpan(span)
		return
	}
	s := small(z.bytes)
	at := s.skip(s.start(), span.First)
	z.cutSmall(at, s.skip(at, span.Count), span.Count)
}
