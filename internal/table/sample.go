package table

import "github.com/sorreldb/sorrel/internal/mem"

// Sample is a Scan that reads and prefetches no entry, at the price of missing or repeating a few when the table is
// resized. With dueOnly it passes over most entries that are never due.
func (t *Table) Sample(h *mem.Heap, cursor uint64, want int, dueOnly bool, dst []mem.Ref) ([]mem.Ref, uint64) {
	if t.count == 0 {
		return dst, 0
	}
	position := cursor << cursorShift
	for end, looks := len(dst)+want, 0; len(dst) < end && looks < maxSkipped; looks++ {
		node, rest := locate(t.n, position)
		s := t.node(h, node)
		i := s.home(rest)
		if dueOnly && s.due == Never {
			i = s.width
		}
		for ; i < s.width && len(dst) < end; i, looks = i+1, looks+1 {
			if b := s.bucket(h, i); !dueOnly || b.due(s.due) != Never {
				dst = b.appendRefs(dst)
			}
		}
		if position = positionOf(node, s, i); position == 0 {
			break
		}
	}
	return dst, position >> cursorShift
}
