package zset

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/packed"
)

// small is a body in the small form. A member is named by the offset of its score.
type small []byte

const wideCountBytes = 4

// start returns the offset of the first member.
func (s small) start() int {
	if s[0] == wideMark {
		return 1 + wideCountBytes
	}
	return 1
}

func (s small) count() int {
	if s[0] == wideMark {
		return int(binary.LittleEndian.Uint32(s[1:]))
	}
	return int(s[0])
}

func (z *Set) setCount(n int) {
	if z.bytes[0] != wideMark {
		if z.bytes[0] = byte(n); n < wideMark {
			return
		}
		z.bytes = packed.Splice(z.body, 1, 0, wideCountBytes)
	}
	binary.LittleEndian.PutUint32(z.bytes[1:], uint32(n))
}

func (s small) nameAt(at int) int { return at + scoreSize(s[at]) }

func (s small) name(at int, buf *packed.Buffer) []byte {
	name, _ := packed.Read(s, s.nameAt(at), buf)
	return name
}

// skip returns the offset that is n members on.
func (s small) skip(at, n int) int {
	for range n {
		at = packed.Skip(s, s.nameAt(at))
	}
	return at
}

// find returns where a member starts and ends, and its rank. It starts at -1 if it is absent.
func (s small) find(member []byte) (at, next, rank int) {
	var needle packed.Needle
	needle.Set(member)
	for at = s.start(); at < len(s); at, rank = next, rank+1 {
		name := s.nameAt(at)
		if next = packed.Skip(s, name); needle.Matches(s, name, next) {
			return at, next, rank
		}
	}
	return -1, 0, 0
}

// placeFor returns the offset of the first member that comes after the one given.
func (s small) placeFor(member []byte, score float64) int {
	var buf packed.Buffer
	at := s.start()
	for ; at < len(s); at = packed.Skip(s, s.nameAt(at)) {
		if other := readScore(s, at); other > score || other == score && string(s.name(at, &buf)) > string(member) {
			break
		}
	}
	return at
}

// overwrite writes a member in the place of some bytes.
func (z *Set) overwrite(at, oldSize int, member []byte, score float64) {
	if score == 0 {
		score = 0 // and not -0
	}
	var buf [maxScoreBytes]byte
	encoded := encodeScore(&buf, score)
	if size := len(encoded) + packed.Size(member); size != oldSize {
		z.bytes = packed.Splice(z.body, at, oldSize, size)
	}
	at += copy(z.bytes[at:], encoded)
	packed.Put(z.bytes[at:], member)
}

func (z *Set) insertSmall(at int, member []byte, score float64) {
	z.overwrite(at, 0, member, score)
	z.setCount(z.Len() + 1)
}

// moveSmall gives another score to the member between two offsets. It shifts only the members that it passes,
// unless the score's size changes.
func (z *Set) moveSmall(at, next int, member []byte, score float64) {
	s, size := small(z.bytes), next-at
	to := s.placeFor(member, score)
	if to <= at {
		copy(s[to+size:], s[to:at])
	} else {
		copy(s[at:], s[next:to])
		to -= size
	}
	z.overwrite(to, size, member, score)
}

// cutSmall removes the count members between two offsets.
func (z *Set) cutSmall(at, next, count int) {
	z.bytes = packed.Splice(z.body, at, next-at, 0)
	z.setCount(z.Len() - count)
}
