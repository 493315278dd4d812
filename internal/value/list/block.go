package list

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/piecewise"
)

// contents returns a block's chain, or its huge element.
func (d directory) contents(block *entry) []byte {
	return d.env.Bytes(block.ref, int(block.end))[block.start:]
}

// roomFor returns the capacity to give a chain that is changing. The spare part is enough to make moves rare,
// and a small share of the whole list.
func (d directory) roomFor(length int, limit Limit) int {
	roomy := length + max(length/32, d.root.count/64)
	if d.root.level == 0 {
		// A queue in a single block drifts through it, however full that is.
		return roomy
	}
	return max(length, min(roomy, limit.weight()))
}

// splice is packed.Splice for a block's chain. It moves the shorter of the two parts that stay.
func (d directory) splice(block *entry, limit Limit, at, remove, insert int) packed.Chain {
	space := d.env.Bytes(block.ref, d.env.BlockBytes(block.ref))
	start, end, growth := int(block.start), int(block.end), insert-remove
	head, tail := space[start:start+at], space[start+at+remove:end]
	length, atFront := end-start+growth, len(head) < len(tail)
	room := d.roomFor(length, limit)
	switch oversized := growth < 0 && len(space) > room+room/8+16; {
	case !oversized && atFront && growth <= start:
		start -= growth
		copy(space[start:], head)
	case !oversized && !atFront && end+growth <= len(space):
		copy(space[start+at+insert:], tail)
	default:
		old := block.ref
		block.ref = d.alloc(room)
		space = d.env.Bytes(block.ref, mem.Fit(room))
		if start = 0; d.root.level == 0 {
			start = (len(space) - length) / 2
		} else if atFront {
			start = len(space) - length
		}
		copy(space[start:], head)
		copy(space[start+at+insert:], tail)
		d.free(old)
	}
	block.start, block.end = uint32(start), uint32(start+length)
	return space[start : start+length]
}

// newBlock returns a block with a copy of contents, and no room to spare.
func (d directory) newBlock(contents []byte, count, weight int) entry {
	block := entry{ref: d.alloc(len(contents)), count: count, end: uint32(len(contents)), weight: uint32(weight)}
	piecewise.Copy(d.contents(&block), contents)
	return block
}

// blockOf returns a new block with one element.
func (d directory) blockOf(s []byte, limit Limit) entry {
	if limit.isHuge(s) {
		return d.newBlock(s, 1, hugeWeight)
	}
	size := packed.EmptyChainSize + packed.SizeInChain(s)
	block := entry{ref: d.alloc(size), count: 1, end: uint32(size)}
	chain := packed.Chain(d.contents(&block))
	from, to := chain.Insert(packed.Cursor{}, s)
	block.weight = uint32(emptyWeight + weigh(chain, from, to))
	return block
}

// trim gives up the spare room of a block that is no longer expected to grow.
func (d directory) trim(block *entry) {
	if contents := d.contents(block); mem.Fit(len(contents)) < d.env.BlockBytes(block.ref) {
		old := block.ref
		*block = d.newBlock(contents, block.count, int(block.weight))
		d.free(old)
	}
}

// load returns what counts against a limit. A chain of long strings is slightly larger than its weight, and
// must not spill into the next size class.
func (e *entry) load() int {
	if e.isHuge() {
		return hugeWeight
	}
	return int(max(e.weight, e.end-e.start))
}

func (e *entry) admits(s []byte, limit Limit) bool {
	return limit.allows(e.count+1, e.load()+len(s)+weightAllowance)
}

// split makes the i-th element the first of its block.
func (d directory) split(i int, limit Limit) {
	block, within := d.find(i)
	if within == 0 {
		return
	}
	chain, moved := packed.Chain(d.contents(block)), block.count-within
	from := chain.Seek(within, block.count)
	weight, back := weighRun(chain, from, moved)
	second := d.newBlock(chain[from.At:], moved, emptyWeight+weight)
	packed.Chain(d.contents(&second)).Seal(from, back)

	d.splice(block, limit, from.At, back.At-from.At, 0).Join(from, back)
	block.weight -= uint32(weight)
	d.recount(i, -moved)
	d.add(i, second)
}

// merge joins the blocks that meet before the i-th element, if two do and the limit allows.
func (d directory) merge(i int, limit Limit) {
	if i <= 0 || i >= d.root.count {
		return
	}
	second, within := d.find(i)
	first, _ := d.find(i - 1)
	if within > 0 || !limit.allows(first.count+second.count, first.load()+second.load()-emptyWeight) {
		return
	}
	back, added, moved := packed.Chain(d.contents(first)).Back(), d.contents(second), second.count
	d.splice(first, limit, back.At, packed.EmptyChainSize, len(added)).Append(back, added)
	first.weight += second.weight - emptyWeight
	d.drop(i)
	d.recount(i-1, moved)
}
