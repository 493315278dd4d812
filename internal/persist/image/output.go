package image

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/rdb"
)

// maxQueuedBytes is how much may wait for the disk before the engine is asked to hold back.
const maxQueuedBytes = 4 << 20

// output places chunks in a file. A goroutine of its own writes those that are queued.
type output struct {
	file io.WriterAt
	err  atomic.Pointer[error]
	// congested is closed and cleared when the queue has shrunk to half its limit.
	congested atomic.Pointer[chan struct{}]
	done      chan struct{}

	guard   sync.Mutex
	changed sync.Cond
	queue   [][]byte
	queued  int
	stopped bool
	spare   [][]byte
	end     int64 // of the ranges that have been given out
	written []extent
}

// extent is a range of the file, and its CRC-64.
type extent struct {
	offset, length int64
	sum            uint64
}

func (o *output) start(file io.WriterAt) {
	o.file, o.end, o.done, o.changed.L = file, prologueBytes, make(chan struct{}), &o.guard
	go func() {
		defer close(o.done)
		for chunk := o.dequeue(nil); chunk != nil; chunk = o.dequeue(chunk) {
			o.writeChunk(chunk)
		}
	}()
}

// stop waits for the queue to empty.
func (o *output) stop() {
	o.guard.Lock()
	o.stopped = true
	o.guard.Unlock()
	o.changed.Signal()
	<-o.done
}

// Err returns the first error in writing. After one, whatever is saved is dropped.
func (o *output) Err() error {
	if err := o.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (o *output) fail(err error) { o.err.CompareAndSwap(nil, &err) }

// Congested implements engine.SnapshotSink.
func (o *output) Congested() <-chan struct{} {
	if wait := o.congested.Load(); wait != nil {
		return *wait
	}
	return nil
}

// newChunk returns a buffer that starts with room for a marker.
func (o *output) newChunk() (chunk []byte) {
	o.guard.Lock()
	if last := len(o.spare) - 1; last >= 0 {
		chunk, o.spare = o.spare[last], o.spare[:last]
	}
	if o.guard.Unlock(); chunk == nil {
		chunk = make([]byte, chunkBytes+chunkBytes/8)
	}
	return chunk[:chunkMarkerBytes]
}

func (o *output) enqueue(chunk []byte) {
	o.guard.Lock()
	o.queue = append(o.queue, chunk)
	if o.queued += len(chunk); o.queued > maxQueuedBytes && o.congested.Load() == nil {
		o.congested.Store(new(make(chan struct{})))
	}
	o.guard.Unlock()
	o.changed.Signal()
}

// dequeue takes back a chunk that has been written, and waits for the next. It returns nil when there will be none.
func (o *output) dequeue(written []byte) (chunk []byte) {
	o.guard.Lock()
	defer o.guard.Unlock()
	if written != nil {
		o.spare = append(o.spare, written)
	}
	if o.queued -= len(written); o.queued <= maxQueuedBytes/2 && o.congested.Load() != nil {
		close(*o.congested.Swap(nil))
	}
	for len(o.queue) == 0 {
		if o.stopped {
			return nil
		}
		o.changed.Wait()
	}
	chunk, o.queue = o.queue[0], o.queue[1:]
	return chunk
}

func (o *output) reserve(length int64) (offset int64) {
	o.guard.Lock()
	defer o.guard.Unlock()
	o.end += length
	return o.end - length
}

func (o *output) note(x extent) {
	o.guard.Lock()
	defer o.guard.Unlock()
	o.written = append(o.written, x)
}

func (o *output) write(data []byte, offset int64) {
	if o.Err() == nil && len(data) > 0 {
		if _, err := o.file.WriteAt(data, offset); err != nil {
			o.fail(err)
		}
	}
}

// writeChunk fills in the marker of a buffer from newChunk, and writes it.
func (o *output) writeChunk(chunk []byte) {
	offset, records := o.reserve(int64(len(chunk))), chunk[chunkMarkerBytes:]
	chunkMarker.append(chunk[:0], offset, uint64(len(records)), uint64(crc32c(0, records)))
	o.write(chunk, offset)
	o.note(extent{offset, int64(len(chunk)), rdb.Checksum(0, chunk)})
}

// writeInPieces writes a chunk whose records, of a known length, produce passes on a piece at a time.
func (o *output) writeInPieces(length int64, produce func(take func(piece []byte))) {
	offset := o.reserve(chunkMarkerBytes + length)
	records, sum := extent{offset: offset + chunkMarkerBytes}, uint32(0)
	produce(func(piece []byte) {
		if records.length+int64(len(piece)) <= length {
			o.write(piece, records.offset+records.length)
		}
		records.length, records.sum, sum = records.length+int64(len(piece)), rdb.Checksum(records.sum, piece), crc32c(sum, piece)
	})
	if records.length != length {
		o.fail(errors.New("a value changed while it was being saved"))
	}
	head := chunkMarker.append(nil, offset, uint64(length), uint64(sum))
	o.write(head, offset)
	o.note(extent{offset, chunkMarkerBytes + length, rdb.JoinChecksums(rdb.Checksum(0, head), records.sum, length)})
}
