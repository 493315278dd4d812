package set

import (
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Limits is how far the compact forms go.
type Limits struct {
	Integers    int // members of a set of integers
	Packed      int // members of a packed set
	MemberBytes int // of each member of a packed set
}

// maxCompactBytes bounds a compact form whatever the Limits.
const maxCompactBytes = 1 << 30

func (l Limits) holdsIntegers(count int) bool { return count <= min(l.Integers, maxCompactBytes/8) }
func (l Limits) holdsPacked(count int) bool   { return count <= min(l.Packed, maxPackedLen) }
func (l Limits) mayBeCompact(count int) bool  { return l.holdsIntegers(count) || l.holdsPacked(count) }

// Empty returns the body of a new set that is about to be given count members, starting with first.
func Empty(first []byte, count int, l Limits) (body [headerBytes]byte) {
	if _, ok := number.ParseInt(first); ok && l.holdsIntegers(count) {
		setHeader(body[:], narrowHeader)
	} else {
		setHeader(body[:], packedHeader)
	}
	return body
}

// canPack reports whether the members would fit the packed form, with room for some more.
func (s Set) canPack(more int, l Limits) bool {
	if !l.holdsPacked(s.Len()+more) || s.Bytes() > maxCompactBytes {
		return false
	}
	for member := range s.All() {
		if len(member) > l.MemberBytes {
			return false
		}
	}
	return true
}

func toPacked(b value.Body) {
	s := view(b)
	body := make([]byte, headerBytes, headerBytes+s.Bytes()+s.Len())
	setHeader(body, packedHeader+s.Len())
	for member := range s.All() {
		end := len(body)
		body = append(body, make([]byte, packed.Size(member))...)
		packed.Put(body[end:], member)
	}
	Type{}.Free(s.env, b.Bytes())
	copy(b.Resize(len(body)), body)
}

func toTable(b value.Body) {
	var body [headerBytes + members.RootBytes]byte
	setHeader(body[:], tableHeader)
	t := members.Create(b.Env(), body[headerBytes:])
	for member := range view(b).All() {
		insert(t, t.Hash(member), member)
	}
	copy(b.Resize(len(body)), body[:])
}

// Repack moves a table back to the packed form if it fits.
func Repack(b value.Body, l Limits) {
	if s := view(b); s.form() == tableForm && s.canPack(0, l) {
		toPacked(b)
	}
}
