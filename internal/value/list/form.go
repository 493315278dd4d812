package list

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

// Reserve changes to the large form if the small one could not take some more elements. The methods that add
// elements call it themselves.
func (l *List) Reserve(elements ...[]byte) {
	if isLarge(l.body) {
		return
	}
	h := l.header()
	weight := int(h.weight)
	for _, s := range elements {
		weight += len(s)
	}
	if !l.limit.allows(int(h.count)+len(elements), weight) {
		l.expand()
	}
}

func (l *List) expand() {
	var large largeBody
	large.mark = largeMark
	if h, d := l.header(), (directory{&large, l.env}); h.count > 0 {
		d.add(0, d.newBlock(l.body[smallHeaderBytes:], int(h.count), int(h.weight)))
	}
	l.body = l.owner.Resize(mem.SizeOf[largeBody]())
	*mem.Overlay[largeBody](l.body) = large
}

// onlyBlock returns the block of a large list that has just one.
func (l *List) onlyBlock() (*entry, bool) {
	if !isLarge(l.body) {
		return nil, false
	}
	large := mem.Overlay[largeBody](l.body)
	return &large.root, large.blocks == 1
}

// settle returns to the small form if the list has shrunk enough.
func (l *List) settle() {
	if block, ok := l.onlyBlock(); ok && l.limit.allowsTwice(block.count, int(block.weight)) {
		l.contract(*block)
	}
}

func (l *List) contract(block entry) {
	d := l.directory()
	chain := d.contents(&block)
	l.body = l.owner.Resize(smallHeaderBytes + len(chain))
	*l.header() = smallHeader{uint32(block.count), block.weight}
	copy(l.body[smallHeaderBytes:], chain)
	d.env.Free(block.ref)
}

// Build makes a list of some elements, in a body that holds nothing yet.
func Build(owner value.Body, limit Limit, elements [][]byte) {
	l := List{owner, owner.Env(), owner.Resize(mem.SizeOf[largeBody]()), limit}
	*mem.Overlay[largeBody](l.body) = largeBody{mark: largeMark}
	for _, s := range elements {
		l.push(Back, s)
	}
	if block, ok := l.onlyBlock(); ok && limit.allows(block.count, int(block.weight)) {
		l.contract(*block)
	}
}
