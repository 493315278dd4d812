package mem

// fullnessBins is how finely slabs are ranked by fullness.
const fullnessBins = 32

// BeginCompaction stops allocation from the sparsest slabs: as many as the holes in the others have room for,
// so that compaction takes no new memory. The caller then flushes every cache, passes every live block to
// Cache.Compact, and calls EndCompaction.
func (h *Heap) BeginCompaction() {
	// quota first counts the slabs in each bin, and then how many of them are to be emptied.
	var quota [numClasses][fullnessBins + 1]int32
	binOf := func(c *slabClass, slab *page) *int32 {
		return &quota[slab.class][int(slab.used)*fullnessBins/c.perSlab]
	}
	h.eachSlab(func(c *slabClass, slab *page) { *binOf(c, slab)++ })
	for class := range quota {
		c := &h.classes[class]
		c.mu.Lock()
		left := int32(c.surplusSlabs())
		c.mu.Unlock()
		for bin, slabs := range quota[class] {
			quota[class][bin] = min(slabs, left)
			left -= quota[class][bin]
		}
	}
	h.eachSlab(func(c *slabClass, slab *page) {
		if left := binOf(c, slab); *left > 0 && !slab.draining && int(slab.used) < c.perSlab {
			*left--
			h.unlist(c, slab)
			h.setDraining(c, slab, true)
		}
	})
}

func (c *slabClass) surplusSlabs() int { return c.slabs - (c.blocks+c.perSlab-1)/c.perSlab }

// EndCompaction puts the slabs that could not be emptied back in use.
func (h *Heap) EndCompaction() {
	h.eachSlab(func(c *slabClass, slab *page) {
		if slab.draining {
			h.setDraining(c, slab, false)
			h.enlist(c, slab)
		}
	})
}

// Compact moves a block out of a slab that is being emptied, and returns where it now is.
func (c *Cache) Compact(block Ref) Ref {
	if !c.pages[block>>pageShift].draining {
		return block
	}
	n := c.BlockBytes(block)
	moved := c.Alloc(n)
	copy(c.Bytes(moved, n), c.Bytes(block, n))
	c.Free(block)
	return moved
}

func (h *Heap) setDraining(c *slabClass, slab *page, draining bool) {
	for i := range c.pages {
		h.pages[int(slab.first)+i].draining = draining
	}
}

// eachSlab calls visit for each slab, holding its class's lock for that call alone.
func (h *Heap) eachSlab(visit func(*slabClass, *page)) {
	for i := 1; i < int(h.readable.Load()>>pageShift); i++ {
		slab := &h.pages[i]
		class := slab.class
		if int(slab.first) != i || class == largeClass {
			continue
		}
		c := &h.classes[class]
		c.mu.Lock()
		if int(slab.first) == i && slab.class == class && slab.used > 0 {
			visit(c, slab)
		}
		c.mu.Unlock()
	}
}
