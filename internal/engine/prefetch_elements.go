package engine

import (
	"hash/maphash"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
)

const (
	lineBytes = 64
	// Past this much of a compact body, the processor's own prefetching has caught on.
	bodyPrefetchBytes = 5 * lineBytes
)

type expectedElement struct {
	probe  int // the key's
	name   []byte
	offset int // in a string, if it is positive
}

// ExpectElement notes that a prepared key holds a collection, and that a name is about to be looked up there,
// unless it is nil. The name must stay unchanged until Start.
func (w *Worker) ExpectElement(key *Key, name []byte) {
	if p := &w.prefetcher; key.probe != 0 {
		p.elements = append(p.elements, expectedElement{})
		e := &p.elements[len(p.elements)-1]
		e.probe, e.name = int(key.probe)-1, name
	}
}

// ExpectByte notes that a prepared key holds a string, which is about to be read at its start and at an offset.
func (w *Worker) ExpectByte(key *Key, offset int) {
	if p := &w.prefetcher; key.probe != 0 {
		w.ExpectElement(key, nil)
		p.elements[len(p.elements)-1].offset = offset
	}
}

// prefetchElements goes on from the records into their values: the body of a compact one, and the bucket and
// entry of a large one.
func (w *Worker) prefetchElements() {
	p, heap := &w.prefetcher, w.engine.heap
	lines, probes := p.buckets[:0], p.elementProbes[:0]
	for i := range p.elements {
		e := &p.elements[i]
		kind, body, size := keyspace.GuessBody(heap, p.probes[e.probe].Ref)
		if 0 < e.offset && e.offset < size && len(lines)+2 <= cap(lines) {
			lines = append(lines, body, body+mem.Ref(e.offset))
		} else if index := kind.Index(heap.Bytes(body, size)); index == nil {
			end := body + mem.Ref(min(size, bodyPrefetchBytes))
			for at := body &^ (lineBytes - 1); at < end && len(lines) < cap(lines); at += lineBytes {
				lines = append(lines, at)
			}
		} else if e.name != nil {
			probes = append(probes, table.Probe{})
			probe := &probes[len(probes)-1]
			probe.Table, probe.Hash = mem.RefOf(heap, index), maphash.Bytes(w.env.Seed, e.name)
		}
	}
	clear(p.elements) // or they would keep a request's buffer alive
	p.elements, p.elementProbes = p.elements[:0], probes
	heap.Prefetch(lines)
	table.Prefetch(heap, probes, recordReach, p.buckets[:], p.entries[:])
}
