package keyspace

import (
	"encoding/binary"
	"math"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

// A record is one block:
//
//	4 bytes   key length (6 bits), kind (3), whether it expires (1), snapshot epoch (1), access (21)
//	1 byte    body length
//	8 bytes   expiry time, if it expires
//	4 bytes   key length, if the header's is longKey
//	8 bytes   the key's hash, if it has hugeKey bytes or more, so that resizing a table need not read it
//	          the key
//	          the body; or, if its length is outside, a reference to it (5 bytes) and its length (4)
const (
	headerBytes  = 5
	longKey      = 1<<6 - 1
	hugeKey      = 1024
	kindShift    = 6
	kindMask     = 7 << kindShift
	expiresShift = 9
	epochBit     = 1 << 10
	accessShift  = 11
	outside      = 255
	outsideBytes = 9

	// MaxLength is the longest key or body.
	MaxLength = math.MaxUint32
	// NoExpiry is the expiry time of a key that has none. A real one is never this small.
	NoExpiry = 0
)

// Record is a view of a record. Its slices are valid until the record is freed or moved.
type Record struct {
	heap *mem.Heap
	ref  mem.Ref
}

// Exists is false for the zero Record, which has no other use.
func (r Record) Exists() bool { return r.ref != 0 }

func (r Record) header() *uint32  { return mem.At[uint32](r.heap, r.ref) }
func (r Record) bodyByte() *uint8 { return mem.At[uint8](r.heap, r.ref+4) }

// Kind returns the type of the value.
func (r Record) Kind() Kind { return Kind(*r.header() & kindMask >> kindShift) }

// SetKind changes the type of the value.
func (r Record) SetKind(k Kind) { *r.header() = *r.header()&^kindMask | uint32(k)<<kindShift }

func (r Record) expires() bool { return *r.header()>>expiresShift&1 != 0 }

// ExpireAt returns the last millisecond of the key's life, or NoExpiry.
func (r Record) ExpireAt() int64 {
	if !r.expires() {
		return NoExpiry
	}
	return *mem.At[int64](r.heap, r.ref+headerBytes)
}

// Expired reports whether the key's life is over.
func (r Record) Expired(now int64) bool { return r.expires() && r.ExpireAt() < now }

// Due returns the first millisecond in which the key or one of its elements has expired, or table.Never.
func (r Record) Due() int64 {
	due := dueAfter(r.ExpireAt())
	if t := r.Kind().Perishable(); t != nil {
		due = min(due, t.Due(r.Body()))
	}
	return due
}

func dueAfter(expireAt int64) int64 {
	if expireAt == NoExpiry || expireAt == table.Never {
		return table.Never
	}
	return expireAt + 1
}

func (r Record) keySpan() (at mem.Ref, n int) {
	header := *r.header()
	at, n = r.ref+headerBytes+mem.Ref(header>>expiresShift&1*8), int(header&longKey)
	if n == longKey {
		n = int(*mem.At[uint32](r.heap, at))
		at += mem.Ref(4 + 8*min(n/hugeKey, 1))
	}
	return at, n
}

// keptHash returns where a huge key's hash is kept, or nil.
func (r Record) keptHash() *uint64 {
	if *r.header()&longKey == longKey {
		if at, n := r.keySpan(); n >= hugeKey {
			return mem.At[uint64](r.heap, at-8)
		}
	}
	return nil
}

func (r Record) keepHash(hash uint64) {
	if kept := r.keptHash(); kept != nil {
		*kept = hash
	}
}

// Key returns the key's name.
func (r Record) Key() []byte { return r.heap.Bytes(r.keySpan()) }

// Body returns the value's bytes.
func (r Record) Body() []byte {
	at, n := r.keySpan()
	if inline := *r.bodyByte(); inline != outside {
		return r.heap.Bytes(at+mem.Ref(n), int(inline))
	}
	return r.heap.Bytes(r.outsideBlock())
}

func (r Record) outsideField() []byte {
	at, n := r.keySpan()
	return r.heap.Bytes(at+mem.Ref(n), outsideBytes)
}

// outsideBlock returns the body's own block and its length, or 0 if the body is inline.
func (r Record) outsideBlock() (mem.Ref, int) {
	if *r.bodyByte() != outside {
		return 0, 0
	}
	return readOutsideField(r.outsideField())
}

func readOutsideField(field []byte) (mem.Ref, int) {
	return mem.Ref(binary.LittleEndian.Uint64(field) & (1<<mem.RefBits - 1)), int(binary.LittleEndian.Uint32(field[5:]))
}

func (r Record) setOutsideBlock(block mem.Ref, n int) {
	field := r.outsideField()
	binary.LittleEndian.PutUint64(field, uint64(block)|uint64(n)<<mem.RefBits)
	field[8] = byte(n >> 24)
}

// Size returns the bytes that the key and its value take.
func (r Record) Size(env *value.Env) int {
	size := r.heap.BlockBytes(r.ref)
	if block, _ := r.outsideBlock(); block != 0 {
		size += r.heap.BlockBytes(block)
	}
	if t := r.Kind().Type(); t != nil {
		size += t.Size(env, r.Body())
	}
	return size
}

func (r Record) hasKey(key []byte) bool {
	at, n := r.keySpan()
	return n == len(key) && string(mem.Slice[byte](r.heap, at, n)) == string(key)
}
