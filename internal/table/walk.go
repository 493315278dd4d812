package table

import (
	"iter"
	"math/rand/v2"

	"github.com/sorreldb/sorrel/internal/mem"
)

// PositionBits is the width of a cursor. A walk starts at 0, and is over when it is handed 0.
const PositionBits = 43

const cursorShift = 64 - PositionBits

// positionOf returns the first position of a node's bucket. For the bucket past the last, that is the
// start of the next segment, or 0 at the end of the table.
func positionOf(node uint32, s *segment, bucket uint32) uint64 {
	depth := depthOf(node)
	within := uint64(1) << bucketBits
	if bucket < s.width {
		within = (uint64(bucket)<<bucketBits + uint64(s.width) - 1) / uint64(s.width)
	}
	return (uint64(node)<<bucketBits + within) << (64 - bucketBits - depth)
}

// Scan appends the entries from a cursor onwards, and returns the cursor to go on from. It stops after
// about want entries or at the end of a segment. Over a whole walk, an entry that is present throughout
// comes exactly once. The entries have been prefetched.
func (t *Table) Scan(h *mem.Heap, owner Owner, cursor uint64, want int, dst []mem.Ref) ([]mem.Ref, uint64) {
	if t.count == 0 {
		return dst, 0
	}
	from := cursor << cursorShift
	node, rest := locate(t.n, from)
	s := t.node(h, node)
	start, first := len(dst), s.home(rest)
	end := first
	for ; end < s.width && len(dst)-start < want; end++ {
		dst = s.bucket(h, end).appendRefs(dst)
	}
	to := positionOf(node, s, end)
	if s.width == 0 || rest == 0 && end == s.width {
		h.Prefetch(dst[start:])
		return dst, to >> cursorShift
	}
	// Part of a segment: add what may have spilled out of these buckets, then keep what belongs in them.
	for last, seen := end-1, end-first; seen < s.width && s.bucket(h, last)[passedAt] != 0; seen++ {
		last = s.after(last)
		dst = s.bucket(h, last).appendRefs(dst)
	}
	candidates := dst[start:]
	h.Prefetch(candidates)
	dst = dst[:start]
	for _, entry := range candidates {
		if position := owner.Hash(entry) * t.salt; position >= from && position <= to-1 {
			dst = append(dst, entry)
		}
	}
	return dst, to >> cursorShift
}

// Passed reports whether a walk that has reached a cursor has been where the entries with a hash are, or would be.
func (t *Table) Passed(hash, cursor uint64) bool { return hash*t.salt>>cursorShift < cursor }

// All yields every entry, prefetched, in no set order. The table must not change meanwhile.
func (t *Table) All(h *mem.Heap) iter.Seq[mem.Ref] {
	return func(yield func(mem.Ref) bool) {
		var batch [rebuildStride * bucketSlots]mem.Ref
		for node := t.n; node < 2*t.n; node++ {
			s := t.node(h, node)
			for from := uint32(0); from < s.width; from += rebuildStride {
				for _, entry := range s.prefetched(h, from, batch[:0]) {
					if !yield(entry) {
						return
					}
				}
			}
		}
	}
}

// prefetched appends the entries of rebuildStride buckets, and starts loading them.
func (s *segment) prefetched(h *mem.Heap, from uint32, dst []mem.Ref) []mem.Ref {
	for i := from; i < min(from+rebuildStride, s.width); i++ {
		dst = s.bucket(h, i).appendRefs(dst)
	}
	h.PrefetchSpans(dst, nameReach)
	return dst
}

// Random returns an entry chosen uniformly, or 0 if there is none.
func (t *Table) Random(h *mem.Heap) mem.Ref {
	for t.count > 0 {
		s := t.node(h, t.n+rand.Uint32N(t.n))
		slot := rand.Uint32N(t.widest * bucketSlots)
		if slot/bucketSlots >= s.width {
			continue
		}
		if b := s.bucket(h, slot/bucketSlots); b[slot%bucketSlots] != 0 {
			return b.ref(int(slot % bucketSlots))
		}
	}
	return 0
}

// Compact moves the segment at a cursor out of slabs that are being emptied, and replaces each of its
// entries with what move returns. It returns the cursor of the next segment.
func (t *Table) Compact(c *mem.Cache, cursor uint64, move func(entry mem.Ref) mem.Ref) uint64 {
	if t.count == 0 {
		return 0
	}
	defer t.changed()
	t.directory = c.Compact(t.directory)
	node, _ := locate(t.n, cursor<<cursorShift)
	s := t.node(c.Heap, node)
	if s.buckets != 0 {
		s.buckets = c.Compact(s.buckets)
	}
	var batch [bucketSlots]mem.Ref
	for i := range s.width {
		b := s.bucket(c.Heap, i)
		c.Prefetch(b.appendRefs(batch[:0]))
		for used := b.tagged(0) ^ allSlots; used != 0; used &= used - 1 {
			b.setRef(used.first(), move(b.ref(used.first())))
		}
	}
	return positionOf(node, s, s.width) >> cursorShift
}

// Free passes every entry to release, and leaves the table empty.
func (t *Table) Free(c *mem.Cache, release func(entry mem.Ref)) {
	if t.n == 0 {
		return
	}
	for entry := range t.All(c.Heap) {
		release(entry)
	}
	for node := t.n; node < 2*t.n; node++ {
		if s := t.node(c.Heap, node); s.buckets != 0 {
			c.Free(s.buckets)
		}
	}
	c.Free(t.directory)
	*t = Table{version: t.version, salt: t.salt}
	t.changed()
}

// Bytes returns the memory that the table takes, without its entries.
func (t *Table) Bytes(h *mem.Heap) int {
	if t.n == 0 {
		return 0
	}
	total := h.BlockBytes(t.directory)
	for node := t.n; node < 2*t.n; node++ {
		total += int(t.node(h, node).width) * bucketBytes
	}
	return total
}
