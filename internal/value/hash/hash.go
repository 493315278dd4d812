package hash

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// maxPackedBytes holds whatever the Limits are. It also keeps the count within the header.
const maxPackedBytes = 1 << 30

const (
	// NoDeadline is the deadline of a field that does not expire.
	NoDeadline = 0
	// KeepDeadline asks Set to leave a field's deadline as it is.
	KeepDeadline = -1
	// MaxDeadline is the latest deadline that Redis accepts.
	MaxDeadline = 1<<46 - 1
)

// Limits says how large a hash may be and stay packed.
type Limits struct {
	Fields int
	// Bytes is the length of the longest name or value.
	Bytes int
}

// Hash is a handle on a hash. It is valid until the body is changed by other means. Names and values that it
// returns are valid until the next change, and may not be passed to one.
type Hash struct {
	home value.Body
	body []byte
}

// Empty returns the body of a hash with no fields.
func Empty() []byte { return []byte{0} }

// Open returns the hash that lives in b. The zero Hash reads as an empty one, and cannot be added to.
func Open(b value.Body) Hash { return Hash{b, b.Bytes()} }

// Attach is Open in place. Copying a handle that has just been filled in stalls the processor.
func (h *Hash) Attach(b value.Body) { h.home, h.body = b, b.Bytes() }

// IsLarge reports whether the hash has the large form.
func (h *Hash) IsLarge() bool { return h.form() == large }

// Bytes estimates the size of all the names and values.
func (h *Hash) Bytes() int {
	if h.IsLarge() {
		return h.table().EntryBytes()
	}
	return len(h.body)
}

// AccessCost estimates the work of finding and changing one field, beyond a constant, in bytes copied.
func (h *Hash) AccessCost() int {
	if h.IsLarge() {
		return 0
	}
	return 16*h.Len() + len(h.body)/8
}

// Get returns a field's value, which may be part of buf.
func (h *Hash) Get(name []byte, buf *packed.Buffer) (text []byte, found bool) {
	text, stored := h.Locate(name, buf)
	return text, stored != nil
}

// Stored is a field's value in the form that the hash keeps it in, or nil for no field.
type Stored []byte

// Locate is Get for a value that may then be replaced by Update.
func (h *Hash) Locate(name []byte, buf *packed.Buffer) (text []byte, stored Stored) {
	if h.IsLarge() {
		t := h.table()
		entry := t.Find(t.Hash(name), name)
		if entry == 0 {
			return nil, nil
		}
		text = tailOf(t.heap, entry).text
		return text, text
	}
	at := h.find(name)
	if at < 0 {
		return nil, nil
	}
	at = packed.Skip(h.body, at)
	text, next := packed.Read(h.body, at, buf)
	return text, h.body[at:next]
}

// Update is Set with KeepDeadline, for what Locate has just found. A value of the same size needs no second search.
func (h *Hash) Update(name []byte, old Stored, text []byte, limits Limits) {
	switch large := h.IsLarge(); {
	case old != nil && large && len(text) == len(old):
		copy(old, text)
	case old != nil && !large && packed.Size(text) == len(old) && max(len(name), len(text)) <= limits.Bytes && h.Len() <= limits.Fields:
		packed.Put(old, text)
	default:
		h.Set(name, text, KeepDeadline, limits)
	}
}

// Deadline returns a field's deadline, or NoDeadline.
func (h *Hash) Deadline(name []byte) (deadline int64, found bool) {
	if h.IsLarge() {
		t := h.table()
		entry := t.Find(t.Hash(name), name)
		if entry == 0 {
			return NoDeadline, false
		}
		return tailOf(t.heap, entry).deadline(), true
	}
	at := h.find(name)
	if at < 0 || h.form() != timed {
		return NoDeadline, at >= 0
	}
	deadline, _ = h.deadlineAt(at)
	return deadline, true
}

// Has reports whether there is such a field.
func (h *Hash) Has(name []byte) bool {
	_, found := h.Deadline(name)
	return found
}

// Reserve announces that a number of fields, new or not, are about to be set.
func (h *Hash) Reserve(fields int, limits Limits) {
	if fields > limits.Fields && !h.IsLarge() {
		h.unpack()
	}
}

// Set gives a field a value and a deadline, which may be NoDeadline or KeepDeadline. It reports whether the
// field is new.
func (h *Hash) Set(name, text []byte, deadline int64, limits Limits) (added bool) {
	if !h.IsLarge() && (max(len(name), len(text)) > limits.Bytes || len(h.body)+len(name)+len(text) > maxPackedBytes) {
		h.unpack()
	}
	if h.IsLarge() {
		return h.table().set(name, text, deadline)
	}
	if deadline > NoDeadline {
		h.AllowDeadlines()
	}
	at, added := h.setPacked(name, text)
	if h.form() == timed && deadline != KeepDeadline {
		h.reschedule(at, deadline)
	}
	h.Reserve(h.Len(), limits)
	return added
}

// SetDeadline gives an existing field a deadline, or NoDeadline.
func (h *Hash) SetDeadline(name []byte, deadline int64) {
	if h.IsLarge() {
		h.table().setDeadline(name, deadline)
		return
	}
	h.AllowDeadlines()
	h.reschedule(h.find(name), deadline)
}

// Delete removes a field, and reports whether there was one.
func (h *Hash) Delete(name []byte) bool {
	if h.IsLarge() {
		return h.table().delete(name)
	}
	at := h.find(name)
	if at >= 0 {
		h.cut(at, packed.SkipN(h.body, at, h.stride()), 1)
	}
	return at >= 0
}

// Ahead yields the index of every stride-th name, having started to load what finding it will read.
// The hash may be changed meanwhile.
func (h *Hash) Ahead(names [][]byte, stride int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := 0; n*stride < len(names); n++ {
			if n%members.BatchSize == 0 && len(names) > stride && h.IsLarge() {
				h.table().prefetch(names[n*stride:], stride)
			}
			if !yield(n * stride) {
				return
			}
		}
	}
}
