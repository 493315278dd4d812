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

// NameAt returns a field's name, which may be part of buf.
func (h *Hash) NameAt(at Place, buf *packed.Buffer) []byte {
	if h.IsLarge() {
		return members.Name(h.home.Env().Heap, at)
	}
	name, _ := packed.Read(h.body[h.first():], int(at), buf)
	return name
}

// TextAt returns a field's value, which may be part of buf.
func (h *Hash) TextAt(at Place, buf *packed.Buffer) []byte {
	if h.IsLarge() {
		return tailOf(h.home.Env().Heap, at).text
	}
	text, _ := packed.Read(h.body, packed.Skip(h.body, h.first()+int(at)), buf)
	return text
}

// Packed yields the name and value of each field of a packed form, which may be part of bufs. It is apart from
// Large so that it inlines, and bufs stays on the stack. The hash must not change meanwhile.
func (h *Hash) Packed(bufs *Buffers) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, text []byte) bool) {
		body, hasDeadlines := h.body, h.form() == timed
		for at := h.first(); at < len(body); {
			var name, text []byte
			name, at = packed.Read(body, at, &bufs.Name)
			text, at = packed.Read(body, at, &bufs.Text)
			if !yield(name, text) {
				return
			}
			if hasDeadlines {
				at = packed.Skip(body, at)
			}
		}
	}
}

// Large is Packed for the large form.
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
