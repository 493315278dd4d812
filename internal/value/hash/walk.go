package hash

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Place names a field until the next change. In the large form it is the field's entry in the Table. In a packed
// form the first field is at 0, and Skip finds the others.
type Place = mem.Ref

// Buffers holds a name and a value that are stored as integers.
type Buffers struct{ Name, Text packed.Buffer }

// Table returns the table of a hash in the large form, to choose places from.
func (h *Hash) Table() (t members.Table, ok bool) {
	if !h.IsLarge() {
		return t, false
	}
	return h.table().Table, true
}

// Skip returns the place n fields further on in a packed form.
func (h *Hash) Skip(from Place, n int) Place {
	return Place(packed.SkipN(h.body[h.first():], int(from), n*h.stride()))
}

// At returns a field's name and value, which may be part of bufs.
func (h *Hash) At(place Place, bufs *Buffers) (name, text []byte) {
	if h.IsLarge() {
		heap := h.home.Env().Heap
		return members.Name(heap, place), tailOf(heap, place).text
	}
	name, at := packed.Read(h.body, h.first()+int(place), &bufs.Name)
	text, _ = packed.Read(h.body, at, &bufs.Text)
	return name, text
}

// NameAt is At for the name alone.
func (h *Hash) NameAt(place Place, buf *packed.Buffer) []byte {
	if h.IsLarge() {
		return members.Name(h.home.Env().Heap, place)
	}
	name, _ := packed.Read(h.body, h.first()+int(place), buf)
	return name
}

// Reader reads the fields of a packed form in order. Unlike an iterator, it leaves its buffers on the stack.
type Reader struct {
	rest         []byte
	hasDeadlines bool
}

// Reader returns a reader at the first field. The hash must not change while it is used.
func (h *Hash) Reader() Reader { return Reader{h.body[h.first():], h.form() == timed} }

// Next returns the next field's name and value, which may be part of bufs. There must be one.
func (r *Reader) Next(bufs *Buffers) (name, text []byte) {
	name, at := packed.Read(r.rest, 0, &bufs.Name)
	if text, at = packed.Read(r.rest, at, &bufs.Text); r.hasDeadlines {
		at = packed.Skip(r.rest, at)
	}
	r.rest = r.rest[at:]
	return name, text
}

// Large yields the name and value of each field of the large form. The hash must not change meanwhile.
func (h *Hash) Large() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, text []byte) bool) {
		t := h.table()
		for entry := range t.All() {
			if !yield(members.Name(t.heap, entry), tailOf(t.heap, entry).text) {
				return
			}
		}
	}
}
