package engine

import (
	"hash/maphash"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	lineBytes = 64
	// Past this much of a compact body, the processor's own prefetching has caught on.
	bodyPrefetchBytes = 5 * lineBytes
)

type expectedElement struct {
	key  int
	name []byte
}

// ExpectElement notes that one of the keys for the next Start holds a collection, and that a name is about
// to be looked up there, unless it is nil. The name must stay unchanged until then.
func (w *Worker) ExpectElement(key int, name []byte) {
	if p := &w.prefetcher; key < maxPrefetched {
		p.elements = append(p.elements, expectedElement{})
		e := &p.elements[len(p.elements)-1]
		e.key, e.name = key, name
	}
}

func (p *prefetcher) forgetElements() {
	clear(p.elements) // or they would keep a request's buffer alive
	p.elements = p.elements[:0]
}

// prefetchElements goes on from the records into their values: the body of a compact one, and the bucket and
// entry of a large one.
func (w *Worker) prefetchElements(keys []Key) {
	p, heap := &w.prefetcher, w.engine.heap
	lines, lookups := p.lines[:0], 0
	for i := range p.elements {
		e := &p.elements[i]
		kind, body, size := keys[e.key].hint.GuessBody(heap, keys[e.key].Hash)
		if index := kind.Index(heap.Bytes(body, size)); index == nil {
			end := body + mem.Ref(min(size, bodyPrefetchBytes))
			for at := body &^ (lineBytes - 1); at < end && len(lines) < cap(lines); at += lineBytes {
				lines = append(lines, at)
			}
		} else if e.name != nil {
			p.hashes[lookups] = maphash.Bytes(w.env.Seed, e.name)
			p.buckets[lookups] = index.Home(heap, p.hashes[lookups])
			lookups++
		}
	}
	heap.Prefetch(lines)
	heap.Prefetch(p.buckets[:lookups])
	p.followBuckets(heap, p.followBuckets(heap, lookups))
}
