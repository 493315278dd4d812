package engine

import (
	"hash/maphash"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	lineBytes = 64
	// Past this much of a compact body, the processor's own prefetching has caught on.
	bodyPrefetchBytes = 5 * lineBytes
)

type expectedElement struct {
	home    mem.Ref // the key's bucket
	keyHash uint64
	name    []byte
}

// ExpectElement notes that the key last given to Expect holds a collection in which a name is about to be
// looked up. The name must stay unchanged until Prefetch.
func (w *Worker) ExpectElement(name []byte) {
	if p := &w.prefetcher; p.n > 0 && p.elementCount < len(p.elements) {
		p.elements[p.elementCount] = expectedElement{p.refs[p.n-1], p.hashes[p.n-1], name}
		p.elementCount++
	}
}

// prefetchElements goes on from the records into their values: the body of a compact one, and the bucket and
// entry of a large one.
func (w *Worker) prefetchElements() {
	p, heap := &w.prefetcher, w.engine.heap
	buckets, hashes := p.refs[:0], p.hashes[:0]
	for _, e := range p.elements[:p.elementCount] {
		record, inNext := table.Guess(heap, e.home, e.keyHash)
		if inNext {
			record, _ = table.Guess(heap, record, e.keyHash)
		}
		kind, body, size := keyspace.GuessBody(heap, record)
		if t, ok := kind.Type().(value.Indexed); ok {
			if index := t.Index(heap.Bytes(body, size)); index != nil {
				hash := maphash.Bytes(w.env.Seed, e.name)
				buckets, hashes = append(buckets, index.Home(heap, hash)), append(hashes, hash)
				continue
			}
		}
		lines := p.records[:0]
		for at := body &^ (lineBytes - 1); at < body+mem.Ref(min(size, bodyPrefetchBytes)); at += lineBytes {
			lines = append(lines, at)
		}
		heap.Prefetch(lines)
	}
	clear(p.elements[:p.elementCount]) // or they would keep a request's buffer alive
	p.elementCount = 0
	heap.Prefetch(buckets)
	p.followBuckets(heap, buckets, hashes)
}
