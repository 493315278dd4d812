package keyspace

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

// The tables of a database that has never been written must fit in the heap's first pages.
const _ = uint(mem.ZeroBytes - maxParts*rootBytes)

// TableOf returns where the table for a key is, for a table.Probe. For a database that has never been written,
// that is in the heap's first pages, which read as empty tables.
func (s *Space) TableOf(db int, hash uint64) mem.Ref {
	return mem.Ref(s.databases[db].Load()) + mem.Ref(PartIDOf(hash))*rootBytes
}

// FindProbed is Part.Find, if a narrowed probe is enough to answer. The key's shard must be locked, and no
// database may have been flushed since the probe was made.
func (s *Space) FindProbed(p *table.Probe, db int, key []byte) (r Record, ok bool) {
	r = Record{s.heap, p.Ref}
	return r, p.Current(s.heap, s.TableOf(db, p.Hash)) && (r.ref == 0 || r.hasKey(key))
}

// longestHead is how far a guess may read into a record.
const longestHead = headerBytes + 8 + longKey + outsideBytes

// GuessBody returns where the body of the record at ref is, for prefetching. It needs no lock, and may be
// wrong, but the bytes are readable.
func GuessBody(heap *mem.Heap, ref mem.Ref) (kind Kind, body mem.Ref, size int) {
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

// GuessRest returns what is left to prefetch of the record at ref, after the first bytes of it: the rest of its key, and its
// string if that is wanted. Like GuessBody it may be wrong, and these bytes need not even be readable.
func GuessRest(heap *mem.Heap, ref mem.Ref, first int, wantString bool) (at mem.Ref, size int) {
	if ref == 0 || !heap.Readable(ref, longestHead) {
		return 0, 0
	}
	r := Record{heap, ref}
	key, keyBytes := r.keySpan()
	size = int(key-ref) + keyBytes
	switch inline := int(*r.bodyByte()); {
	case !wantString:
	case inline != outside:
		size += inline
	case size+outsideBytes <= longestHead:
		return readOutsideField(heap.Bytes(ref+mem.Ref(size), outsideBytes))
	}
	if size <= first {
		return 0, 0
	}
	return ref + mem.Ref(first), size - first
}
