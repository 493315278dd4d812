package list

import (
	"math"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	maxNodeEntries = 64
	// hugeWeight marks a block that is one element's bare bytes. No limit lets anything join it.
	hugeWeight = math.MaxInt32 / 4
)

// entry refers to a block or, above level 0, to a node: an array of entries.
type entry struct {
	ref   mem.Ref
	count int // of the elements under it, which is 0 only in the root of an empty list
	// A block's contents lie between these offsets. A node has end entries.
	start, end uint32
	weight     uint32
	level      uint32
}

func (e *entry) isHuge() bool { return e.weight == hugeWeight }

// largeBody is the body of a large list.
type largeBody struct {
	mark   uint32 // largeMark, where a small list has its count
	blocks uint32
	bytes  int // in blocks and nodes
	root   entry
}

// directory is a large list's tree. Blocks are named by the index of one of their elements, and a pointer
// to an entry is valid until a block is added or dropped.
type directory struct {
	*largeBody
	env *value.Env
}

func (d directory) alloc(n int) mem.Ref {
	d.bytes += mem.Fit(n)
	return d.env.Alloc(n)
}

func (d directory) free(ref mem.Ref) {
	d.bytes -= d.env.BlockBytes(ref)
	d.env.Free(ref)
}

func (d directory) children(node *entry) []entry {
	return mem.Slice[entry](d.env.Heap, node.ref, int(node.end))
}

// childAt returns which of a node's children holds its i-th element, and the element's index in that child.
// An index just past the end belongs to the last child.
func childAt(children []entry, count, i int) (child, within int) {
	if i < count/2 {
		for ; i >= children[child].count; child++ {
			i -= children[child].count
		}
		return child, i
	}
	for child = len(children) - 1; ; child-- {
		if count -= children[child].count; i >= count {
			return child, i - count
		}
	}
}

// find returns the block of the i-th element, and the element's index in it.
func (d directory) find(i int) (block *entry, within int) {
	e := &d.root
	for e.level > 0 {
		children := d.children(e)
		var child int
		child, i = childAt(children, e.count, i)
		e = &children[child]
	}
	return e, i
}

// recount notes that the block of the i-th element has gained or lost some.
func (d directory) recount(i, gained int) {
	e := &d.root
	for e.level > 0 {
		children := d.children(e)
		var child int
		child, i = childAt(children, e.count, i)
		e.count += gained
		e = &children[child]
	}
	e.count += gained
}

// add puts a block between two others, or at an end, so that its first element becomes the i-th.
func (d directory) add(i int, block entry) {
	if d.blocks++; d.root.count == 0 {
		d.root = block
		return
	}
	if sibling := d.addUnder(&d.root, i, block); sibling.count > 0 {
		d.root = d.newNode([]entry{d.root, sibling})
	}
}

// addUnder returns the entry that must follow e, if e could not take the block in.
func (d directory) addUnder(e *entry, i int, block entry) (sibling entry) {
	if e.level == 0 {
		if i == 0 {
			*e, block = block, *e
		}
		return block
	}
	child, within := childAt(d.children(e), e.count, i)
	e.count += block.count
	if sibling = d.addUnder(&d.children(e)[child], within, block); sibling.count == 0 {
		return entry{}
	}
	children := d.resizeNode(e, int(e.end)+1)
	copy(children[child+2:], children[child+1:])
	children[child+1] = sibling
	if len(children) <= maxNodeEntries {
		return entry{}
	}
	sibling = d.newNode(children[len(children)/2:])
	e.count -= sibling.count
	d.resizeNode(e, len(children)/2)
	return sibling
}

func (d directory) newNode(children []entry) entry {
	node := entry{ref: d.alloc(len(children) * mem.SizeOf[entry]()), end: uint32(len(children)), level: children[0].level + 1}
	copy(d.children(&node), children)
	for i := range children {
		node.count += children[i].count
	}
	return node
}

// resizeNode keeps a node no larger than its entries, which is why sparse nodes need no merging.
func (d directory) resizeNode(node *entry, entries int) []entry {
	old := *node
	node.end = uint32(entries)
	if size := entries * mem.SizeOf[entry](); mem.Fit(size) != d.env.BlockBytes(old.ref) {
		node.ref = d.alloc(size)
		copy(d.children(node), d.children(&old))
		d.free(old.ref)
	}
	return d.children(node)
}

// drop frees the block of the i-th element.
func (d directory) drop(i int) {
	d.blocks--
	d.dropUnder(&d.root, i)
	for d.root.level > 0 && d.root.end == 1 {
		node := d.root
		d.root = d.children(&node)[0]
		d.free(node.ref)
	}
}

// dropUnder returns the number of elements lost. It leaves e zero if that is all of them.
func (d directory) dropUnder(e *entry, i int) (lost int) {
	lost = e.count
	if e.level > 0 {
		children := d.children(e)
		child, within := childAt(children, e.count, i)
		if lost = d.dropUnder(&children[child], within); children[child].count == 0 && len(children) > 1 {
			copy(children[child:], children[child+1:])
			d.resizeNode(e, len(children)-1)
		}
	}
	if e.count -= lost; e.count == 0 {
		d.free(e.ref)
		*e = entry{}
	}
	return lost
}
