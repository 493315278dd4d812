//go:build memcheck

package mem

import (
	"fmt"
	"hash/crc32"
	"sync"
)

const (
	freshPoison = 0xa5
	freedPoison = 0xdb
)

// checker makes misuse of blocks visible: reading one before it is written or after it is freed gives
// poison, and freeing what is not allocated panics, as does releasing a block that changed while it was lent.
type checker struct {
	mu   sync.Mutex
	live map[Ref]uint32 // with the checksum from when it was last lent
}

func (c *checker) allocated(h *Heap, block Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.live[block]; ok {
		panic(fmt.Sprintf("memcheck: block %#x allocated twice", block))
	}
	if c.live == nil {
		c.live = map[Ref]uint32{}
	}
	c.live[block] = 0
	poison(h, block, freshPoison)
}

func (c *checker) freed(h *Heap, block Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.live[block]; !ok {
		panic(fmt.Sprintf("memcheck: block %#x freed but not allocated", block))
	}
	delete(c.live, block)
	poison(h, block, freedPoison)
}

func (c *checker) lent(h *Heap, block Ref) {
	c.unchanged(h, block)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live[block] = checksum(h, block)
}

func (c *checker) unchanged(h *Heap, block Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if h.Lent(block) && c.live[block] != checksum(h, block) {
		panic(fmt.Sprintf("memcheck: block %#x changed while it was lent", block))
	}
}

func checksum(h *Heap, block Ref) uint32 {
	return crc32.ChecksumIEEE(h.Bytes(block, h.BlockBytes(block)))
}

func poison(h *Heap, block Ref, value byte) {
	b := h.Bytes(block, h.BlockBytes(block))
	b[0] = value
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
