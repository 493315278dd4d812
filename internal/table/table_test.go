package table

import (
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value/valuetest"
)

type item struct{ key, due int64 }

// fixture is a table of items beside a map of what it should hold.
type fixture struct {
	*testing.T
	Table
	c     *mem.Cache
	seed  maphash.Seed
	model map[int64]mem.Ref
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, c: valuetest.NewEnv(t).Cache, seed: maphash.MakeSeed(), model: map[int64]mem.Ref{}}
	t.Cleanup(func() { f.Free(f.c, f.c.Free) })
	return f
}

func (f *fixture) item(r mem.Ref) *item  { return mem.At[item](f.c.Heap, r) }
func (f *fixture) Hash(r mem.Ref) uint64 { return maphash.Comparable(f.seed, f.item(r).key) }
func (f *fixture) Due(r mem.Ref) int64   { return f.item(r).due }

func (f *fixture) find(key int64) mem.Ref {
	r := f.Find(f.c.Heap, maphash.Comparable(f.seed, key), func(r mem.Ref) bool { return f.item(r).key == key })
	if r != f.model[key] {
		f.Fatalf("key %d is at %#x, want %#x", key, r, f.model[key])
	}
	return r
}

func (f *fixture) put(key, due int64) {
	if r := f.find(key); r != 0 {
		f.item(r).due = due
		f.MarkDue(f.c.Heap, f.Hash(r), r, due)
		return
	}
	r := f.c.Alloc(16)
	*f.item(r) = item{key, due}
	f.model[key] = r
	f.Insert(f.c, f, f.Hash(r), r, due)
}

func (f *fixture) remove(key int64) {
	if r := f.find(key); r != 0 {
		f.Delete(f.c, f, f.Hash(r), r)
		f.c.Free(r)
		delete(f.model, key)
	}
}

func (f *fixture) scanKeys(cursor uint64, want int) (keys []int64, next uint64) {
	refs, next := f.Scan(f.c.Heap, f, cursor, want, nil)
	for _, r := range refs {
		keys = append(keys, f.item(r).key)
	}
	return keys, next
}

func TestScanGivesEachLastingEntryOnceAcrossGrowthAndShrinking(t *testing.T) {
	for seed := range uint64(20) {
		f, random := newFixture(t), rand.New(rand.NewPCG(seed, 1))
		lasting := int64(1 + random.IntN(3000))
		for key := range lasting {
			f.put(key, Never)
		}
		seen, end := map[int64]int{}, lasting
		for cursor, step := uint64(0), 0; step == 0 || cursor != 0; step++ {
			var keys []int64
			keys, cursor = f.scanKeys(cursor, 1+random.IntN(400))
			for _, key := range keys {
				seen[key]++
			}
			for target := lasting + random.Int64N(1<<random.IntN(14)); end != target; {
				if end < target {
					f.put(end, Never)
					end++
				} else {
					end--
					f.remove(end)
				}
			}
		}
		for key := range lasting {
			if seen[key] != 1 {
				t.Fatalf("seed %d: key %d came %d times", seed, key, seen[key])
			}
		}
		if f.Len() != len(f.model) || len(slices.Collect(f.All(f.c.Heap))) != f.Len() {
			t.Fatalf("seed %d: Len is %d, want %d", seed, f.Len(), len(f.model))
		}
	}
}

func TestSweepFindsExactlyWhatIsDue(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(2, 2))
	now := int64(1_800_000_000_000)
	sweepOnce := func() {
		for _, r := range f.Sweep(f.c.Heap, f, now, nil) {
			if f.Due(r) > now {
				t.Fatalf("an entry due at %d was swept at %d", f.Due(r), now)
			}
			f.remove(f.item(r).key)
		}
	}
	for range 400 {
		for i := range random.IntN(600) {
			switch key := random.Int64N(20000); random.IntN(10) {
			case 0:
				f.put(key, Never-random.Int64N(100))
			case 1, 2:
				f.remove(key)
			default:
				f.put(key, now+random.Int64N(1<<random.IntN(36)))
			}
			if i%100 == 0 {
				sweepOnce() // leaves a sweep unfinished while the table changes
			}
		}
		now += random.Int64N(1 << random.IntN(33))
		for f.NextDue() <= now {
			sweepOnce()
		}
		for key, r := range f.model {
			if f.Due(r) < f.NextDue() {
				t.Fatalf("key %d is due at %d, but the index says nothing before %d", key, f.Due(r), f.NextDue())
			}
		}
	}
}

func TestSegmentsStaySmallWhenUsedAsAQueueInScanOrder(t *testing.T) {
	f := newFixture(t)
	for key := range int64(100000) {
		f.put(key, Never)
		for cursor := uint64(0); f.Len() > 3000; {
			var keys []int64
			keys, cursor = f.scanKeys(cursor, 10)
			for _, key := range keys {
				f.remove(key)
			}
		}
	}
	for node := f.n; node < 2*f.n; node++ {
		if count := f.node(f.c.Heap, node).count; count > 2*oversized {
			t.Fatalf("a segment holds %d entries", count)
		}
	}
}

func TestOverheadStaysLowAtEverySize(t *testing.T) {
	f := newFixture(t)
	check := func(most float64) {
		if n := f.Len(); n >= 1000 && n%1000 == 0 && float64(f.Bytes(f.c.Heap)) > most*float64(n) {
			t.Fatalf("%d entries take %d bytes", n, f.Bytes(f.c.Heap))
		}
	}
	for key := range int64(100000) {
		f.put(key, Never)
		check(9)
	}
	for key := range int64(100000) {
		f.remove(key)
		check(18)
	}
}

func TestRandomIsUniform(t *testing.T) {
	const entries, each = 1500, 400
	f := newFixture(t)
	for key := range int64(entries) {
		f.put(key, Never)
	}
	counts := map[mem.Ref]float64{}
	for range entries * each {
		counts[f.Random(f.c.Heap)]++
	}
	chiSquare := 0.0
	for _, r := range f.model {
		chiSquare += (counts[r] - each) * (counts[r] - each) / each
	}
	if chiSquare > entries+7*55 { // seven standard deviations
		t.Fatalf("chi-square is %.0f for %d entries", chiSquare, entries)
	}
}

func TestCompactKeepsEveryEntry(t *testing.T) {
	f := newFixture(t)
	for key := range int64(100000) {
		f.put(key, Never)
	}
	for key := range int64(100000) {
		if key%10 != 0 {
			f.remove(key)
		}
	}
	f.c.BeginCompaction()
	f.c.Flush()
	before := f.c.Stats().Active
	move := func(r mem.Ref) mem.Ref {
		r = f.c.Compact(r)
		f.model[f.item(r).key] = r
		return r
	}
	for cursor := f.Compact(f.c, 0, move); cursor != 0; {
		cursor = f.Compact(f.c, cursor, move)
	}
	f.c.EndCompaction()
	if after := f.c.Stats().Active; after > before*2/3 {
		t.Errorf("compaction took %d bytes to %d", before, after)
	}
	for key := range f.model {
		f.find(key)
	}
}
