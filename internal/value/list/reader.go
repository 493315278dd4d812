package list

import "github.com/sorreldb/sorrel/internal/packed"

// Reader walks a list away from one of its ends. The caller keeps it from passing the other.
type Reader struct {
	list *List
	from End
	// left elements of segment are unread, and index is that of the one beyond them.
	index, left int
	segment     segment
	at          packed.Cursor
}

// Read returns a Reader that passes over some elements at an end, and starts with the next.
func (l *List) Read(from End, skip int) Reader {
	if from == Back {
		skip = l.Len() - 1 - skip
	}
	return Reader{list: l, from: from, index: skip}
}

func (r *Reader) enterSegment() {
	s := r.list.segmentAt(r.index)
	if r.segment = s; !s.isHuge() {
		r.at = s.seek(r.index + int(r.from))
	}
	if r.from == Front {
		r.left = s.first + s.count - r.index
		r.index += r.left
	} else {
		r.left = r.index - s.first + 1
		r.index -= r.left
	}
}

// Next returns the next element, which is part of the list or of buf.
func (r *Reader) Next(buf *packed.Buffer) []byte {
	if r.left == 0 {
		if r.enterSegment(); r.segment.isHuge() {
			r.left = 0
			return r.segment.chain
		}
	}
	r.left--
	chain, at := r.segment.chain, r.at
	if r.from == Front {
		r.at = chain.Next(at)
		return chain.Text(at, r.at, buf)
	}
	r.at = chain.Prev(at)
	return chain.Text(r.at, at, buf)
}

// Find reads up to limit elements, and stops after one that is equal to element. It returns how many it read.
func (r *Reader) Find(element []byte, limit int) (read int, found bool) {
	var needle packed.Needle
	needle.Set(element)
	for read < limit && !found {
		if r.left == 0 {
			r.enterSegment()
		}
		n := 1
		if r.segment.isHuge() {
			found = string(r.segment.chain) == string(element)
		} else {
			n, found = r.findInSegment(&needle, min(r.left, limit-read))
		}
		r.left, read = r.left-n, read+n
	}
	return read, found
}

func (r *Reader) findInSegment(needle *packed.Needle, limit int) (read int, found bool) {
	chain, at := r.segment.chain, r.at
	for ; read < limit && !found; read++ {
		last := at
		if r.from == Front {
			at = chain.Next(at)
			found = chain.Holds(last, at, needle)
		} else {
			at = chain.Prev(at)
			found = chain.Holds(at, last, needle)
		}
	}
	r.at = at
	return read, found
}
