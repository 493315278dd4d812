package list

import (
	"math"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
)

// smallHeader precedes the chain in a small list's body.
type smallHeader struct{ count, weight uint32 }

const (
	smallHeaderBytes = 8
	largeMark        = math.MaxUint32
)

// List is a handle on a list's body. Nothing else may change the body while the handle is in use.
type List struct {
	owner value.Body
	env   *value.Env
	body  []byte
	limit Limit
}

// EmptyBody returns the body of a list without elements.
func EmptyBody() (body [smallHeaderBytes + packed.EmptyChainSize]byte) {
	mem.Overlay[smallHeader](body[:]).weight = emptyWeight
	return body
}

// Open returns the list in a body. The limit applies to what the handle changes.
func Open(owner value.Body, limit Limit) List { return List{owner, owner.Env(), owner.Bytes(), limit} }

// Attach is Open in place. Copying a handle that has just been filled in stalls the processor.
func (l *List) Attach(owner value.Body, limit Limit) {
	l.owner, l.env, l.body, l.limit = owner, owner.Env(), owner.Bytes(), limit
}

// Len returns the number of elements.
func (l *List) Len() int { return Type{}.Len(l.body) }

func isLarge(body []byte) bool { return mem.Overlay[smallHeader](body).count == largeMark }

func (l *List) header() *smallHeader { return mem.Overlay[smallHeader](l.body) }

func (l *List) directory() directory { return directory{mem.Overlay[largeBody](l.body), l.env} }

// segment is a stretch of a list that lies in one piece: a block, or the whole of a small list.
type segment struct {
	block        *entry // nil in a small list
	chain        packed.Chain
	first, count int
}

// isHuge reports that the segment is one element, and that chain is its bare bytes.
func (s *segment) isHuge() bool { return s.block != nil && s.block.isHuge() }

// seek returns the place before the list's i-th element.
func (s *segment) seek(i int) packed.Cursor { return s.chain.Seek(i-s.first, s.count) }

// segmentAt returns the segment of the i-th element.
func (l *List) segmentAt(i int) segment {
	if !isLarge(l.body) {
		return segment{chain: l.body[smallHeaderBytes:], count: int(l.header().count)}
	}
	d := l.directory()
	block, within := d.find(i)
	return segment{block, d.contents(block), i - within, block.count}
}

func (l *List) splice(s *segment, at, remove, insert int) {
	if s.block != nil {
		s.chain = l.directory().splice(s.block, l.limit, at, remove, insert)
		return
	}
	l.body = packed.Splice(l.owner, smallHeaderBytes+at, remove, insert)
	s.chain = l.body[smallHeaderBytes:]
}

func (l *List) account(s *segment, count, weight int) {
	if s.count += count; s.block != nil {
		s.block.weight += uint32(weight)
		l.directory().recount(s.first, count)
		return
	}
	h := l.header()
	h.count, h.weight = uint32(s.count), h.weight+uint32(weight)
}

// put adds an element to a segment, whatever the limit, and returns the place after it.
func (l *List) put(s *segment, at packed.Cursor, element []byte) packed.Cursor {
	l.splice(s, at.At, 0, packed.SizeInChain(element))
	from, to := s.chain.Insert(at, element)
	l.account(s, 1, weigh(s.chain, from, to))
	return to
}

// cut takes count elements from a segment, and returns the place where they were. A block must keep some.
func (l *List) cut(s *segment, from packed.Cursor, count int) packed.Cursor {
	weight, to := weighRun(s.chain, from, count)
	l.splice(s, from.At, to.At-from.At, 0)
	l.account(s, -count, -weight)
	return s.chain.Join(from, to)
}
