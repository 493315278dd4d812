package zset

import (
	"github.com/sorreldb/sorrel/internal/btree"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

const (
	tableAt    = EmptyBytes
	treeAt     = tableAt + members.RootBytes
	largeBytes = treeAt + btree.RootBytes
)

// large is a handle on a body in the large form.
type large struct {
	env  *value.Env
	body *[largeBytes]byte
}

func openLarge(env *value.Env, body []byte) large { return large{env, (*[largeBytes]byte)(body)} }

func (l large) table() members.Table { return members.Open(l.env, l.body[tableAt:]) }
func (l large) tree() *btree.Tree    { return mem.Overlay[btree.Tree](l.body[treeAt:]) }

// createLarge returns a body in the large form, with no members.
func createLarge(env *value.Env) ([]byte, large) {
	body := make([]byte, largeBytes)
	body[0] = largeMark
	return body, openLarge(env, body)
}

func (z *Set) large() large { return openLarge(z.body.Env(), z.bytes) }

// expand changes the small form to the large.
func (z *Set) expand() {
	body, l := createLarge(z.body.Env())
	var buf packed.Buffer
	s := small(z.bytes)
	for at := s.start(); at < len(s); at = s.skip(at, 1) {
		member, score := s.name(at, &buf), readScore(s, at)
		l.link(l.newEntry(l.table().Hash(member), member, score), score)
	}
	z.bytes = z.body.Resize(largeBytes)
	copy(z.bytes, body)
}

func scoreOf(h *mem.Heap, entry mem.Ref) float64 {
	tail := members.Tail(h, entry)
	at := int(tail - entry)
	return readScore(h.Bytes(entry, at+scoreSize(*mem.At[byte](h, tail))), at)
}

// setScore changes an entry's score in the table alone. It returns the entry, which is a new one if the score
// needs more room.
func (l large) setScore(hash uint64, entry mem.Ref, score float64) mem.Ref {
	var buf [maxScoreBytes]byte
	encoded, at := encodeScore(&buf, score), members.Tail(l.env.Heap, entry)
	if int(at-entry)+len(encoded) <= l.env.BlockBytes(entry) {
		copy(l.env.Bytes(at, len(encoded)), encoded)
		return entry
	}
	grown, tail := l.table().NewEntry(l.table().Name(entry), len(encoded))
	copy(tail, encoded)
	l.table().Replace(hash, entry, grown)
	return grown
}

// below returns the tiebreak that finds a member's place among those with the same score.
func (l large) below(member []byte) btree.Tiebreak {
	return func(other mem.Ref) bool { return string(members.Name(l.env.Heap, other)) < string(member) }
}

// looseEntry returns an entry that is in neither the table nor the tree.
func (l large) looseEntry(member []byte, score float64) mem.Ref {
	var buf [maxScoreBytes]byte
	encoded := encodeScore(&buf, score)
	entry, tail := l.table().NewEntry(member, len(encoded))
	copy(tail, encoded)
	return entry
}

// newEntry adds a member to the table alone.
func (l large) newEntry(hash uint64, member []byte, score float64) mem.Ref {
	entry := l.looseEntry(member, score)
	l.table().Insert(hash, entry)
	return entry
}

// link adds an entry of the table at the end of the tree.
func (l large) link(entry mem.Ref, score float64) {
	c := l.tree().Cursor(l.env.Heap)
	c.SeekEnd()
	c.Insert(l.env.Cache, keyOf(score), entry)
}

func (l large) rank(member []byte) (rank int, score float64, ok bool) {
	entry := l.table().Find(l.table().Hash(member), member)
	if entry == 0 {
		return 0, 0, false
	}
	score = scoreOf(l.env.Heap, entry)
	c := l.tree().Cursor(l.env.Heap)
	c.Find(keyOf(score), entry, l.below(member))
	return c.Rank(), score, true
}

func (l large) update(member []byte, score float64, rule Rule) (float64, Outcome) {
	hash, c := l.table().Hash(member), l.tree().Cursor(l.env.Heap)
	entry := l.table().Find(hash, member)
	if entry == 0 {
		if rule&OnlyExisting != 0 {
			return 0, Refused
		}
		c.Seek(keyOf(score), l.below(member))
		c.Insert(l.env.Cache, keyOf(score), l.newEntry(hash, member, score))
		return score, Added
	}
	old := scoreOf(l.env.Heap, entry)
	score, outcome := rule.apply(old, score)
	if outcome == Moved {
		c.Find(keyOf(old), entry, l.below(member))
		if grown := l.setScore(hash, entry, score); grown != entry {
			c.Replace(grown)
		}
		c.Rekey(l.env.Cache, keyOf(score), l.below(member))
	}
	return score, outcome
}

func (l large) remove(member []byte) bool {
	hash := l.table().Hash(member)
	entry := l.table().Find(hash, member)
	if entry == 0 {
		return false
	}
	c := l.tree().Cursor(l.env.Heap)
	c.Find(keyOf(scoreOf(l.env.Heap, entry)), entry, l.below(member))
	c.Delete(l.env.Cache, 1)
	l.table().Delete(hash, entry)
	return true
}

// removeSpan works a leaf at a time, and overlaps the cache misses of each.
func (l large) removeSpan(span Span) {
	var refs [members.BatchSize]mem.Ref
	var hashes [members.BatchSize]uint64
	for c := l.tree().Cursor(l.env.Heap); span.Count > 0; {
		c.SeekRank(span.First)
		ahead := c
		entries := ahead.Next(refs[:0], min(span.Count, len(refs)))
		l.env.Prefetch(entries)
		span.Count -= c.Delete(l.env.Cache, len(entries))
		for i, entry := range entries {
			hashes[i] = l.table().HashOf(entry)
		}
		l.table().Prefetch(hashes[:len(entries)])
		for i, entry := range entries {
			l.table().Delete(hashes[i], entry)
		}
	}
}
