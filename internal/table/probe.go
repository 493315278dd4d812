package table

import (
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Probe is a lookup that is made in stages and without a lock, so that the cache misses of many can overlap.
// If its table has not changed by the time it is locked, the lookup need not be made again.
type Probe struct {
	// Table is where the Table is. It must be readable, but may hold anything.
	Table mem.Ref
	Hash  uint64
	// Ref is the home bucket after Aim. After Narrow it is the entry that the hash probably names, or 0; or,
	// if Spilled is set, the next bucket, which Narrow can be given in turn.
	Ref     mem.Ref
	version uint32
	Spilled bool
	// room is how many buckets of the segment follow the last one read. Below 0, Ref comes from outside the segment.
	room int16
}

// Locate puts the directory's node for each probe in lines, for a caller with too many tables to have those cached.
//
//go:noinline
func Locate(h *mem.Heap, probes []Probe, lines []mem.Ref) {
	lines = lines[:len(probes)]
	for i := range probes {
		t := mem.At[Table](h, probes[i].Table)
		node, _ := locate(t.n, probes[i].Hash*t.salt)
		lines[i] = t.directory + mem.Ref(node)*segmentBytes
	}
}

// Aim finds each probe's bucket, and puts that in lines for the caller to prefetch.
//
//go:noinline
func Aim(h *mem.Heap, probes []Probe, lines []mem.Ref) {
	lines = lines[:len(probes)]
	for i := range probes {
		p := &probes[i]
		t := mem.At[Table](h, p.Table)
		p.version, p.Spilled = atomic.LoadUint32(&t.version), false
		node, rest := locate(t.n, p.Hash*t.salt)
		var home mem.Ref
		if at := t.directory + mem.Ref(node)*segmentBytes; h.Readable(at, segmentBytes) {
			s := mem.At[segment](h, at)
			index := s.home(rest)
			home, p.room = s.buckets+mem.Ref(index)*bucketBytes, int16(s.width-1-index)
		}
		p.Ref, lines[i] = home, home
	}
}

// Narrow reads each probe's bucket, and puts two lines in lines for each: those of the first reach bytes at its
// new Ref, or the next two buckets. It reports whether any has spilled.
//
//go:noinline
func Narrow(h *mem.Heap, probes []Probe, reach mem.Ref, lines [][2]mem.Ref) (spilled bool) {
	lines = lines[:len(probes)]
	for i := range probes {
		p := &probes[i]
		var ref, last mem.Ref
		if p.Spilled = false; h.Readable(p.Ref, bucketBytes) {
			b := mem.At[bucket](h, p.Ref)
			if slots := b.tagged(tagOf(p.Hash)); slots != 0 {
				ref = b.ref(slots.first())
				if last, slots = ref+reach, slots&(slots-1); slots != 0 { // the first may be another key's
					other := b.ref(slots.first())
					h.Prefetch([]mem.Ref{other, other + reach})
				}
			} else if b[passedAt] != 0 {
				ref, last = p.Ref+bucketBytes, p.Ref+2*bucketBytes
				p.Spilled, p.room, spilled = true, p.room-1, true
			}
		}
		p.Ref, lines[i][0], lines[i][1] = ref, ref, last
	}
	return spilled
}

// Follow takes the probes that have spilled a few buckets further, and prefetches what they lead to.
func Follow(h *mem.Heap, probes []Probe, reach mem.Ref) {
	const maxSteps = 3
	for i := range probes {
		for steps := 0; steps < maxSteps && probes[i].Spilled; steps++ {
			var lines [1][2]mem.Ref
			Narrow(h, probes[i:i+1], reach, lines[:])
			h.Prefetch(lines[0][:])
		}
	}
}

// Prefetch takes probes through every stage. buckets and entries are room to work in, one for each probe.
func Prefetch(h *mem.Heap, probes []Probe, reach mem.Ref, buckets []mem.Ref, entries [][2]mem.Ref) {
	Aim(h, probes, buckets)
	h.Prefetch(buckets[:len(probes)])
	spilled := Narrow(h, probes, reach, entries)
	if h.PrefetchPairs(entries[:len(probes)]); spilled {
		Follow(h, probes, reach)
	}
}

// Current reports whether a narrowed probe's Ref is still an entry of the table at t, or 0 because the hash
// names none. The table must be locked.
func (p *Probe) Current(h *mem.Heap, t mem.Ref) bool {
	return p.Table == t && !p.Spilled && p.room >= 0 && mem.At[Table](h, t).version == p.version
}

// changed must follow every change to which entries the table refers to, or where it keeps them.
func (t *Table) changed() { mem.StoreRelease(&t.version, t.version+1) }
