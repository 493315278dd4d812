package table

import (
	"hash/maphash"
	"testing"

	"github.com/sorreldb/sorrel/internal/mem"
)

// A probe may name another entry with the same tag, which its user sees. It must not deny an entry, or name what is none.
func TestACurrentProbeIsRightAboutItsTable(t *testing.T) {
	const keys = 20000
	f := newFixture(t)
	h, root := f.c.Heap, f.c.Alloc(mem.SizeOf[Table]())
	defer f.c.Free(root)
	entries := map[mem.Ref]bool{}
	for key := range int64(keys) {
		f.put(key, Never)
		entries[f.model[key]] = true
	}
	*mem.At[Table](h, root) = f.Table
	answered := 0
	for key := range int64(2 * keys) {
		probes := []Probe{{Table: root, Hash: maphash.Comparable(f.seed, key)}}
		Prefetch(h, probes, 0, make([]mem.Ref, 1), make([][2]mem.Ref, 1))
		switch p := &probes[0]; {
		case !p.Current(h, root):
		case p.Ref == f.model[key]:
			answered++
		case !entries[p.Ref]:
			t.Fatalf("the probe for key %d gives %#x, want %#x", key, p.Ref, f.model[key])
		}
	}
	if answered < 2*keys*85/100 {
		t.Errorf("probes answered %d lookups of %d", answered, 2*keys)
	}
}
