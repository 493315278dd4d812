package list

import (
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// Insert adds an element on one side of the i-th.
func (l *List) Insert(i int, side End, element []byte) {
	l.Reserve(element)
	l.insert(i, side, element)
}

func (l *List) insert(i int, side End, element []byte) {
	s, at := l.segmentAt(i), i+int(side)
	if s.block == nil || s.block.admits(element, l.limit) {
		l.put(&s, s.seek(at), element)
		return
	}
	d := l.directory()
	if end := s.first + s.count; s.first < at && at < end {
		d.split(at, l.limit)
		d.add(at, d.blockOf(element, l.limit))
		// The element joins the part on its own side, and the parts join their neighbours.
		for _, boundary := range [...]int{at + int(side), at + 1 - int(side), s.first, end + 1} {
			d.merge(boundary, l.limit)
		}
		return
	}
	if beyond := i - 1 + 2*int(side); beyond >= 0 && beyond < l.Len() {
		if neighbour := l.segmentAt(beyond); neighbour.block.admits(element, l.limit) {
			l.put(&neighbour, neighbour.seek(at), element)
			return
		}
	}
	d.trim(s.block)
	d.add(at, d.blockOf(element, l.limit))
}

// Set replaces the i-th element.
func (l *List) Set(i int, element []byte) {
	l.Reserve(element)
	// A block may pass its limit here, within bounds, rather than be split by every longer replacement.
	if s := l.segmentAt(i); s.block == nil || !l.limit.isHuge(element) && s.block.load() <= 2*l.limit.weight() {
		l.cut(&s, l.put(&s, s.seek(i), element), 1)
	} else {
		l.insert(i, Back, element)
		l.remove(i, 1)
	}
	l.settle()
}

// Rotate moves the element at one end to an end.
func (l *List) Rotate(from, to End) {
	var (
		buf   packed.Buffer
		short [256]byte
	)
	original := l.Peek(from, &buf)
	element := short[:min(len(original), len(short))]
	if len(original) > len(short) {
		block := l.env.Alloc(len(original))
		defer l.env.Free(block)
		element = l.env.Bytes(block, len(original))
	}
	piecewise.Copy(element, original)
	l.remove(int(from)*(l.Len()-1), 1)
	l.Push(to, element)
	l.settle()
}
