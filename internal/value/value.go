// Package value is the contract between the keyspace and the data types in the packages below this one.
//
// A key's record holds a body: bytes whose meaning belongs to the type. A string's body is the string.
// A small collection is packed whole into its body, so one cache miss reaches key and elements alike.
// A large one keeps a fixed header there, which refers to blocks of its own. A body may be moved by a plain
// copy, and has no alignment.
//
// A type knows nothing of RESP, locks or the journal.
package value

import (
	"hash/maphash"
	"slices"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Env is what a type needs in order to keep blocks of its own.
type Env struct {
	*mem.Cache
	// Seed is the same for every value of one server.
	Seed maphash.Seed

	scratch Loose
}

// maxKeptScratchBytes is the most that an Env holds on to between two uses of Scratch.
const maxKeptScratchBytes = 64 << 10

// Scratch is NewLoose without allocating. The body is valid until the next call.
func (e *Env) Scratch() *Loose {
	if cap(e.scratch.body) > maxKeptScratchBytes {
		e.scratch.body = nil
	}
	e.scratch.env, e.scratch.body = e, e.scratch.body[:0]
	return &e.scratch
}

// Body is where a value lives.
type Body interface {
	// Bytes returns the body, to read or change. It is valid until Resize.
	Bytes() []byte
	// Resize keeps the first n bytes and returns the body, which may have moved. Added bytes are unspecified.
	Resize(n int) []byte
	Env() *Env
}

// Type is what the keyspace needs to know of a collection.
type Type interface {
	// Encoding returns Redis's name for the form in use.
	Encoding(body []byte) string
	// Len returns the number of elements. A collection with none is deleted.
	Len(body []byte) int
	// Size returns the bytes in the blocks that the body refers to. It may estimate, and must be quick.
	Size(env *Env, body []byte) int
	// Free releases those blocks.
	Free(env *Env, body []byte)
	// Clone is given a bytewise copy of a body, and makes it refer to copies of those blocks.
	Clone(env *Env, body []byte)
	// Compact passes a bounded number of those blocks to env.Compact, and returns a cursor to go on from.
	// The first call has cursor 0, and the last returns 0. The value may change between calls.
	Compact(env *Env, body []byte, cursor uint64) uint64
}

// Perishable is a Type whose elements can expire one by one.
type Perishable interface {
	Type
	// Due returns a time, in Unix milliseconds, before which no element expires, or math.MaxInt64. It must
	// read the body alone, and be safe on one that is half changed.
	Due(body []byte) int64
	// Expire removes about limit of the elements that are due at or before now, passing each one's name
	// to removed first. Repeated calls bring Due past now.
	Expire(b Body, now int64, limit int, removed func(name []byte))
}

// Loose is a Body that belongs to no key yet. A result is built in one, and then stored or freed.
type Loose struct {
	env  *Env
	body []byte
}

// NewLoose returns an empty body.
func NewLoose(env *Env) *Loose { return &Loose{env: env} }

// Bytes implements Body.
func (l *Loose) Bytes() []byte { return l.body }

// Resize implements Body.
func (l *Loose) Resize(n int) []byte {
	if n > cap(l.body) {
		l.body = slices.Grow(l.body, n-len(l.body))
	}
	l.body = l.body[:n]
	return l.body
}

// Env implements Body.
func (l *Loose) Env() *Env { return l.env }
