package mem

import "sync"

// page describes one page of the heap. Every page of a slab has class, draining and first; the other
// fields are kept in the first.
type page struct {
	class    uint8
	draining bool   // compaction is emptying this slab, so nothing is allocated from it
	carved   uint16 // blocks ever handed out; those past it have not been touched
	first    uint32 // the slab's first page; 0 when this page is in no slab

	used       uint32 // blocks handed out; for a large block, its pages
	loans      int32  // of a large block
	free       Ref    // list of returned blocks
	prev, next uint32 // links in the class's list of slabs with room
}

// slabClass owns the slabs of one block size.
type slabClass struct {
	mu                         sync.Mutex
	blockBytes, pages, perSlab int
	withRoom                   uint32
	slabs, blocks              int
}

func (c *slabClass) init(blockBytes int) {
	c.blockBytes = blockBytes
	c.pages = slabPages(blockBytes)
	c.perSlab = c.pages * pageBytes / blockBytes
}

func (h *Heap) link(r Ref) *Ref { return At[Ref](h, r) }

// takeBlocks returns a list of n blocks of a class.
func (h *Heap) takeBlocks(class, n int) Ref {
	c := &h.classes[class]
	c.mu.Lock()
	defer c.mu.Unlock()
	var list Ref
	tail := &list
	for range n {
		if c.withRoom == 0 {
			h.addSlab(class)
		}
		slab := &h.pages[c.withRoom]
		block := slab.free
		if block != 0 {
			slab.free = *h.link(block)
		} else {
			block = Ref(c.withRoom)<<pageShift + Ref(int(slab.carved)*c.blockBytes)
			slab.carved++
		}
		*tail, tail = block, h.link(block)
		if slab.used++; int(slab.used) == c.perSlab {
			h.unlist(c, slab)
		}
	}
	*tail = 0
	c.blocks += n
	h.count(&h.used, n*c.blockBytes)
	return list
}

// returnBlocks gives the first n blocks of a list back to their slabs, and returns the rest.
func (h *Heap) returnBlocks(class int, list Ref, n int) Ref {
	c := &h.classes[class]
	c.mu.Lock()
	defer c.mu.Unlock()
	for range n {
		block := list
		list = *h.link(block)
		slab := &h.pages[h.pages[block>>pageShift].first]
		if int(slab.used) == c.perSlab && !slab.draining {
			h.enlist(c, slab)
		}
		*h.link(block), slab.free = slab.free, block
		if slab.used--; slab.used == 0 {
			h.removeSlab(c, slab)
		}
	}
	c.blocks -= n
	h.count(&h.used, -n*c.blockBytes)
	return list
}

func (h *Heap) addSlab(class int) {
	c := &h.classes[class]
	first := h.runs.take(c.pages)
	for i := range c.pages {
		h.pages[first+i] = page{class: uint8(class), first: uint32(first)}
	}
	c.slabs++
	h.enlist(c, &h.pages[first])
}

func (h *Heap) removeSlab(c *slabClass, slab *page) {
	if !slab.draining {
		h.unlist(c, slab)
	}
	first := int(slab.first)
	clear(h.pages[first : first+c.pages])
	c.slabs--
	h.runs.give(first, c.pages)
}

func (h *Heap) enlist(c *slabClass, slab *page) {
	slab.prev, slab.next = 0, c.withRoom
	if c.withRoom != 0 {
		h.pages[c.withRoom].prev = slab.first
	}
	c.withRoom = slab.first
}

func (h *Heap) unlist(c *slabClass, slab *page) {
	if slab.prev != 0 {
		h.pages[slab.prev].next = slab.next
	} else {
		c.withRoom = slab.next
	}
	if slab.next != 0 {
		h.pages[slab.next].prev = slab.prev
	}
}
