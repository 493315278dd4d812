package table

import (
	"iter"
	"math/rand/v2"
	"slices"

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
	if s.width == 0 {
		return dst, positionOf(node, s, 0) >> cursorShift
	}
	// A bucket is mixed if it can hold entries from before the cursor. Only those, and those after the last, are hashed.
	mixed := from != positionOf(node, s, first) || s.bucket(h, (first+s.width-1)%s.width)[passedAt] != 0
	end, sure := first, start
	for ; end < s.width && len(dst)-start < want; end++ {
		b := s.bucket(h, end)
		if dst = b.appendRefs(dst); mixed {
			mixed, sure = b[passedAt] != 0, len(dst)
		}
	}
	to, spilled := positionOf(node, s, end), len(dst)
	if rest == 0 && end == s.width {
		h.PrefetchSpans(dst[start:], nameReach)
		return dst, to >> cursorShift
	}
	for last, seen := end-1, end-first; seen < s.width && s.bucket(h, last)[passedAt] != 0; seen++ {
		last = s.after(last)
		dst = s.bucket(h, last).appendRefs(dst)
	}
	h.PrefetchSpans(dst[start:], nameReach)
	kept := dst[:start]
	for i, entry := range dst[start:] {
		if i += start; i >= sure && i < spilled || owner.Hash(entry)*t.salt-from <= to-1-from {
			kept = append(kept, entry)
		}
	}
	return kept, to >> cursorShift
}

// Passed reports whether a walk that has reached a cursor has been where the entries with a hash are, or would be.
func (t *Table) Passed(hash, cursor uint64) bool { return hash*t.salt>>cursorShift < cursor }

// All yields every entry, prefetched, in no set order. The table must not change meanwhile.
func (t *Table) All(h *mem.Heap) iter.Seq[mem.Ref] {
	return func(yield func(mem.Ref) bool) {
		// A batch is yielded while the next one loads.
		var batches [2][rebuildStride * bucketSlots]mem.Ref
		var ready []mem.Ref
		turn := 0
		for node := t.n; node < 2*t.n; node++ {
			s := t.node(h, node)
			for from := uint32(0); from < s.width; from += rebuildStride {
				next := s.prefetched(h, from, batches[turn][:0])
				for _, entry := range ready {
					if !yield(entry) {
						return
					}
				}
				ready, turn = next, turn^1
			}
		}
		slices.Values(ready)(yield)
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
	var batch [rebuildStride * bucketSlots]mem.Ref
	for i := range s.width {
		if i%rebuildStride == 0 {
			s.prefetched(c.Heap, i, batch[:0])
		}
		b := s.bucket(c.Heap, i)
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
