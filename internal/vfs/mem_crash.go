package vfs

import (
	"maps"
	"math/rand/v2"
	"slices"
)

const sectorBytes = 512

// Kill returns the file system that the next process would find if this one were killed now: everything is there,
// and what was not synced still is not. The copy has no hook and no locks, and the original goes on.
func (m *Mem) Kill() *Mem {
	return m.copy(func(from, to *node, copyOf func(*node) *node) {
		to.data, to.diskData, to.writes = slices.Clone(from.data), slices.Clone(from.diskData), slices.Clone(from.writes)
		to.entries, to.diskEntries = copyEntries(from.entries, copyOf), copyEntries(from.diskEntries, copyOf)
		for _, c := range from.changes {
			to.changes = append(to.changes, change{c.removed, c.added, copyOf(c.node)})
		}
	})
}

// PowerCut is Kill for a machine that loses power. Of the sectors and directory changes that were not synced,
// a random share survives, or none if random is nil.
func (m *Mem) PowerCut(random *rand.Rand) *Mem {
	return m.copy(func(from, to *node, copyOf func(*node) *node) {
		survives := func() bool { return false }
		if random != nil {
			share := []float64{0, 0.5, 0.9, 1}[random.IntN(4)]
			survives = func() bool { return random.Float64() < share }
		}
		to.data = slices.Clone(from.diskData)
		for _, w := range from.writes {
			for len(w.data) > 0 {
				n := min(len(w.data), sectorBytes-w.offset%sectorBytes)
				if survives() {
					to.data = write{w.offset, w.data[:n]}.apply(to.data)
				}
				w = write{w.offset + n, w.data[n:]}
			}
		}
		entries := maps.Clone(from.diskEntries)
		for _, c := range from.changes {
			if survives() {
				c.apply(entries)
			}
		}
		to.entries = copyEntries(entries, copyOf)
		to.diskData, to.diskEntries = slices.Clone(to.data), maps.Clone(to.entries)
	})
}

// copy makes a Mem whose nodes are filled in by fill, once each however many names they have.
func (m *Mem) copy(fill func(from, to *node, copyOf func(*node) *node)) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	copies := map[*node]*node{nil: nil}
	var copyOf func(*node) *node
	copyOf = func(from *node) *node {
		if _, done := copies[from]; !done {
			copies[from] = &node{modified: from.modified}
			fill(from, copies[from], copyOf)
		}
		return copies[from]
	}
	return &Mem{root: copyOf(m.root), capacity: m.capacity}
}

func copyEntries(entries map[string]*node, copyOf func(*node) *node) map[string]*node {
	copied := maps.Clone(entries)
	for _, name := range slices.Sorted(maps.Keys(entries)) { // in order, so that a seed decides the outcome
		copied[name] = copyOf(entries[name])
	}
	return copied
}
