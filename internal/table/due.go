package table

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/mem"
)

// A bucket's due time is 23 bits of 64 ms ticks and a bit that says it has one. The ticks wrap after six
// days. They are read as the first such time from the segment's own bound onwards, so a wrapped value
// can only make a sweep look too early, never too late.
const (
	tickShift = 6
	hasDue    = 1 << 23
	tickMask  = hasDue - 1

	// A sweep step skips at most this many segments that have nothing due.
	maxSkipped = 1024
)

func (b *bucket) due(segmentDue int64) int64 {
	stored := int64(binary.LittleEndian.Uint32(b[passedAt:]) >> 8)
	if stored == 0 {
		return Never
	}
	base := segmentDue >> tickShift
	return min(base+(stored-base)&tickMask, Never>>tickShift) << tickShift
}

func (b *bucket) setDue(due int64) {
	word := uint32(b[passedAt])
	if due != Never {
		word |= uint32(due>>tickShift&tickMask|hasDue) << 8
	}
	binary.LittleEndian.PutUint32(b[passedAt:], word)
}

func (t *Table) lowerDue(s *segment, b *bucket, due int64) {
	if due < s.due {
		s.due = due
		t.due = min(t.due, due)
	}
	if due < b.due(s.due) {
		b.setDue(due)
	}
}

// MarkDue must be called when an entry's due time becomes earlier. A later time needs no call.
func (t *Table) MarkDue(h *mem.Heap, hash uint64, entry mem.Ref, due int64) {
	if due != Never {
		s, p := t.placeOf(h, hash, entry)
		t.lowerDue(s, s.bucket(h, p.at), due)
	}
}

// NextDue returns a time before which no entry is due.
func (t *Table) NextDue() int64 {
	switch {
	case t.count == 0:
		return Never
	case t.sweepAt != 0:
		return 0
	}
	return t.due
}

// Sweep appends the entries of one segment that are due at or before now. Call it while NextDue is not
// after now. The index forgets what it returns, so the caller must Delete each entry or MarkDue it again.
func (t *Table) Sweep(h *mem.Heap, owner Owner, now int64, dst []mem.Ref) []mem.Ref {
	if t.count == 0 {
		return dst
	}
	if t.sweepAt == 0 {
		t.due = Never
	}
	node := max(t.sweepAt, t.n)
	for end, swept := min(2*t.n, node+maxSkipped), false; node < end && !swept; node++ {
		s := t.node(h, node)
		if swept = s.due <= now; swept {
			dst = s.sweep(h, owner, now, dst)
		}
		t.due = min(t.due, s.due)
	}
	if t.sweepAt = node; node >= 2*t.n {
		t.sweepAt = 0
	}
	return dst
}

func (s *segment) sweep(h *mem.Heap, owner Owner, now int64, dst []mem.Ref) []mem.Ref {
	var batch [bucketSlots]mem.Ref
	next := int64(Never)
	for i := range s.width {
		b := s.bucket(h, i)
		due := b.due(s.due)
		if due <= now {
			entries := b.appendRefs(batch[:0])
			h.Prefetch(entries)
			due = Never
			for _, entry := range entries {
				if at := owner.Due(entry); at <= now {
					dst = append(dst, entry)
				} else {
					due = min(due, at)
				}
			}
			b.setDue(due)
		}
		next = min(next, due)
	}
	s.due = next
	return dst
}
