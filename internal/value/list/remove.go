package list

import "github.com/sorreldb/sorrel/internal/packed"

// In a list of this few blocks, merging sparse ones would save next to nothing.
const fewBlocks = 32

// Trim keeps only count elements, from the first on.
func (l *List) Trim(first, count int) {
	l.remove(first+count, l.Len()-first-count)
	l.remove(0, first)
	l.settle()
}

func (l *List) remove(first, count int) {
	for count > 0 {
		s := l.segmentAt(first)
		n := min(count, s.first+s.count-first)
		if count -= n; s.block != nil && n == s.count {
			l.directory().drop(first)
		} else {
			l.cut(&s, s.seek(first), n)
		}
	}
}

// RemoveEqual removes every element that is equal to one, among count from the first on.
func (l *List) RemoveEqual(element []byte, first, count int) {
	var needle packed.Needle
	needle.Set(element)
	for count > 0 {
		s := l.segmentAt(first)
		n := min(count, s.first+s.count-first)
		kept := n
		if !s.isHuge() {
			kept = l.filter(&s, first, n, &needle)
		} else if string(s.chain) == string(element) {
			l.directory().drop(first)
			kept = 0
		}
		first, count = first+kept, count-n
		if s.block != nil && l.directory().blocks > fewBlocks {
			// Merging with the next block any sooner would have it looked through twice.
			if l.directory().merge(s.first, l.limit); count == 0 {
				l.directory().merge(s.first+s.count, l.limit)
			}
		}
	}
	l.settle()
}

// filter is RemoveEqual within one segment. It returns how many of the elements are left.
func (l *List) filter(s *segment, first, count int, needle *packed.Needle) (kept int) {
	at := s.seek(first)
	for range count {
		switch next := s.chain.Next(at); {
		case !s.chain.Holds(at, next, needle):
			at = next
			kept++
		case s.block != nil && s.count == 1:
			l.directory().drop(first)
			s.count = 0
		default:
			at = l.cut(s, at, 1)
		}
	}
	return kept
}
