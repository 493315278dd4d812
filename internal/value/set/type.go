package set

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Type is the value.Type of sets.
type Type struct{}

// Encoding implements value.Type.
func (Type) Encoding(body []byte) string {
	return [...]string{integerForm: "intset", packedForm: "listpack", tableForm: "hashtable"}[Open(nil, body).form()]
}

// Len implements value.Type.
func (Type) Len(body []byte) int { return Open(nil, body).Len() }

// Size implements value.Type.
func (Type) Size(env *value.Env, body []byte) int {
	if t, large := Open(env, body).Table(); large {
		return t.Size()
	}
	return 0
}

// Free implements value.Type.
func (Type) Free(env *value.Env, body []byte) {
	if t, large := Open(env, body).Table(); large {
		t.Free()
	}
}

// Clone implements value.Type.
func (Type) Clone(env *value.Env, body []byte) {
	if t, large := Open(env, body).Table(); large {
		t.Clone()
	}
}

// Compact implements value.Type.
func (Type) Compact(env *value.Env, body []byte, cursor uint64) uint64 {
	if t, large := Open(env, body).Table(); large {
		return t.Compact(cursor, nil)
	}
	return 0
}

// Index returns the large form's table, or nil. It is safe on any bytes.
func Index(body []byte) *table.Table {
	if len(body) != headerBytes+members.RootBytes || binary.LittleEndian.Uint16(body) != tableHeader {
		return nil
	}
	return members.Index(body[headerBytes:])
}
