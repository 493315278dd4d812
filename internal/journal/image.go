package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// maxSegmentBytes bounds the file that is read as a segment.
const maxSegmentBytes = 1 << 30

// image is a segment that has been read into memory.
type image struct {
	segmentHeader
	path string
	data []byte
	mark uint32 // its seed
}

// loadSegment reads a segment into a buffer that it may replace. refresh is for one that may not be synced.
func loadSegment(files vfs.FS, path string, buffer []byte, refresh bool) (*image, error) {
	f, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Damage{path, 0, "the file is missing"}
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	if refresh {
		if err := f.Refresh(); err != nil {
			return nil, err
		}
	}
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	length := int(min(size, maxSegmentBytes))
	s := &image{path: path, data: slices.Grow(buffer[:0], length)[:length]}
	if _, err := io.ReadFull(io.NewSectionReader(f, 0, size), s.data); err != nil {
		return nil, err
	}
	if s.segmentHeader, err = parseSegmentHeader(path, s.data); err != nil {
		return nil, err
	}
	if s.size != int64(length) || length < firstBatchOffset {
		return nil, &Damage{path, min(size, s.size), fmt.Sprintf("it has %d bytes instead of %d", size, s.size)}
	}
	s.mark = s.seed()
	return s, nil
}

func (s *image) batchAt(offset int) (h batchHeader, payload []byte, ok bool) {
	h, ok = parseBatchHeader(s.data[offset:], s.mark)
	if !ok || h.length > len(s.data)-offset-batchHeaderBytes {
		return h, nil, false
	}
	payload = s.data[offset+batchHeaderBytes:][:h.length]
	return h, payload, checksum(s.mark, payload) == h.payloadSum
}

// headersFrom yields every valid batch header from an offset on, whatever lies between them.
func (s *image) headersFrom(offset int) iter.Seq[batchHeader] {
	return func(yield func(batchHeader) bool) {
		mark := binary.LittleEndian.AppendUint32(nil, s.mark)
		for rest := s.data[offset:]; ; rest = rest[1:] {
			i := bytes.Index(rest, mark)
			if i < 0 {
				return
			}
			rest = rest[i:]
			if h, ok := parseBatchHeader(rest, s.mark); ok && !yield(h) {
				return
			}
		}
	}
}

// Survey works out a layout from the segments themselves, for when the recorded one is lost. All its runs are open.
// It leaves out a segment that is not valid, and ends before a run that has lost its start after the given position.
func Survey(files vfs.FS, dir string, after int64) (Layout, error) {
	names, err := files.List(dir)
	if err != nil {
		return nil, err
	}
	var numbers []uint64
	for _, name := range names {
		if number, ok := segmentNumber(name); ok {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	var layout Layout
	var buffer []byte
	for _, number := range numbers {
		s, err := loadSegment(files, segmentPath(dir, number), buffer, false)
		if _, damaged := errors.AsType[*Damage](err); damaged {
			continue
		} else if err != nil {
			return nil, err
		}
		buffer = s.data
		if last := len(layout) - 1; last >= 0 && layout[last].Salt == s.salt {
			layout[last].Last = number
		} else if h, _, ok := s.batchAt(firstBatchOffset); ok {
			if h.position > after && h.durable != h.position {
				break
			}
			layout = append(layout, Run{First: number, Last: number, Salt: s.salt, Start: h.position, Open: true})
		}
	}
	return layout, nil
}
