package hash

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/table"
)

// In the packed forms a field is named by the offset of its name in the body.

// stride returns the number of elements in a field.
func (h *Hash) stride() int {
	if h.form() == timed {
		return 3
	}
	return 2
}

// find returns a field's offset, or -1.
func (h *Hash) find(name []byte) int {
	first := h.first()
	at := packed.Find(h.body[first:], name, h.stride())
	if at < 0 {
		return -1
	}
	return first + at
}

func (h *Hash) splice(at, remove, insert int) { h.body = packed.Splice(h.home, at, remove, insert) }

// setPacked changes a field's value where it is, or adds the field at the end with no deadline.
func (h *Hash) setPacked(name, text []byte) (at int, added bool) {
	if at = h.find(name); at >= 0 {
		from := packed.Skip(h.body, at)
		if had, size := packed.Skip(h.body, from)-from, packed.Size(text); size != had {
			h.splice(from, had, size)
		}
		packed.Put(h.body[from:], text)
		return at, false
	}
	h.makeRoomToCount()
	at = len(h.body)
	size := packed.Size(name) + packed.Size(text)
	if h.form() == timed {
		h.body = h.home.Resize(at + size + packed.SizeInt(NoDeadline))
		packed.PutInt(h.body[at+size:], NoDeadline)
	} else {
		h.body = h.home.Resize(at + size)
	}
	packed.Put(h.body[at+packed.Put(h.body[at:], name):], text)
	h.setLen(h.Len() + 1)
	return at, true
}

// cut removes the fields between two offsets.
func (h *Hash) cut(from, to, fields int) {
	h.splice(from, to-from, 0)
	if h.setLen(h.Len() - fields); h.form() == timed {
		h.noteDue()
	}
}

// AllowDeadlines moves a tiny or plain hash on to the timed form. Setting a deadline does so too, but Redis shows the
// change after any attempt at one.
func (h *Hash) AllowDeadlines() {
	if len(h.body) == 0 || h.form() >= timed {
		return
	}
	// The old fields move to the far end, so that writing the longer ones never overtakes reading them.
	first, fields := h.first(), h.Len()
	growth := afterDue - first + fields*packed.SizeInt(NoDeadline)
	h.splice(first, 0, growth)
	for from, to := first+growth, afterDue; from < len(h.body); {
		next := packed.SkipN(h.body, from, 2)
		to += copy(h.body[to:], h.body[from:next])
		to += packed.PutInt(h.body[to:], NoDeadline)
		from = next
	}
	h.noteDue()
	h.body[0] = byte(timed)
	h.setLen(fields)
}

// deadlineAt returns the deadline of a field in the timed form, and the offset of the next field.
func (h *Hash) deadlineAt(at int) (deadline int64, next int) {
	deadline, next, _ = packed.ReadInt(h.body, packed.SkipN(h.body, at, 2))
	return deadline, next
}

// noteDue brings the timed form's header up to date with its first field.
func (h *Hash) noteDue() {
	deadline := int64(NoDeadline)
	if len(h.body) > afterDue {
		deadline, _ = h.deadlineAt(afterDue)
	}
	binary.LittleEndian.PutUint64(h.body[afterCount:], uint64(dueAfter(deadline)))
}

func dueAfter(deadline int64) int64 {
	if deadline == NoDeadline {
		return table.Never
	}
	return deadline + 1
}

// reschedule gives a field of the timed form a deadline, and moves it to where that belongs.
func (h *Hash) reschedule(at int, deadline int64) {
	old, end := h.deadlineAt(at)
	if old == NoDeadline && deadline == NoDeadline {
		return
	}
	to := h.placeFor(deadline)
	var room [160]byte // enough under the default limits
	pair := append(room[:0], h.body[at:packed.SkipN(h.body, at, 2)]...)
	size := len(pair) + packed.SizeInt(deadline)
	h.splice(at, end-at, size)
	if to <= at {
		copy(h.body[to+size:], h.body[to:at])
	} else {
		to -= end - at
		copy(h.body[at:to], h.body[at+size:])
	}
	packed.PutInt(h.body[to+copy(h.body[to:], pair):], deadline)
	h.noteDue()
}

// placeFor returns the offset that a field with a deadline goes to: before any with the same one, but after
// all the others if it has none.
func (h *Hash) placeFor(deadline int64) int {
	if deadline == NoDeadline {
		return len(h.body)
	}
	at := afterDue
	for at < len(h.body) {
		other, next := h.deadlineAt(at)
		if other == NoDeadline || other >= deadline {
			break
		}
		at = next
	}
	return at
}

func (h *Hash) expirePacked(now int64, limit int, removed func(name []byte)) {
	var buf packed.Buffer
	at, fields := afterDue, 0
	for ; at < len(h.body) && fields < limit; fields++ {
		deadline, next := h.deadlineAt(at)
		if dueAfter(deadline) > now {
			break
		}
		name, _ := packed.Read(h.body, at, &buf)
		removed(name)
		at = next
	}
	h.cut(afterDue, at, fields)
}
