package set

import (
	"encoding/binary"
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Headers.
const (
	headerBytes = 2

	tableHeader  = 0
	narrowHeader = 1
	packedHeader = 9

	maxPackedLen = 1<<(8*headerBytes) - 1 - packedHeader
)

type form uint8

const (
	integerForm form = iota
	packedForm
	tableForm
)

// Set is a view of a set, for reading. It is valid until the set changes. The zero value is an empty set.
// With any more fields, the compiler would no longer keep one in registers.
type Set struct {
	env  *value.Env
	body []byte
}

// Place names a member until its set changes: an entry of the table, an offset in the packed sequence, or an
// index among the integers. A compact form's first member is at 0.
type Place = mem.Ref

// Open returns the set in a body.
func Open(env *value.Env, body []byte) Set { return Set{env, body} }

func (s Set) header() int {
	if len(s.body) < headerBytes {
		return narrowHeader
	}
	return int(binary.LittleEndian.Uint16(s.body))
}

func (s Set) form() form {
	switch header := s.header(); {
	case header == tableHeader:
		return tableForm
	case header < packedHeader:
		return integerForm
	}
	return packedForm
}

// data returns what follows the header.
func (s Set) data() []byte { return s.body[min(headerBytes, len(s.body)):] }

func (s Set) packedLen() int { return s.header() - packedHeader }

func view(b value.Body) Set { return Open(b.Env(), b.Bytes()) }

func setHeader(body []byte, header int) { binary.LittleEndian.PutUint16(body, uint16(header)) }

func (s Set) integers() integers   { return integers{s.data(), s.header()} }
func (s Set) table() members.Table { return members.Open(s.env, s.data()) }

// IsLarge reports whether the set is a table.
func (s Set) IsLarge() bool { return s.form() == tableForm }

// Table returns the table of a set that is in that form.
func (s Set) Table() (members.Table, bool) {
	if s.form() != tableForm {
		return members.Table{}, false
	}
	return s.table(), true
}

// Len returns the number of members.
func (s Set) Len() int {
	switch s.form() {
	case integerForm:
		return s.integers().len()
	case packedForm:
		return s.packedLen()
	default:
		return members.Len(s.data())
	}
}

// Has reports whether a string is a member.
func (s Set) Has(member []byte) bool {
	_, found := s.find(member)
	return found
}

func (s Set) find(member []byte) (Place, bool) {
	switch s.form() {
	case integerForm:
		n, ok := number.ParseInt(member)
		if !ok {
			return 0, false
		}
		i, found := s.integers().search(n)
		return Place(i), found
	case packedForm:
		at := packed.Find(s.data(), member, 1)
		return Place(at), at >= 0
	default:
		t := s.table()
		entry := t.Find(t.Hash(member), member)
		return entry, entry != 0
	}
}

// HasEach passes report the answer of Has for each string in turn. Their cache misses overlap.
func (s Set) HasEach(candidates [][]byte, report func(bool)) {
	if t, large := s.Table(); large {
		for i, hash := range t.Hashes(candidates, 1) {
			report(t.Find(hash, candidates[i]) != 0)
		}
		return
	}
	for _, candidate := range candidates {
		report(s.Has(candidate))
	}
}

// Member returns the member at a place. It is part of the set or of buf.
func (s Set) Member(at Place, buf *packed.Buffer) []byte {
	switch s.form() {
	case integerForm:
		return number.AppendInt(buf[:0], s.integers().at(int(at)))
	case packedForm:
		member, _ := packed.Read(s.data(), int(at), buf)
		return member
	default:
		return members.Name(s.env.Heap, at)
	}
}

// Skip returns the place n members further on in a compact form.
func (s Set) Skip(from Place, n int) Place {
	if s.form() == integerForm {
		return from + Place(n)
	}
	return Place(packed.SkipN(s.data(), int(from), n))
}

// EachPlace passes every member's place to yield, until that returns false.
func (s Set) EachPlace(yield func(Place) bool) {
	switch s.form() {
	case integerForm:
		for i := range s.Len() {
			if !yield(Place(i)) {
				return
			}
		}
	case packedForm:
		for data, at := s.data(), 0; at < len(data) && yield(Place(at)); {
			at = packed.Skip(data, at)
		}
	default:
		for entry := range s.table().All() {
			if !yield(entry) {
				return
			}
		}
	}
}

// All yields every member. Each is valid until the next.
func (s Set) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buf packed.Buffer
		s.EachPlace(func(at Place) bool { return yield(s.Member(at, &buf)) })
	}
}
