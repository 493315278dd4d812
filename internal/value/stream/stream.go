package stream

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

// BodyBytes is the size of a body. All zeros is an empty stream.
const BodyBytes = 168

// State is what a stream remembers beyond its contents. A caller may set it.
type State struct {
	// LastID is at least the ID of every entry. Append sets it.
	LastID ID
	// MaxDeletedID is the greatest ID that Delete has removed. Trimming does not count.
	MaxDeletedID ID
	// EntriesAdded counts every Append. It wraps around.
	EntriesAdded int64
	Idempotency  Idempotency
}

const headerTrees = 3

type header struct {
	blocks, groups, producers tree

	State
	firstID ID // of the first entry, or zero
	length  int
	bytes   int     // in all blocks
	records int     // of all producers
	swept   uint64  // the tag of the producer that Sweep saw last
	resume  mem.Ref // a bookmark, while a compaction is under way
}

// Stream is a handle on a stream, through which its State can be read and set.
type Stream struct {
	*header
	env *value.Env
}

// Open returns the stream in a body.
func Open(env *value.Env, body []byte) Stream { return Stream{mem.Overlay[header](body), env} }

// Create makes a body an empty stream.
func Create(b value.Body) Stream {
	body := b.Resize(BodyBytes)
	clear(body)
	return Open(b.Env(), body)
}

// Len returns the number of entries.
func (s Stream) Len() int { return s.length }

// FirstID returns the ID of the first entry, or the zero ID.
func (s Stream) FirstID() ID { return s.firstID }

// Blocks returns the number of blocks of entries.
func (s Stream) Blocks() int { return s.blocks.count }

// Bytes returns the memory that the stream takes beyond its body.
func (s Stream) Bytes() int { return s.bytes }

func (s Stream) alloc(n int) mem.Ref {
	s.bytes += mem.Fit(n)
	return s.env.Alloc(n)
}

func (s Stream) free(block mem.Ref) {
	s.bytes -= s.env.BlockBytes(block)
	s.env.Free(block)
}
