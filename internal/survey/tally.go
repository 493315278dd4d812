package survey

import (
	"cmp"
	"container/heap"
	"hash/maphash"
	"slices"
	"strings"
)

// Share is what a Tally knows of one name.
type Share struct {
	Name string
	// Weight and Count are what has been added since the name took its place, so they are never too high.
	Weight, Count int64
	// Doubt is the most by which Weight may be too low.
	Doubt int64
}

// Tally finds the names with the most weight. Once it is full it allocates only for a longer name.
type Tally struct {
	seed     maphash.Seed
	capacity int
	byHash   map[uint64]*counter
	heap     counters
	inexact  bool
}

type counter struct {
	hash                 uint64
	name                 []byte
	weight, count, doubt int64
	at                   int // in the heap
}

// NewTally returns a Tally that follows up to capacity names. Those with the same seed can be ranked together.
func NewTally(capacity int, seed maphash.Seed) *Tally {
	return &Tally{seed: seed, capacity: capacity, byHash: map[uint64]*counter{}}
}

// Add counts one occurrence of a name, with a weight that is not negative.
func (t *Tally) Add(name []byte, weight int64) {
	hash := maphash.Bytes(t.seed, name)
	c := t.byHash[hash]
	if c == nil {
		c = t.vacate()
		c.hash, c.name, t.byHash[hash] = hash, append(c.name[:0], cut(name)...), c
	}
	c.weight, c.count = c.weight+weight, c.count+1
	heap.Fix(&t.heap, c.at)
}

func (t *Tally) vacate() *counter {
	if len(t.heap) < t.capacity {
		c := new(counter)
		heap.Push(&t.heap, c)
		return c
	}
	c := t.heap[0]
	delete(t.byHash, c.hash)
	c.doubt, c.weight, c.count, t.inexact = c.doubt+c.weight, 0, 0, true
	return c
}

// Exact reports whether every name has had a place of its own.
func (t *Tally) Exact() bool { return !t.inexact }

// Ranking is the sum of some tallies. Doubt holds only for a Ranking of one.
type Ranking map[uint64]Share

// Include adds a copy of a tally's figures.
func (r Ranking) Include(t *Tally) {
	for _, c := range t.heap {
		s := r[c.hash]
		r[c.hash] = Share{string(c.name), s.Weight + c.weight, s.Count + c.count, s.Doubt + c.doubt}
	}
}

// Top returns the n heaviest names, the heaviest first.
func (r Ranking) Top(n int) []Share {
	shares := make([]Share, 0, len(r))
	for _, s := range r {
		shares = append(shares, s)
	}
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), strings.Compare(a.Name, b.Name)) })
	return shares[:min(n, len(shares))]
}

// counters implements heap.Interface. It never shrinks.
type counters []*counter

func (h counters) Len() int           { return len(h) }
func (h counters) Less(i, j int) bool { return h[i].weight+h[i].doubt < h[j].weight+h[j].doubt }
func (h counters) Pop() any           { panic("survey: a counter was popped") }

func (h counters) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].at, h[j].at = i, j
}

func (h *counters) Push(x any) {
	c := x.(*counter)
	c.at, *h = len(*h), append(*h, c)
}
