package hash

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Type is the value.Perishable of hashes.
type Type struct{}

// Encoding implements value.Type.
func (Type) Encoding(body []byte) string {
	switch formOf(body) {
	case large:
		return "hashtable"
	case timed:
		return "listpackex"
	default:
		return "listpack"
	}
}

// Len implements value.Type.
func (Type) Len(body []byte) int { return (&Hash{body: body}).Len() }

// Size implements value.Type.
func (Type) Size(env *value.Env, body []byte) int {
	if formOf(body) != large {
		return 0
	}
	return openTable(env, body).Size()
}

// Free implements value.Type.
func (Type) Free(env *value.Env, body []byte) {
	if formOf(body) == large {
		openTable(env, body).Free()
	}
}

// Clone implements value.Type.
func (Type) Clone(env *value.Env, body []byte) {
	if formOf(body) == large {
		openTable(env, body).Clone()
	}
}

// Compact implements value.Type.
func (Type) Compact(env *value.Env, body []byte, cursor uint64) uint64 {
	if formOf(body) != large {
		return 0
	}
	return openTable(env, body).Compact(cursor, nil)
}

// Index returns the large form's table, or nil. It is safe on any bytes.
func Index(body []byte) *table.Table {
	if len(body) != largeBodyBytes || formOf(body) != large {
		return nil
	}
	return members.Index(body[afterForm:])
}

// Due implements value.Perishable. The lengths are checked because the body may be between two forms.
func (Type) Due(body []byte) int64 {
	switch f := formOf(body); {
	case f == timed && len(body) >= afterDue:
		return int64(binary.LittleEndian.Uint64(body[afterCount:]))
	case f == large && len(body) >= largeBodyBytes:
		return members.NextDue(body[afterForm:])
	}
	return table.Never
}

// Expire implements value.Perishable.
func (t Type) Expire(b value.Body, now int64, limit int, removed func(name []byte)) {
	switch h := Open(b); {
	case t.Due(h.body) > now:
	case h.IsLarge():
		h.table().expire(now, removed)
	default:
		h.expirePacked(now, limit, removed)
	}
}
