package list

import "github.com/sorreldb/sorrel/internal/packed"

// Append is Push at the back, for a list that is being built. A small one is resized once for all the elements.
func (l *List) Append(elements [][]byte) {
	if l.Reserve(elements...); isLarge(l.body) {
		l.Push(Back, elements...)
		return
	}
	size := 0
	for _, s := range elements {
		size += packed.SizeInChain(s)
	}
	at := packed.Chain(l.body[smallHeaderBytes:]).Back()
	l.body = l.owner.Resize(len(l.body) + size)
	h, chain := l.header(), packed.Chain(l.body[smallHeaderBytes:])
	for _, s := range elements {
		from, to := chain.Insert(at, s)
		h.weight += uint32(weigh(chain, from, to))
		at = to
	}
	h.count += uint32(len(elements))
}
