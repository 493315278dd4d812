package members

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	longName      = 255
	longLengthAt  = 1
	longHashAt    = 5
	longHeadBytes = 13
)

func nameSpan(h *mem.Heap, entry mem.Ref) (at mem.Ref, length int) {
	if n := *mem.At[uint8](h, entry); n != longName {
		return entry + 1, int(n)
	}
	return entry + longHeadBytes, int(*mem.At[uint32](h, entry+longLengthAt))
}

// Name returns an entry's name.
func Name(h *mem.Heap, entry mem.Ref) []byte { return h.Bytes(nameSpan(h, entry)) }

// Tail returns where an entry's tail starts, for mem.At or Heap.Bytes. It has no alignment.
func Tail(h *mem.Heap, entry mem.Ref) mem.Ref {
	at, length := nameSpan(h, entry)
	return at + mem.Ref(length)
}

// NewEntry allocates an entry with a tail for the caller to fill, and counts its bytes. Pass it to Insert or Replace.
func (t Table) NewEntry(name []byte, tailBytes int) (entry mem.Ref, tail []byte) {
	head := 1
	if len(name) >= longName {
		head = longHeadBytes
	}
	size := head + len(name) + tailBytes
	entry = t.env.Alloc(size)
	t.root.entryBytes += int64(mem.Fit(size))
	block := t.env.Bytes(entry, size)
	if block[0] = byte(min(len(name), longName)); head == longHeadBytes {
		binary.NativeEndian.PutUint32(block[longLengthAt:], uint32(len(name)))
		binary.NativeEndian.PutUint64(block[longHashAt:], t.Hash(name))
	}
	piecewise.Copy(block[head:], name)
	return entry, block[head+len(name):]
}

func (t Table) freeEntry(entry mem.Ref) {
	t.root.entryBytes -= int64(t.env.BlockBytes(entry))
	t.env.Free(entry)
}

// Owner is the table.Owner of entries that never fall due. A type whose entries do embeds it in a struct with
// no other field, gives that its own Due, and calls WithOwner. Either is one pointer, and so costs no allocation.
type Owner struct{ Env *value.Env }

// Hash implements table.Owner.
func (o Owner) Hash(entry mem.Ref) uint64 {
	h := o.Env.Heap
	if n := *mem.At[uint8](h, entry); n != longName {
		return maphash.Bytes(o.Env.Seed, h.Bytes(entry+1, int(n)))
	}
	return *mem.At[uint64](h, entry+longHashAt)
}

// Due implements table.Owner.
func (Owner) Due(mem.Ref) int64 { return table.Never }
