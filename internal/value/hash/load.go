package hash

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Field is all that a hash keeps of a field.
type Field struct {
	Name, Text []byte
	Deadline   int64
}

// Fields yields every field. Each is valid until the next, and may be part of bufs.
func (h *Hash) Fields(bufs *Buffers) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		if h.IsLarge() {
			t := h.table()
			for entry := range t.All() {
				if tail := tailOf(t.heap, entry); !yield(Field{members.Name(t.heap, entry), tail.text, tail.deadline()}) {
					return
				}
			}
			return
		}
		for at := h.first(); at < len(h.body); {
			var f Field
			f.Name, at = packed.Read(h.body, at, &bufs.Name)
			if f.Text, at = packed.Read(h.body, at, &bufs.Text); h.form() == timed {
				f.Deadline, at, _ = packed.ReadInt(h.body, at)
			}
			if !yield(f) {
				return
			}
		}
	}
}

// Append adds a field that the hash does not have. Appending what Fields yields gives the same order again.
func (h *Hash) Append(f Field, limits Limits) {
	size := packed.Size(f.Name) + packed.Size(f.Text)
	if !h.IsLarge() && (h.Len() >= limits.Fields || max(len(f.Name), len(f.Text)) > limits.Bytes || len(h.body)+size > maxPackedBytes) {
		h.unpack()
	}
	if h.IsLarge() {
		t := h.table()
		t.Insert(t.Hash(f.Name), t.newEntry(f.Name, f.Text, f.Deadline))
		return
	}
	if f.Deadline != NoDeadline {
		h.AllowDeadlines()
	}
	h.makeRoomToCount()
	at := len(h.body)
	if f.Deadline != NoDeadline {
		at = h.placeFor(f.Deadline + 1)
	}
	if h.form() == timed {
		size += packed.SizeInt(f.Deadline)
	}
	h.splice(at, 0, size)
	at += packed.Put(h.body[at:], f.Name)
	if at += packed.Put(h.body[at:], f.Text); h.form() == timed {
		packed.PutInt(h.body[at:], f.Deadline)
		h.noteDue()
	}
	h.setLen(h.Len() + 1)
}

// AppendTiny is Append for several fields at once, if they have no deadlines and the hash can stay in the tiny form.
// It reports whether it could.
func (h *Hash) AppendTiny(fields []Field, limits Limits) bool {
	count, room := h.Len()+len(fields), 0
	for i := range fields {
		f := &fields[i]
		if room += len(f.Name) + len(f.Text) + 2*packed.MaxHeadSize; max(len(f.Name), len(f.Text)) > limits.Bytes || f.Deadline != NoDeadline {
			return false
		}
	}
	at := len(h.body)
	if h.form() != tiny || count > min(limits.Fields, int(tiny)) || at+room > maxPackedBytes {
		return false
	}
	body := h.home.Resize(at + room)
	for i := range fields {
		at += packed.Put(body[at:], fields[i].Name)
		at += packed.Put(body[at:], fields[i].Text)
	}
	h.body = h.home.Resize(at)
	h.setLen(count)
	return true
}
