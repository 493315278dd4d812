package keyspace

import (
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/list"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/stream"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// Kind is the type of a value. A record has three bits for it.
type Kind uint8

// The kinds.
const (
	String Kind = iota
	// FloatString is the result of a floating-point increment, which OBJECT ENCODING never reports as "int".
	FloatString
	// EditedString is a string that was changed in place, which OBJECT ENCODING reports as "raw".
	EditedString
	Hash
	List
	Set
	SortedSet
	Stream
)

// IsString reports whether the kind is one of those for strings.
func (k Kind) IsString() bool { return k <= EditedString }

// String returns the name that TYPE gives.
func (k Kind) String() string {
	return [...]string{"string", "string", "string", "hash", "list", "set", "zset", "stream"}[k]
}

// Type returns the operations of a collection, and nil for a string.
func (k Kind) Type() value.Type {
	switch k {
	case Hash:
		return hash.Type{}
	case List:
		return list.Type{}
	case Set:
		return set.Type{}
	case SortedSet:
		return zset.Type{}
	case Stream:
		return stream.Type{}
	default:
		return nil
	}
}

// Perishable returns the operations of a collection whose elements can expire, or nil.
func (k Kind) Perishable() value.Perishable {
	if k == Hash {
		return hash.Type{}
	}
	return nil
}

// Index returns the table in which a large collection finds its elements, by the maphash of their names, or
// nil. It is for prefetching, without a lock, so body may hold anything.
func (k Kind) Index(body []byte) *table.Table {
	switch k {
	case Hash:
		return hash.Index(body)
	case Set:
		return set.Index(body)
	case SortedSet:
		return zset.Index(body)
	default:
		return nil
	}
}
