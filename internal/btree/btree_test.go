package btree

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

// slot is one entry of the model. The tree never reads an entry, so any number serves as one.
type slot struct {
	key   uint64
	entry mem.Ref
}

func (s slot) compare(other slot) int {
	return cmp.Or(cmp.Compare(s.key, other.key), cmp.Compare(s.entry, other.entry))
}

func (s slot) before(other mem.Ref) bool { return other < s.entry }

type fixture struct {
	*testing.T
	cache *mem.Cache
	tree  Tree
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, cache: valuetest.NewEnv(t).Cache}
	t.Cleanup(func() { f.tree.Free(f.cache) })
	return f
}

func (f *fixture) insert(s slot) {
	c := f.tree.Cursor(f.cache.Heap)
	c.Seek(s.key, s.before)
	c.Insert(f.cache, s.key, s.entry)
}

// slotsUnder checks a subtree's invariants, and returns its slots.
func (f *fixture) slotsUnder(r mem.Ref, level int) (slots []slot) {
	n := nodeAt(f.cache.Heap, r)
	least := minSlots
	if r == f.tree.root {
		least = min(level+1, 2)
	}
	if int(n.level) != level || int(n.n) < least || n.n > Fanout {
		f.Fatalf("a node at level %d has level %d and %d slots", level, n.level, n.n)
	}
	for i := range n.n {
		own := slot{n.keys[i], n.entries[i].get()}
		if level == 0 {
			slots = append(slots, own)
			continue
		}
		b := branchAt(f.cache.Heap, r)
		under := f.slotsUnder(b.children[i], level-1)
		if under[0] != own || len(under) != b.counts[i] {
			f.Fatalf("a branch says %d from %v of a child with %d from %v", b.counts[i], own, len(under), under[0])
		}
		slots = append(slots, under...)
	}
	return slots
}

func (f *fixture) check(model []slot) {
	var slots []slot
	if f.tree != (Tree{}) {
		slots = f.slotsUnder(f.tree.root, f.tree.levels-1)
	}
	if !slices.Equal(slots, model) || f.tree.Len() != len(model) {
		f.Fatalf("the tree's %d slots differ from the model's %d", len(slots), len(model))
	}
	c := f.tree.Cursor(f.cache.Heap)
	c.SeekRank(0)
	var forth, back []mem.Ref
	for len(forth) < len(model) {
		forth = c.Next(forth, 30)
	}
	for len(back) < len(model) {
		back = c.Previous(back, 30)
	}
	for i, s := range model {
		if forth[i] != s.entry || back[len(model)-1-i] != s.entry {
			f.Fatalf("a walk is wrong at rank %d", i)
		}
	}
}

func TestAgainstSortedSlice(t *testing.T) {
	for _, keys := range []uint64{1, 50, 1 << 20} {
		f, rng := newFixture(t), rand.New(rand.NewPCG(keys, 1))
		var model []slot
		add := func(s slot) {
			at, _ := slices.BinarySearchFunc(model, s, slot.compare)
			model = slices.Insert(model, at, s)
		}
		for step := range 60_000 {
			growing := step%30_000 < 20_000
			if len(model) == 0 || growing && rng.IntN(2) == 0 {
				s := slot{rng.Uint64N(keys), mem.Ref(rng.Uint64N(1<<20)<<20) + mem.Ref(step)}
				f.insert(s)
				add(s)
				continue
			}
			rank := rng.IntN(len(model))
			s, c := model[rank], f.tree.Cursor(f.cache.Heap)
			if c.Find(s.key, s.entry, s.before); c.Rank() != rank {
				t.Fatalf("rank %d, want %d", c.Rank(), rank)
			}
			switch {
			case rng.IntN(3) > 0:
				s.key = []uint64{rng.Uint64N(keys), s.key + rng.Uint64N(2000), s.key - min(s.key, rng.Uint64N(2000))}[rng.IntN(3)] % keys
				c.Rekey(f.cache, s.key, s.before)
				model = slices.Delete(model, rank, rank+1)
				add(s)
			case growing || rng.IntN(8) > 0:
				model = slices.Delete(model, rank, rank+c.Delete(f.cache, 1))
			default:
				rank -= int(c.slots[0]) * rng.IntN(2) // often a whole leaf
				c.SeekRank(rank)
				model = slices.Delete(model, rank, rank+c.Delete(f.cache, Fanout))
			}
			if step%101 == 0 {
				f.check(model)
			}
		}
		f.check(model)
	}
}

func TestBytesPerEntry(t *testing.T) {
	const entries = 100_000
	rng := rand.New(rand.NewPCG(1, 1))
	for name, order := range map[string]struct {
		key  func(i uint64) uint64
		most float64
	}{
		"ascending":  {func(i uint64) uint64 { return i }, 14.5},
		"descending": {func(i uint64) uint64 { return entries - i }, 14.5},
		"random":     {func(uint64) uint64 { return rng.Uint64() }, 16.5},
	} {
		f := newFixture(t)
		for i := range uint64(entries) {
			f.insert(slot{order.key(i), mem.Ref(i)})
		}
		f.cache.Flush()
		got := float64(f.cache.Stats().Used) / entries
		if t.Logf("%s: %.1f bytes", name, got); got > order.most {
			t.Errorf("%s: want at most %.1f", name, order.most)
		}
		if mem.SizeOf[node]() > leafBytes || mem.SizeOf[branch]() > branchBytes {
			t.Fatal("a node outgrows its block")
		}
	}
}

func TestCompactEmptiesSparseSlabs(t *testing.T) {
	f := newFixture(t)
	var model []slot
	var padding []mem.Ref
	for i := range uint64(100_000) {
		model = append(model, slot{i, mem.Ref(i)})
		if f.insert(model[i]); i%10 == 0 {
			padding = append(padding, f.cache.Alloc(leafBytes), f.cache.Alloc(branchBytes))
		}
	}
	for _, block := range padding {
		f.cache.Free(block)
	}
	f.cache.Flush()
	f.cache.BeginCompaction()
	for rank := f.tree.Compact(f.cache, 0); rank != 0; {
		rank = f.tree.Compact(f.cache, rank)
	}
	f.cache.Flush()
	f.cache.EndCompaction()
	if stats := f.cache.Stats(); stats.Reclaimable > stats.Used/10 {
		t.Errorf("after compaction: %+v", stats)
	}
	f.check(model)
}
