package hash

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/value/members"
)

// form is a body's first byte. Any value up to tiny is that form, and its number of fields.
type form uint8

const (
	tiny form = 252 + iota
	plain
	timed
	large
)

// Offsets in a body.
const (
	afterForm  = 1
	afterCount = afterForm + 4
	afterDue   = afterCount + 8
)

func formOf(body []byte) form {
	if len(body) == 0 {
		return tiny
	}
	return max(form(body[0]), tiny)
}

func (h *Hash) form() form { return formOf(h.body) }

// first returns the offset of a packed form's first field.
func (h *Hash) first() int {
	switch h.form() {
	case tiny:
		return min(afterForm, len(h.body))
	case plain:
		return afterCount
	default:
		return afterDue
	}
}

// Len returns the number of fields.
func (h *Hash) Len() int {
	switch {
	case len(h.body) == 0:
		return 0
	case h.form() == tiny:
		return int(h.body[0])
	case h.form() == large:
		return members.Len(h.body[afterForm:])
	}
	return int(binary.LittleEndian.Uint32(h.body[afterForm:]))
}

// setLen is for a packed form with room for the number.
func (h *Hash) setLen(fields int) {
	if h.form() == tiny {
		h.body[0] = byte(fields)
	} else {
		binary.LittleEndian.PutUint32(h.body[afterForm:], uint32(fields))
	}
}

// makeRoomToCount readies the header for one more field. It may move the fields.
func (h *Hash) makeRoomToCount() {
	if h.body[0] == byte(tiny) {
		h.splice(afterForm, 0, afterCount-afterForm)
		h.body[0] = byte(plain)
		h.setLen(int(tiny))
	}
}
