package set

import (
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
)

// IsPacked reports whether the set keeps its members in the order in which they came.
func (s Set) IsPacked() bool { return s.form == packedForm }

// AppendPacked adds a string that is not a member, if the set is packed and can stay so, and reports whether it did.
func AppendPacked(b value.Body, member []byte, l Limits) bool {
	s := view(b)
	if s.form != packedForm || !l.holdsPacked(s.Len()+1) || len(member) > min(l.MemberBytes, maxCompactBytes-len(s.data)) {
		return false
	}
	end := headerBytes + len(s.data)
	body := b.Resize(end + packed.Size(member))
	packed.Put(body[end:], member)
	setHeader(body, packedHeader+int(s.param)+1)
	return true
}
