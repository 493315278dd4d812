package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/sorreldb/sorrel/internal/rdb"
)

// The auxiliary fields that give a snapshot its structure.
const (
	formatField = "sorrel-format"
	format      = "1"
	// keysField, in the last chunk, has each database's number and its count of keys, as uvarints.
	keysField = "sorrel-keys"
	// headerField, in the last chunk, repeats the file's header, so that a checksum covers the version.
	headerField = "sorrel-header"

	// chunkMarker has the length and the CRC-32C of the records that follow it.
	chunkMarker marker = "sorrel-chunk"
	// endMarker has the offset of the last chunk's marker, and the CRC-64 of all before itself.
	endMarker marker = "sorrel-end"

	prologueBytes    = int64(rdb.HeaderBytes + 3 + len(formatField) + len(format))
	chunkMarkerBytes = int64(3 + len(chunkMarker) + markerTextBytes)
	endMarkerBytes   = int64(3 + len(endMarker) + markerTextBytes)
	epilogueBytes    = endMarkerBytes + 1 + rdb.ChecksumBytes
	markerTextBytes  = 8 + 8 + 4
)

var (
	errMarker   = errors.New("a chunk's marker is damaged")
	errPrologue = errors.New("the snapshot's header is damaged")
	errEpilogue = errors.New("the snapshot's end is damaged or missing")
)

func crc32c(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

// marker is the name of a field whose text is two numbers and a CRC-32C. That covers the field's offset too, so a
// marker counts only where it was written, and not inside a value.
type marker string

func (m marker) append(dst []byte, offset int64, first, second uint64) []byte {
	start := len(dst)
	dst = rdb.AppendAuxHead(dst, string(m), markerTextBytes)
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, first), second)
	sum := crc32c(0, binary.LittleEndian.AppendUint64(nil, uint64(offset)))
	return binary.LittleEndian.AppendUint32(dst, crc32c(sum, dst[start:]))
}

// parse reads a marker that fills b.
func (m marker) parse(b []byte, offset int64) (first, second uint64, ok bool) {
	text := b[len(b)-markerTextBytes:]
	first, second = binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
	return first, second, bytes.Equal(b, m.append(nil, offset, first, second))
}

func appendPrologue(dst []byte, v rdb.Version) []byte {
	return append(rdb.AppendAuxHead(rdb.AppendHeader(dst, v), formatField, len(format)), format...)
}

// epilogue returns the end of a snapshot. sum covers all before it.
func epilogue(offset, lastChunk int64, sum uint64) []byte {
	b := append(endMarker.append(nil, offset, uint64(lastChunk), sum), rdb.End)
	return binary.LittleEndian.AppendUint64(b, rdb.Checksum(sum, b))
}

// layout is what a file's two ends say.
type layout struct {
	file io.ReaderAt
	// chunked is set if either end is a snapshot's, so that no damage to one makes it pass for another RDB file.
	chunked bool
	version rdb.Version
	// The chunks stop at end. lastChunk is 0 if it is not known.
	lastChunk, end int64
	// damage is what is wrong with the ends.
	damage error
}

func readLayout(file io.ReaderAt, size int64) (layout, error) {
	l := layout{file: file, version: rdb.LatestVersion, end: size}
	head, err := readAt(file, nil, 0, min(size, 2*prologueBytes))
	if err != nil {
		return l, err
	}
	named := rdb.AppendAuxHead(nil, formatField, 0)
	if text, ok := bytes.CutPrefix(head[min(len(head), rdb.HeaderBytes):], named[:len(named)-1]); ok && len(text) > 0 {
		if text = text[1:min(len(text), 1+int(text[0]))]; string(text) > format && len(bytes.Trim(text, "0123456789")) == 0 {
			return l, fmt.Errorf("it is a snapshot of format %s, and this Sorrel reads format %s: use a newer Sorrel", text, format)
		}
		l.chunked = true
	}
	l.damage = &rdb.Error{Offset: max(size-epilogueBytes, 0), Err: errEpilogue}
	if at := size - epilogueBytes; at >= prologueBytes {
		tail, err := readAt(file, nil, at, epilogueBytes)
		if err != nil {
			return l, err
		}
		if last, sum, ok := endMarker.parse(tail[:endMarkerBytes], at); ok && last < uint64(at) {
			l.chunked, l.lastChunk, l.end = true, int64(last), at
			if bytes.Equal(tail, epilogue(at, l.lastChunk, sum)) {
				l.damage = nil
			}
		}
	}
	if v, err := rdb.ParseHeader(head); err == nil && v != rdb.ValkeyVersion && v >= rdb.BaseVersion && bytes.HasPrefix(head, appendPrologue(nil, v)) {
		l.version = v
	} else {
		l.damage = &rdb.Error{Err: errPrologue}
	}
	return l, nil
}

// readAt reads n bytes into buf, or into a new one if that is too small.
func readAt(file io.ReaderAt, buf []byte, offset, n int64) ([]byte, error) {
	if int64(cap(buf)) < n {
		buf = make([]byte, n, n+n/8)
	}
	if got, err := file.ReadAt(buf[:n], offset); int64(got) < n {
		return nil, fmt.Errorf("reading at offset %d: %w", offset, err)
	}
	return buf[:n], nil
}
