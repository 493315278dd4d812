package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
)

// longPrefetchBytes is how much of a long record or string is prefetched. A whole batch of them stays in the cache.
const longPrefetchBytes = 32 * lineBytes

// ExpectStrings says that the batch is likely to read or overwrite the strings of its keys.
func (w *Worker) ExpectStrings() { w.prefetcher.strings = true }

// prefetchLong goes on to the rest of records that are long, and to strings that are outside theirs. The batch's first key
// speaks for all, so that short ones pay nothing.
func (p *prefetcher) prefetchLong(heap *mem.Heap) {
	lines := p.buckets[:0]
	for i := range p.probes[:p.count] {
		at, size := keyspace.GuessRest(heap, p.probes[i].Ref, recordReach, p.strings)
		if size == 0 && i == 0 {
			return
		}
		if cap(lines)-len(lines) <= longPrefetchBytes/lineBytes {
			heap.Prefetch(lines)
			lines = lines[:0]
		}
		for line, end := at&^(lineBytes-1), at+mem.Ref(min(size, longPrefetchBytes)); line < end; line += lineBytes {
			lines = append(lines, line)
		}
	}
	heap.Prefetch(lines)
}
