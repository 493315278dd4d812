package image

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// maxHeldChunkBytes is the largest chunk that is read into memory whole. A larger one is read twice.
const maxHeldChunkBytes = 4 * chunkBytes

// chunk is where some records are, and their CRC-32C.
type chunk struct {
	offset, length int64
	sum            uint32
}

// chunkAt reads the marker at an offset.
func (l *layout) chunkAt(at int64) (chunk, error) {
	if room := l.end - at - chunkMarkerBytes; room >= 0 {
		b, err := readAt(l.file, nil, at, chunkMarkerBytes)
		if err != nil {
			return chunk{}, err
		}
		if length, sum, ok := chunkMarker.parse(b, at); ok && length <= uint64(room) {
			return chunk{at + chunkMarkerBytes, int64(length), uint32(sum)}, nil
		}
	}
	return chunk{}, &rdb.Error{Offset: at, Err: errMarker}
}

// nextMarker searches for the first sound marker after an offset, and returns the end if there is none.
func (l *layout) nextMarker(after int64) (at int64, err error) {
	head := rdb.AppendAuxHead(nil, string(chunkMarker), markerTextBytes)
	var buf []byte
	for from := after + 1; from < l.end; from += chunkBytes {
		if buf, err = readAt(l.file, buf, from, min(chunkBytes+chunkMarkerBytes, l.end-from)); err != nil {
			return 0, err
		}
		for i := 0; ; i++ {
			found := bytes.Index(buf[i:], head)
			if i += found; found < 0 {
				break
			}
			if _, err := l.chunkAt(from + int64(i)); err == nil {
				return from + int64(i), nil
			}
		}
	}
	return l.end, nil
}

// open verifies a chunk and starts r on it. It returns buf, or a larger one.
func (l *layout) open(c chunk, r *rdb.Reader, buf []byte) (_ []byte, err error) {
	var sum uint32
	for done := int64(0); done < c.length; done += int64(len(buf)) {
		if buf, err = readAt(l.file, buf, c.offset+done, min(c.length-done, maxHeldChunkBytes)); err != nil {
			return nil, err
		}
		sum = crc32c(sum, buf)
	}
	switch {
	case sum != c.sum:
		return buf, &rdb.Error{Offset: c.offset, Err: rdb.ErrChecksum}
	case c.length <= maxHeldChunkBytes:
		r.StartPart(l.version, c.offset, buf[:c.length], nil, 0)
	default:
		r.StartPart(l.version, c.offset, nil, io.NewSectionReader(l.file, c.offset, c.length), c.length)
	}
	return buf, nil
}

// readLast reads the last chunk, and checks the file's ends.
func (p *pass) readLast(l *layout, to destination) error {
	p.info.Version, p.info.Chunked = l.version, true
	if err := p.tolerate(l.damage); err != nil || l.lastChunk == 0 {
		return err
	}
	r := rdb.NewReader(to.Env(), p.Limits)
	c, err := l.chunkAt(l.lastChunk)
	if err == nil {
		if _, err = l.open(c, r, nil); err == nil {
			err = p.drain(r, to)
		}
	}
	if err == nil && l.damage == nil && p.header != string(rdb.AppendHeader(nil, l.version)) {
		err = &rdb.Error{Err: errPrologue}
	}
	l.end = l.lastChunk
	return p.tolerate(err)
}

// expect passes on the counts of keys that the last chunk gave.
func (p *pass) expect(each func(db, keys int)) {
	for r := bytes.NewReader(p.counts); r.Len() > 0; {
		db, _ := binary.ReadUvarint(r)
		keys, _ := binary.ReadUvarint(r)
		each(int(db), int(keys))
	}
}

// chunkQueue hands out a file's chunks in order.
type chunkQueue struct {
	*layout
	mu   sync.Mutex
	next int64
	err  error
}

func (q *chunkQueue) take(p *pass) (c chunk, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.err == nil && q.next < q.end {
		c, err := q.chunkAt(q.next)
		if err == nil {
			q.next = c.offset + c.length
			return c, true
		}
		if q.lastChunk == 0 && q.end-q.next == epilogueBytes {
			break // that has been reported
		}
		if q.err = p.tolerate(err); q.err == nil {
			q.next, q.err = q.nextMarker(q.next)
		}
	}
	return chunk{}, false
}

func (q *chunkQueue) fail(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = cmp.Or(q.err, err)
}

// readChunks reads a snapshot, with a destination for each goroutine.
func (p *pass) readChunks(l *layout) error {
	p.Limits.Records = stream.Idempotency{} // it was written for Redis's defaults, whatever the settings
	first := p.newDestination()
	if err := errors.Join(p.readLast(l, first), first.Close()); err != nil {
		return err
	}
	q := chunkQueue{layout: l, next: prologueBytes}
	var workers sync.WaitGroup
	for range min(int64(max(p.Workers, 1)), l.end/chunkBytes+1) {
		workers.Go(func() {
			to := p.newDestination()
			p.expect(to.Expect)
			r := rdb.NewReader(to.Env(), p.Limits)
			var buf []byte
			for c, ok := q.take(p); ok; c, ok = q.take(p) {
				var err error
				if buf, err = l.open(c, r, buf); err == nil {
					err = p.drain(r, to)
				}
				q.fail(p.tolerate(err))
			}
			q.fail(to.Close())
		})
	}
	workers.Wait()
	return q.err
}
