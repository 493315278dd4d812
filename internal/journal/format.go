package journal

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	magic         = "SORRELJ\n"
	formatVersion = 1

	segmentHeaderBytes = 40
	// Batches start at the second block, so that the header's is never written again.
	firstBatchOffset = vfs.BlockBytes

	batchHeaderBytes = 32
	maxPayloadBytes  = 1 << 20
)

func checksum(seed uint32, data []byte) uint32 {
	return crc32.Update(seed, crc32.MakeTable(crc32.Castagnoli), data)
}

// Damage is an error that says where the journal is not as it was written.
type Damage struct {
	File    string
	Offset  int64
	Problem string
}

func (d *Damage) Error() string {
	return fmt.Sprintf("%s is damaged at offset %d: %s", d.File, d.Offset, d.Problem)
}

// NewerFormat is the error for a file from a later version of Sorrel.
type NewerFormat struct {
	File           string
	Version, Known int
}

func (e *NewerFormat) Error() string {
	return fmt.Sprintf("%s has format version %d, and this Sorrel reads up to version %d: use a newer Sorrel", e.File, e.Version, e.Known)
}

type segmentHeader struct {
	number, salt uint64
	size         int64
}

func (h segmentHeader) put(b []byte) {
	copy(b, magic)
	binary.LittleEndian.PutUint32(b[8:], formatVersion)
	binary.LittleEndian.PutUint64(b[12:], h.number)
	binary.LittleEndian.PutUint64(b[20:], h.salt)
	binary.LittleEndian.PutUint64(b[28:], uint64(h.size))
	binary.LittleEndian.PutUint32(b[36:], checksum(0, b[:36]))
}

func parseSegmentHeader(file string, b []byte) (segmentHeader, error) {
	if len(b) < segmentHeaderBytes || string(b[:8]) != magic || binary.LittleEndian.Uint32(b[36:]) != checksum(0, b[:36]) {
		return segmentHeader{}, &Damage{file, 0, "its header is not valid"}
	}
	if version := binary.LittleEndian.Uint32(b[8:]); version > formatVersion {
		return segmentHeader{}, &NewerFormat{file, int(version), formatVersion}
	}
	return segmentHeader{binary.LittleEndian.Uint64(b[12:]), binary.LittleEndian.Uint64(b[20:]), int64(binary.LittleEndian.Uint64(b[28:]))}, nil
}

// seed opens each of a segment's batches and starts their checksums, so what the file held before never passes.
func (h segmentHeader) seed() uint32 {
	return checksum(0, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, h.salt), h.number))
}

type batchHeader struct {
	length int
	// position is where the payload starts in the stream. Everything before durable had been synced.
	position, durable int64
	payloadSum        uint32
}

func (h batchHeader) put(b []byte, seed uint32) {
	binary.LittleEndian.PutUint32(b, seed)
	binary.LittleEndian.PutUint32(b[4:], uint32(h.length))
	binary.LittleEndian.PutUint64(b[8:], uint64(h.position))
	binary.LittleEndian.PutUint64(b[16:], uint64(h.durable))
	binary.LittleEndian.PutUint32(b[24:], h.payloadSum)
	// The seed itself is left out: it would cancel the checksum's start.
	binary.LittleEndian.PutUint32(b[28:], checksum(seed, b[4:28]))
}

func parseBatchHeader(b []byte, seed uint32) (h batchHeader, ok bool) {
	if len(b) < batchHeaderBytes || binary.LittleEndian.Uint32(b) != seed || binary.LittleEndian.Uint32(b[28:]) != checksum(seed, b[4:28]) {
		return h, false
	}
	length := binary.LittleEndian.Uint32(b[4:])
	h = batchHeader{int(length), int64(binary.LittleEndian.Uint64(b[8:])), int64(binary.LittleEndian.Uint64(b[16:])), binary.LittleEndian.Uint32(b[24:])}
	return h, length <= maxPayloadBytes
}
