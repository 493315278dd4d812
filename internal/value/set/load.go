package set

import (
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
)

// IsPacked reports whether the set keeps its members in the order in which they came.
func (s Set) IsPacked() bool { return s.form() == packedForm }

// AppendPacked adds distinct strings that are not members, if the set is packed and can stay so, and reports whether
// it did.
func AppendPacked(b value.Body, added [][]byte, l Limits) bool {
	s := view(b)
	if s.form() != packedForm || !l.holdsPacked(s.Len()+len(added)) {
		return false
	}
	at, size := headerBytes+len(s.data()), 0
	for _, member := range added {
		if len(member) > min(l.MemberBytes, maxCompactBytes-len(s.data())-size) {
			return false
		}
		size += packed.Size(member)
	}
	header := s.header()
	body := b.Resize(at + size)
	for _, member := range added {
		at += packed.Put(body[at:], member)
	}
	setHeader(body, header+len(added))
	return true
}
