package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// Reading is the outcome of Read.
type Reading struct {
	// Layout is what was read, with every run closed after its last whole frame.
	Layout Layout
	Frames int64
	// Unclean is set if a run was open, as it is after a crash.
	Unclean bool
	// DroppedBytes counts what was found after the last whole frame: a torn tail, or what follows damage.
	DroppedBytes int64
	// Furthest is the highest position seen.
	Furthest int64
}

// Read passes each frame after a position to visit, with the position after it. The frame is valid for that call.
// It first syncs an open run, so what it passes on is durable. After an error, the Reading says how far it got.
func Read(files vfs.FS, dir string, layout Layout, after int64, visit func(frame []byte, end int64) error) (Reading, error) {
	reading := Reading{Furthest: after}
	runs := layout.After(after)
	for i, run := range runs {
		r := &runReader{files: files, dir: dir, run: run, position: run.Start, visit: visit, whole: max(after, run.Start), last: run.First}
		err := r.read()
		run.Last, run.End, run.Open = r.last, r.whole, false
		reading.Layout = reading.Layout.with(run).After(after)
		reading.Frames += r.frames
		reading.Unclean = reading.Unclean || r.run.Open
		reading.Furthest = max(reading.Furthest, r.furthest, r.run.End, r.whole)
		reading.DroppedBytes += max(0, max(r.furthest, r.run.End)-r.whole)
		if err != nil {
			reading.DroppedBytes += runs[i+1:].Bytes(after)
			return reading, err
		}
	}
	return reading, nil
}

type runReader struct {
	files vfs.FS
	dir   string
	run   Run
	visit func([]byte, int64) error

	buffer   []byte
	position int64 // where the next batch must start
	furthest int64
	// stop is where the batches last broke off.
	stop Damage

	whole   int64  // the end of the last whole frame, or where reading is to begin
	last    uint64 // the segment that it is in
	partial []byte // what has been read since
	frames  int64
}

func (r *runReader) finished() bool { return !r.run.Open && r.position >= r.run.End }

func (r *runReader) read() error {
	for number := r.run.First; number <= r.run.Last && !r.finished(); number++ {
		s, err := r.load(number)
		if err != nil {
			return err
		}
		offset, err := r.readBatches(s)
		if err != nil {
			return err
		}
		r.stop = Damage{File: s.path, Offset: int64(offset)}
		// A segment that the writer has left has no room for a byte more.
		if full := len(s.data)-offset <= 2*batchHeaderBytes; !full && !r.finished() {
			return r.judgeTail(s, offset)
		}
	}
	return r.judge(0)
}

func (r *runReader) load(number uint64) (*image, error) {
	s, err := loadSegment(r.files, segmentPath(r.dir, number), r.buffer, r.run.Open)
	if err != nil {
		return nil, err
	}
	if r.buffer = s.data; s.number != number || s.salt != r.run.Salt {
		return nil, &Damage{s.path, 0, "it belongs to another journal, or has been renamed"}
	}
	return s, nil
}

// readBatches returns the offset at which a segment's batches end, or stop following one another.
func (r *runReader) readBatches(s *image) (offset int, err error) {
	for offset = firstBatchOffset; !r.finished(); {
		h, payload, ok := s.batchAt(offset)
		if !ok || h.position != r.position {
			break
		}
		offset += batchHeaderBytes + h.length
		if !r.run.Open {
			payload = payload[:min(int64(h.length), r.run.End-r.position)]
		}
		skip := min(int64(len(payload)), max(0, r.whole-r.position))
		r.position += int64(len(payload))
		r.furthest = r.position
		if err := r.split(payload[skip:], s.number); err != nil {
			return offset, fmt.Errorf("%s, before offset %d: %w", s.path, offset, err)
		}
	}
	return offset, nil
}

// split visits the frames that end in a payload, and keeps the rest.
func (r *runReader) split(payload []byte, number uint64) error {
	if len(r.partial) > 0 {
		r.partial = append(withRoom(r.partial, len(payload)), payload...)
		payload = r.partial
	}
	start := r.whole
	for {
		length, n := binary.Uvarint(payload)
		if n <= 0 || length > uint64(len(payload)-n) {
			break
		}
		size := n + int(length)
		if err := r.visit(payload[n:size], r.whole+int64(size)); err != nil {
			return err
		}
		payload, r.whole, r.last = payload[size:], r.whole+int64(size), number
		r.frames++
	}
	if r.whole > start || len(r.partial) == 0 {
		r.partial = append(r.partial[:0], payload...)
	}
	return nil
}

// withRoom grows part of a frame in a few large steps, up to its stated length. append would leave several times
// that in garbage.
func withRoom(partial []byte, more int) []byte {
	const step = 8
	if cap(partial)-len(partial) >= more {
		return partial
	}
	length, _ := binary.Uvarint(partial)
	size := int(min(length, uint64(step*len(partial)))) + binary.MaxVarintLen64 + more
	return append(make([]byte, 0, max(size, len(partial)+more)), partial...)
}

// judgeTail looks through the rest of the run for a batch that vouches for more than was read.
func (r *runReader) judgeTail(s *image, offset int) (err error) {
	var vouched int64
	for {
		for h := range s.headersFrom(offset) {
			vouched, r.furthest = max(vouched, h.durable), max(r.furthest, h.position+int64(h.length))
		}
		if s.number == r.run.Last {
			return r.judge(vouched)
		}
		if s, err = r.load(s.number + 1); err != nil {
			return err
		}
		offset = firstBatchOffset
	}
}

func (r *runReader) judge(vouched int64) error {
	if !r.run.Open {
		vouched = r.run.End
	}
	// Even with no frame in it, the run must reach the snapshot that reading began at.
	if r.whole < vouched || r.position < r.whole {
		r.stop.Problem = fmt.Sprintf("no valid batch continues from position %d, though the journal was synced up to %d", r.position, max(vouched, r.whole))
		return &r.stop
	}
	return nil
}
