package keyspace

import (
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

// Hint is a lookup that was made ahead of time, without a lock, in order to prefetch. If the part has not
// changed by the time it is locked, the lookup need not be made again. No database may be flushed or swapped
// while a hint is kept. The zero Hint knows nothing.
type Hint struct {
	root *root
	// Ref is the key's bucket after Aim. After Narrow it is the record that the key probably has, or 0.
	Ref     mem.Ref
	version uint32
	db      int32
}

// Aim finds the bucket where a key belongs.
func (h *Hint) Aim(s *Space, db int, hash uint64) {
	h.root, h.Ref, h.db = s.Part(db, ShardOf(hash)).root, 0, int32(db)
	if h.root != nil {
		h.version = atomic.LoadUint32(&h.root.version)
		h.Ref = h.root.table.Home(s.heap, hash)
	}
}

// Narrow reads that bucket. If the key may have spilled out of it, Ref becomes the next bucket, which is only
// good for prefetching.
func (h *Hint) Narrow(heap *mem.Heap, hash uint64) (spilled bool) {
	if h.Ref, spilled = table.Guess(heap, h.Ref, hash); spilled {
		h.root = nil
	}
	return spilled
}

// Find is Part.Find, if the hint is enough to answer. The key's shard must be locked.
func (h *Hint) Find(heap *mem.Heap, db int, key []byte) (r Record, ok bool) {
	if h.root == nil || h.root.version != h.version || int(h.db) != db {
		return Record{}, false
	}
	r = Record{heap, h.Ref}
	return r, h.Ref == 0 || r.hasKey(key)
}

// changed must follow every change to which records the table refers to, or where it keeps them.
func (r *root) changed() { mem.StoreRelease(&r.version, r.version+1) }

// GuessBody returns where the body of a narrowed hint's record is, for prefetching. It needs no lock, and may be
// wrong, but the bytes are readable.
func (h *Hint) GuessBody(heap *mem.Heap, hash uint64) (kind Kind, body mem.Ref, size int) {
	ref := h.Ref
	if h.root == nil {
		ref, _ = table.Guess(heap, ref, hash)
	}
	const longestHead = headerBytes + 8 + longKey + outsideBytes
	if ref == 0 || !heap.Readable(ref, longestHead) {
		return String, 0, 0
	}
	r := Record{heap, ref}
	header, size := *r.header(), int(*r.bodyByte())
	body = ref + headerBytes + mem.Ref(header>>expiresShift&1*8+header&longKey)
	if size == outside {
		body, size = readOutsideField(heap.Bytes(body, outsideBytes))
	}
	if header&longKey == longKey || !heap.Readable(body, size) {
		return String, 0, 0
	}
	return Kind(header & kindMask >> kindShift), body, size
}
