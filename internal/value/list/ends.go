package list

import "github.com/sorreldb/sorrel/internal/packed"

// End is an end of a list, or the side of an element that faces it.
type End uint8

// The ends.
const (
	Front End = iota
	Back
)

// One pop in this many, and that of a block's last element, goes the long way, which frees spare room.
const popsPerRoomCheck = 8

// edge returns the block at an end, after noting that it has gained or lost some elements.
func (d directory) edge(end End, gained int) *entry {
	for e := &d.root; ; e = &d.children(e)[int(end)*int(e.end-1)] {
		if gained != 0 { // readers share a list, and must not write to it
			e.count += gained
		}
		if e.level == 0 {
			return e
		}
	}
}

// outermost returns the cursors around the element at an end of a chain.
func outermost(chain packed.Chain, end End) (from, to packed.Cursor) {
	if end == Front {
		from = chain.Front()
		return from, chain.Next(from)
	}
	to = chain.Back()
	return chain.Prev(to), to
}

// Peek returns the element at an end, which is part of the list or of buf.
func (l *List) Peek(end End, buf *packed.Buffer) []byte {
	chain := packed.Chain(l.body[smallHeaderBytes:])
	if isLarge(l.body) {
		d := l.directory()
		block := d.edge(end, 0)
		if chain = d.contents(block); block.isHuge() {
			return chain
		}
	}
	from, to := outermost(chain, end)
	return chain.Text(from, to, buf)
}

// Push adds elements to an end, one after the other. They must not be part of the list.
func (l *List) Push(end End, elements ...[]byte) {
	l.Reserve(elements...)
	for _, s := range elements {
		l.push(end, s)
	}
}

func (l *List) push(end End, element []byte) {
	if !isLarge(l.body) {
		l.pushSmall(end, element)
		return
	}
	switch d := l.directory(); {
	case d.blocks == 0:
		d.add(0, d.blockOf(element, l.limit))
	case !d.pushInRoom(end, element, l.limit):
		l.insert(int(end)*(d.root.count-1), end, element)
	}
}

func (l *List) pushSmall(end End, element []byte) {
	chain := packed.Chain(l.body[smallHeaderBytes:])
	at := chain.Front()
	if end == Back {
		at = chain.Back()
	}
	l.body = packed.Splice(l.owner, smallHeaderBytes+at.At, 0, packed.SizeInChain(element))
	chain = l.body[smallHeaderBytes:]
	from, to := chain.Insert(at, element)
	h := l.header()
	h.count, h.weight = h.count+1, h.weight+uint32(weigh(chain, from, to))
}

// pushInRoom is the usual push, into the spare room of the block at an end. It reports whether it could.
func (d directory) pushInRoom(end End, element []byte, limit Limit) bool {
	block := d.edge(end, 0)
	if !block.admits(element, limit) {
		return false
	}
	var at packed.Cursor
	switch chain, size := packed.Chain(d.contents(block)), uint32(packed.SizeInChain(element)); {
	case end == Front && size <= block.start:
		at = chain.Front()
		block.start -= size
	case end == Back && int(block.end+size) <= d.env.BlockBytes(block.ref):
		at = chain.Back()
		block.end += size
	default:
		return false
	}
	chain := packed.Chain(d.contents(block))
	from, to := chain.Insert(at, element)
	block.weight += uint32(weigh(chain, from, to))
	d.edge(end, 1)
	return true
}

// Pop removes count elements from an end.
func (l *List) Pop(end End, count int) {
	switch {
	case count == 1 && !isLarge(l.body):
		l.popSmall(end)
		return
	case count != 1 || !l.directory().popInPlace(end):
		l.remove(int(end)*(l.Len()-count), count)
	}
	l.settle()
}

func (l *List) popSmall(end End) {
	h, chain := l.header(), packed.Chain(l.body[smallHeaderBytes:])
	from, to := outermost(chain, end)
	h.count, h.weight = h.count-1, h.weight-uint32(weigh(chain, from, to))
	l.body = packed.Splice(l.owner, smallHeaderBytes+from.At, to.At-from.At, 0)
	packed.Chain(l.body[smallHeaderBytes:]).Join(from, to)
}

// popInPlace is the usual pop, which leaves the block at an end where it is. It reports whether it could.
func (d directory) popInPlace(end End) bool {
	block := d.edge(end, 0)
	if block.count%popsPerRoomCheck == 1 {
		return false
	}
	chain := packed.Chain(d.contents(block))
	from, to := outermost(chain, end)
	block.weight -= uint32(weigh(chain, from, to))
	if end == Front {
		block.start += uint32(to.At)
	} else {
		block.end = block.start + uint32(from.At) + packed.EmptyChainSize
	}
	packed.Chain(d.contents(block)).Join(from, to)
	d.edge(end, -1)
	return true
}
