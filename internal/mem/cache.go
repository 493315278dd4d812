package mem

const (
	maxCachedBlocks = 64       // per class
	maxCachedBytes  = 16 << 10 // per class
)

// Cache allocates from a Heap, and keeps a few blocks of each class so that most calls take no lock.
// One goroutine may use it at a time. A block may be freed through any cache of its heap.
type Cache struct {
	*Heap
	bins [numClasses]bin
}

type bin struct {
	list         Ref
	count, limit int32
}

// NewCache returns an empty cache.
func (h *Heap) NewCache() *Cache {
	c := &Cache{Heap: h}
	for class := range c.bins {
		c.bins[class].limit = int32(min(maxCachedBlocks, maxCachedBytes/classBytes(class)))
	}
	return c
}

// Alloc returns a block of at least n bytes, with unspecified contents. Like Go's own allocator, it
// panics when the system has no more memory to give.
func (c *Cache) Alloc(n int) Ref {
	var block Ref
	if n > maxSlabBlock {
		first := c.runs.take(pagesFor(n))
		c.pages[first] = page{class: largeClass, used: uint32(pagesFor(n))}
		c.count(&c.used, pagesFor(n)*pageBytes)
		block = Ref(first) << pageShift
	} else {
		class := classOf(n)
		b := &c.bins[class]
		if b.count == 0 {
			b.count = b.limit/2 + 1
			b.list = c.takeBlocks(class, int(b.count))
		}
		block = b.list
		b.list = *c.link(block)
		b.count--
	}
	c.check.allocated(c.Heap, block)
	return block
}

// Free releases a block.
func (c *Cache) Free(block Ref) {
	p := &c.pages[block>>pageShift]
	if p.class == largeClass {
		c.freeLarge(block)
		return
	}
	if c.check.freed(c.Heap, block); p.draining {
		c.returnBlocks(int(p.class), block, 1)
		return
	}
	b := &c.bins[p.class]
	*c.link(block), b.list = b.list, block
	if b.count++; b.count > b.limit {
		b.list = c.returnBlocks(int(p.class), b.list, int(b.count-b.limit/2))
		b.count = b.limit / 2
	}
}

// Flush returns every cached block to the heap.
func (c *Cache) Flush() {
	for class := range c.bins {
		if b := &c.bins[class]; b.count > 0 {
			c.returnBlocks(class, b.list, int(b.count))
			b.list, b.count = 0, 0
		}
	}
}
