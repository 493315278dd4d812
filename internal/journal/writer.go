package journal

import (
	"cmp"
	"time"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// writer moves the queue to the segments.
//
// It writes whole blocks, padded with zeros, and so writes a partly filled block again with the next batch. That is
// what the kernel would do too, and it lets the write bypass the cache, or enter it without a read.
type writer struct {
	journal *Journal
	segment *segment
	seed    uint32

	// blocks starts with the bytes of the segment's last block that are in use, up to offset.
	blocks []byte
	offset int64

	position int64 // of the next batch
	vouched  int64 // the most that any batch has called durable
	pieces   []piece
}

func (w *writer) run() {
	j := w.journal
	defer close(j.drained)
	w.blocks = vfs.NewBlocks(maxPayloadBytes + 2*vfs.BlockBytes)
	for last := false; !last; {
		j.wakeWriter.await()
		last = j.draining.Load()
		if err := w.round(last); err != nil {
			// What earlier rounds wrote may have been acknowledged, and no sync of it has failed.
			j.sync()
			j.fail(err)
		}
	}
}

// round writes all that is queued. If that is nothing, it vouches for what has been synced since the last batch.
func (w *writer) round(last bool) error {
	j := w.journal
	j.mu.Lock()
	w.pieces = j.queue.take(w.pieces)
	end, failed := j.end, j.failure != nil
	j.mu.Unlock()
	if failed {
		clear(w.pieces)
		return nil
	}
	always := Policy(j.policy.Load()) == Always
	began, empty := time.Now(), end == w.position
	idle := j.idle.Swap(false) && empty
	if err := w.writeUpTo(end, always); err != nil {
		return err
	}

	j.mu.Lock()
	j.queue.recycle(w.pieces)
	j.written = end
	j.space.currentEnd = end + w.room()
	j.review()
	awaited := len(j.waiters) > 0 && j.waiters[0].position <= end
	j.mu.Unlock()

	if always || last {
		j.sync()
	} else if j.settle(end); awaited {
		j.wakeSyncer.Ring()
	}
	if always && !empty {
		j.options.Committed(time.Since(began))
	}
	if (idle || last) && j.Synced() > w.vouched && w.room() > -batchHeaderBytes {
		return w.writeBatch(0, always)
	}
	return nil
}

// room returns the payload that the segment can still take. That leaves space for one more empty batch.
func (w *writer) room() int64 { return w.segment.size - w.offset - 2*batchHeaderBytes }

func (w *writer) writeUpTo(end int64, direct bool) error {
	var rest []byte
	for next := 0; w.position < end; {
		if w.room() <= 0 {
			if err := w.advance(); err != nil {
				return err
			}
		}
		length := min(end-w.position, w.room(), maxPayloadBytes)
		for payload := w.payload(length); len(payload) > 0; {
			if len(rest) == 0 {
				rest, next = w.pieces[next].data, next+1
			}
			n := copy(payload, rest)
			payload, rest = payload[n:], rest[n:]
		}
		if err := w.writeBatch(length, direct); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) payload(length int64) []byte {
	return w.blocks[w.offset%vfs.BlockBytes+batchHeaderBytes:][:length]
}

// writeBatch writes the batch whose payload is in place.
func (w *writer) writeBatch(length int64, direct bool) error {
	start := w.offset % vfs.BlockBytes
	w.vouched = w.journal.Synced()
	batchHeader{int(length), w.position, w.vouched, checksum(w.seed, w.payload(length))}.put(w.blocks[start:], w.seed)
	end := start + batchHeaderBytes + length
	padded := (end + vfs.BlockBytes - 1) &^ (vfs.BlockBytes - 1)
	clear(w.blocks[end:padded])
	w.segment.file.Direct(direct)
	if _, err := w.segment.file.WriteAt(w.blocks[:padded], w.offset-start); err != nil {
		return err
	}
	if whole := end &^ (vfs.BlockBytes - 1); whole > 0 {
		copy(w.blocks, w.blocks[whole:end])
	}
	w.offset, w.position = w.offset+batchHeaderBytes+length, w.position+length
	return nil
}

// advance moves on to the next segment. It waits for one only if a frame was larger than all the spare room.
func (w *writer) advance() error {
	j := w.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	j.space.currentEnd = w.position
	for len(j.space.spares) == 0 {
		if err := cmp.Or(j.failure, j.space.starved); err != nil {
			return err
		}
		j.review()
		j.mu.Unlock()
		<-j.spareReady
		j.mu.Lock()
	}
	w.enter(j.space.advance(w.position, &j.options))
	j.review()
	j.wakeSyncer.Ring()
	return nil
}

func (w *writer) enter(s *segment) { w.segment, w.seed, w.offset = s, s.seed(), firstBatchOffset }
