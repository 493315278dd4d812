package mem

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"
)

func newHeap(t *testing.T) *Heap {
	t.Helper()
	h, err := NewHeap()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Error(err)
		}
	})
	return h
}

func TestEverySizeGetsTheSmallestClassThatHoldsIt(t *testing.T) {
	for n := 0; n <= maxSlabBlock; n++ {
		class := classOf(n)
		if classBytes(class) < n || class > 0 && classBytes(class-1) >= n {
			t.Fatalf("%d bytes got class %d of %d bytes", n, class, classBytes(class))
		}
		if n > 0 && n%64 == 0 && Fit(n)%64 != 0 {
			t.Fatalf("Fit(%d) = %d, which breaks cache-line alignment", n, Fit(n))
		}
	}
	if got := classOf(maxSlabBlock); got != numClasses-1 {
		t.Fatalf("the last class is %d, want %d", got, numClasses-1)
	}
}

type filled struct {
	ref  Ref
	size int
	fill byte
}

func allocFilled(c *Cache, size int, fill byte) filled {
	b := filled{c.Alloc(size), size, fill}
	copy(c.Bytes(b.ref, size), bytes.Repeat([]byte{fill}, size))
	return b
}

func (b filled) intact(h *Heap) bool {
	return bytes.Count(h.Bytes(b.ref, b.size), []byte{b.fill}) == b.size
}

func TestBlocksNeverOverlapWhileOthersAllocateCompactAndTrim(t *testing.T) {
	h := newHeap(t)
	var wg sync.WaitGroup
	for seed := range uint64(3) {
		wg.Go(func() {
			random, c := rand.New(rand.NewPCG(seed, 0)), h.NewCache()
			live := make([]filled, 500)
			for step := range 20000 {
				if seed == 0 && step%1000 == 0 {
					h.EndCompaction()
					h.Trim(func() {})
					h.BeginCompaction()
				}
				b := &live[random.IntN(len(live))]
				if b.ref != 0 {
					if b.ref = c.Compact(b.ref); !b.intact(h) {
						t.Errorf("a block of %d bytes was overwritten", b.size)
						return
					}
					c.Free(b.ref)
				}
				*b = allocFilled(c, 1+random.IntN(1<<random.IntN(20)), byte(step))
			}
			for _, b := range live {
				c.Free(b.ref)
			}
			c.Flush()
		})
	}
	wg.Wait()
	if s := h.Stats(); s.Used != 0 || s.Active != 0 {
		t.Errorf("after freeing everything: %+v", s)
	}
}

func TestCompactionAndTrimGiveMemoryBack(t *testing.T) {
	h := newHeap(t)
	c := h.NewCache()
	var all, kept []filled
	for i := range 200000 {
		all = append(all, allocFilled(c, 100, byte(i)))
	}
	full := h.Stats()
	for i, b := range all {
		if i%10 == 0 {
			kept = append(kept, b)
		} else {
			c.Free(b.ref)
		}
	}
	if full.Reclaimable != 0 || h.Stats().Reclaimable < full.Active*8/10 {
		t.Fatalf("only the second should be fragmented: %+v, %+v", full, h.Stats())
	}
	h.BeginCompaction()
	c.Flush()
	for i := range kept {
		kept[i].ref = c.Compact(kept[i].ref)
		if i%1000 == 0 && h.Stats().Active > full.Active+pageBytes {
			t.Fatalf("compaction grew %+v to %+v", full, h.Stats())
		}
	}
	h.EndCompaction()
	h.Trim(func() {})
	h.Trim(func() {})
	if s := h.Stats(); s.Active+s.Retained > full.Active/5 {
		t.Errorf("a tenth of %+v still takes %+v", full, s)
	}
	for _, b := range kept {
		if !b.intact(h) {
			t.Fatal("a block was damaged")
		}
	}
}

func TestScratchKeepsItsContentsAsItGrows(t *testing.T) {
	var s Scratch
	b, err := s.Grow(5)
	if err != nil {
		t.Fatal(err)
	}
	copy(b, "hello")
	if b, err = s.Grow(64 << 20); err != nil || len(b) < 64<<20 || string(b[:5]) != "hello" {
		t.Fatalf("grew to %d bytes, error %v", len(b), err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
}
