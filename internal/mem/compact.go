package mem

const (
	minReclaimableBytes = 2 << 20
	sparsePercent       = 85 // a slab less full than this is emptied
)

// Fragmented reports whether compaction would free enough to be worth a walk over all the data.
func (s Stats) Fragmented() bool {
	return s.Reclaimable > max(minReclaimableBytes, s.Used/5)
}

// Untidy is Fragmented for a heap that has stopped changing, where one walk gains for good.
func (s Stats) Untidy() bool {
	return s.Reclaimable > max(minReclaimableBytes, s.Used/32)
}

// BeginCompaction stops allocation from sparse slabs. The caller then flushes every cache, passes every
// live block to Cache.Compact, and calls EndCompaction.
func (h *Heap) BeginCompaction() {
	h.eachSlab(func(c *slabClass, slab *page) {
		if c.slabs > 1 && !slab.draining && int(slab.used)*100 < c.perSlab*sparsePercent {
			h.unlist(c, slab)
			h.setDraining(c, slab, true)
		}
	})
}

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
