package zset

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/btree"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Iterator walks a span without allocating. The set must not change meanwhile.
type Iterator struct {
	left    int
	reverse bool

	small    small // nil for the large form
	at, next int
	buf      packed.Buffer
	// The small form can only be read forwards, so a reverse walk notes the offsets first.
	offsets     [128]uint32
	moreOffsets []uint32

	heap          *mem.Heap
	cursor        btree.Cursor
	entries       [btree.Fanout]mem.Ref
	index, loaded int
}

// Start puts an Iterator before the first member of a span or, in reverse, after the last.
func (it *Iterator) Start(z *Set, span Span, reverse bool) {
	if it.left, it.reverse = span.Count, reverse; span.Count == 0 {
		return
	}
	if it.small, it.index, it.loaded = nil, 0, 0; !z.IsSmall() {
		it.heap = z.body.Env().Heap
		it.cursor = mem.Overlay[btree.Tree](z.bytes[treeAt:]).Cursor(it.heap)
		if reverse {
			span.First += span.Count
		}
		it.cursor.SeekRank(span.First)
		return
	}
	it.small = z.bytes
	if it.next = it.small.skip(it.small.start(), span.First); reverse {
		if span.Count > len(it.offsets) {
			it.moreOffsets = make([]uint32, span.Count-len(it.offsets))
		}
		for i, at := 0, it.next; i < span.Count; i, at = i+1, it.small.skip(at, 1) {
			*it.offset(i) = uint32(at)
		}
	}
}

func (it *Iterator) offset(i int) *uint32 {
	if i < len(it.offsets) {
		return &it.offsets[i]
	}
	return &it.moreOffsets[i-len(it.offsets)]
}

// Next moves to the next member and returns it, or false if there is none. It is valid until the next call.
func (it *Iterator) Next() ([]byte, bool) {
	if it.left == 0 {
		return nil, false
	}
	it.left--
	if it.small == nil {
		if it.index++; it.index >= it.loaded {
			it.load(it.left + 1)
		}
		return members.Name(it.heap, it.entries[it.index]), true
	}
	if it.at = it.next; it.reverse {
		it.at = int(*it.offset(it.left))
	}
	member, next := packed.Read(it.small, it.small.nameAt(it.at), &it.buf)
	it.next = next
	return member, true
}

// load takes entries from the cursor's leaf, and overlaps their cache misses.
func (it *Iterator) load(limit int) {
	var entries []mem.Ref
	if it.reverse {
		entries = it.cursor.Previous(it.entries[:0], limit)
	} else {
		entries = it.cursor.Next(it.entries[:0], limit)
	}
	it.index, it.loaded = 0, len(entries)
	it.heap.Prefetch(entries)
	// An entry can straddle two lines. This is where one with a short name ends.
	const typicalEnd = 16
	var ends [btree.Fanout]mem.Ref
	for i, entry := range entries {
		ends[i] = entry + typicalEnd
	}
	it.heap.Prefetch(ends[:len(entries)])
}

// Score returns the score of the member that Next returned.
func (it *Iterator) Score() float64 {
	if it.small == nil {
		return scoreOf(it.heap, it.entries[it.index])
	}
	return readScore(it.small, it.at)
}

// Range yields the members of a span with their scores. Each is valid until the next. Unlike an Iterator, it allocates.
func (z *Set) Range(span Span, reverse bool) iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		var it Iterator
		for it.Start(z, span, reverse); ; {
			if member, ok := it.Next(); !ok || !yield(member, it.Score()) {
				return
			}
		}
	}
}

// All is Range for every member, in order.
func (z *Set) All() iter.Seq2[[]byte, float64] { return z.Range(z.Whole(), false) }
