package table

import (
	"math"
	"math/bits"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Never is the due time of an entry that has none.
const Never = math.MaxInt64

// Owner tells a table about the entries that it refers to.
type Owner interface {
	// Hash returns the entry's hash. The table uses its low byte as a tag.
	Hash(entry mem.Ref) uint64
	// Due returns when the entry needs attention, in milliseconds, or Never.
	Due(entry mem.Ref) int64
}

// Table is the root of a hash table. It holds no Go pointers, so it can live off-heap.
// The zero value is an empty table.
type Table struct {
	// The directory is a binary tree laid out like a heap: node i splits into 2i and 2i+1, and the live
	// nodes are those from n to 2n-1.
	directory mem.Ref
	// Positions are hashes times salt. Without it, copying one table into another in scan order would
	// pile every entry into the same few buckets. It survives the table's being emptied, so a cursor does too.
	salt    uint64
	due     int64
	count   uint32
	version uint32 // for probes; it survives the table's being emptied

	n          uint32
	splitUntil uint32 // nodes below this are to be split, to reach a segment that has grown too large
	widest     uint32 // no segment has more buckets
	sweepAt    uint32 // the node where an unfinished sweep resumes
}

// segment is a node of the directory.
type segment struct {
	buckets mem.Ref // 0 when the segment is empty
	due     int64
	width   uint32 // buckets
	count   uint32
}

const (
	segmentBytes = 24
	// Within a segment, this many bits of the position choose the bucket.
	bucketBits = 16
	maxDepth   = PositionBits - bucketBits
)

// Len returns the number of entries.
func (t *Table) Len() int { return int(t.count) }

func (t *Table) node(h *mem.Heap, i uint32) *segment {
	return mem.At[segment](h, t.directory+mem.Ref(i)*segmentBytes)
}

func depthOf(node uint32) int { return bits.Len32(node) - 1 }

// locate returns the node that holds a position, among n, and the position's bits below that node.
func locate(n uint32, position uint64) (node uint32, rest uint64) {
	depth := uint(bits.Len32(n))
	node = uint32((position>>1 | 1<<63) >> ((63 - depth) & 63))
	var unsplit uint
	if node >= 2*n {
		unsplit = 1
	}
	return node >> unsplit, position << ((depth - unsplit) & 63)
}

func (s *segment) home(rest uint64) uint32 {
	return uint32(rest >> (64 - bucketBits) * uint64(s.width) >> bucketBits)
}

func (s *segment) bucket(h *mem.Heap, i uint32) *bucket {
	return mem.At[bucket](h, s.buckets+mem.Ref(i)*bucketBytes)
}

func (s *segment) after(i uint32) uint32 {
	if i++; i == s.width {
		return 0
	}
	return i
}

// Find returns the entry with this hash that matches, or 0.
func (t *Table) Find(h *mem.Heap, hash uint64, matches func(entry mem.Ref) bool) mem.Ref {
	if t.count == 0 {
		return 0
	}
	node, rest := locate(t.n, hash*t.salt)
	s := t.node(h, node)
	i := s.home(rest)
	for range s.width {
		b := s.bucket(h, i)
		for slots := b.tagged(tagOf(hash)); slots != 0; slots &= slots - 1 {
			if entry := b.ref(slots.first()); matches(entry) {
				return entry
			}
		}
		if b[passedAt] == 0 {
			break
		}
		i = s.after(i)
	}
	return 0
}

// place is where an entry is stored.
type place struct {
	node, home, at uint32
	slot           int
}

// placeOf finds an entry that must be present, without reading it.
func (t *Table) placeOf(h *mem.Heap, hash uint64, entry mem.Ref) (*segment, place) {
	node, rest := locate(t.n, hash*t.salt)
	s := t.node(h, node)
	home := s.home(rest)
	i := home
	for range s.width {
		b := s.bucket(h, i)
		for slots := b.tagged(tagOf(hash)); slots != 0; slots &= slots - 1 {
			if b.ref(slots.first()) == entry {
				return s, place{node, home, i, slots.first()}
			}
		}
		i = s.after(i)
	}
	panic("table: entry is not in the table")
}

// Insert adds an entry, which must not match one that is present.
func (t *Table) Insert(c *mem.Cache, owner Owner, hash uint64, entry mem.Ref, due int64) {
	switch t.count {
	case 0:
		t.create(c)
	case math.MaxUint32:
		panic("out of memory: a table holds 4,294,967,295 entries")
	}
	t.splitIfCrowded(c, owner)
	node, rest := locate(t.n, hash*t.salt)
	s := t.node(c.Heap, node)
	if s.full() {
		t.resize(c, owner, node)
	}
	t.store(c.Heap, s, rest, hash, entry, due)
	t.count++
	t.changed()
}

func (t *Table) store(h *mem.Heap, s *segment, rest, hash uint64, entry mem.Ref, due int64) {
	for i := s.home(rest); ; i = s.after(i) {
		b := s.bucket(h, i)
		if empty := b.tagged(0); empty != 0 {
			slot := empty.first()
			b[slot] = tagOf(hash)
			b.setRef(slot, entry)
			if s.count++; due != Never {
				t.lowerDue(s, b, due)
			}
			return
		}
		if b[passedAt] != manyPassed {
			b[passedAt]++
		}
	}
}

// Replace puts an entry in the place of another with the same hash. Neither is read.
func (t *Table) Replace(h *mem.Heap, hash uint64, old, entry mem.Ref) {
	s, p := t.placeOf(h, hash, old)
	s.bucket(h, p.at).setRef(p.slot, entry)
	t.changed()
}

// Delete removes an entry without reading or freeing it. A table that becomes empty holds no memory.
func (t *Table) Delete(c *mem.Cache, owner Owner, hash uint64, entry mem.Ref) {
	s, p := t.placeOf(c.Heap, hash, entry)
	s.bucket(c.Heap, p.at)[p.slot] = 0
	for i := p.home; i != p.at; i = s.after(i) {
		if b := s.bucket(c.Heap, i); b[passedAt] != manyPassed {
			b[passedAt]--
		}
	}
	s.count--
	if t.count--; t.count == 0 {
		t.Free(c, func(mem.Ref) {})
		return
	}
	if s.sparse() {
		t.resize(c, owner, p.node)
	}
	t.mergeIfSparse(c, owner)
	t.changed()
}
