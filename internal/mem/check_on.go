//go:build memcheck

package mem

import (
	"fmt"
	"sync"
)

const (
	freshPoison = 0xa5
	freedPoison = 0xdb
)

// checker makes misuse of blocks visible: reading one before it is written or after it is freed gives
// poison, and freeing what is not allocated panics.
type checker struct {
	mu   sync.Mutex
	live map[Ref]struct{}
}

func (c *checker) allocated(h *Heap, block Ref) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.live[block]; ok {
		panic(fmt.Sprintf("memcheck: block %#x allocated twice", block))
	}
	if c.live == nil {
		c.live = map[Ref]struct{}{}
	}
	c.live[block] = struct{}{}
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

func poison(h *Heap, block Ref, value byte) {
	b := h.Bytes(block, h.BlockBytes(block))
	b[0] = value
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
