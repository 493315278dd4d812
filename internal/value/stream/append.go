package stream

import (
	"encoding/binary"
	"math"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
)

const (
	// MaxEntryBytes limits the names and values of one entry together.
	MaxEntryBytes = 1 << 30
	// maxBlockBytes and maxBlockEntries end a block whatever the Limits. One entry may be larger.
	maxBlockBytes   = 60 << 10
	maxBlockEntries = 4096

	emptyListpackBytes = 7
)

// Limits are stream-node-max-bytes and stream-node-max-entries. 0 means none.
type Limits struct{ Bytes, Entries int64 }

func within(limit int64, most int) int {
	if limit <= 0 || limit > int64(most) {
		return most
	}
	return int(limit)
}

// Append adds an entry whose ID is greater than every other's. fields holds names and values in turn, of at most
// MaxEntryBytes.
func (s Stream) Append(id ID, fields [][]byte, limits Limits) {
	slot := s.lastBlockBefore(id)
	if slot == 0 {
		slot = s.addBlock(id, fields, 0)
	} else if b := s.blockAt(slot); b.isFull(fields, limits) {
		// The next block will probably fill up as this one did, and then never has to move.
		filled := b.filled()
		if mem.Fit(filled) < len(b.data) {
			s.resize(slot, filled)
		}
		slot = s.addBlock(id, fields, min(filled, within(limits.Bytes, maxBlockBytes)))
	}
	s.appendTo(slot, id, fields)
	if s.length == 0 {
		s.firstID = id
	}
	s.LastID = id
	s.length++
	s.EntriesAdded++
}

// lastBlockBefore first removes the deleted entries from an ID on. There can be some if LastID was set back.
func (s Stream) lastBlockBefore(id ID) mem.Ref {
	for {
		slot := s.floor(&s.blocks, MaxID())
		if slot == 0 {
			return 0
		}
		b := s.blockAt(slot)
		if !b.base.Less(id) {
			s.dropBlock(b)
			continue
		}
		for last := int(b.total) - 1; b.live < b.total && !b.id(last).Less(id); last-- {
			b.used, b.total = uint32(b.start(last)), b.total-1
		}
		return slot
	}
}

func (b block) isFull(fields [][]byte, limits Limits) bool {
	size := int(b.listpackBytes) + packed.WeighInt(int64(b.live)) + packed.WeighInt(int64(b.total-b.live))
	for _, f := range fields {
		size += len(f)
	}
	return size >= within(limits.Bytes, maxBlockBytes) || int(b.total) >= within(limits.Entries, maxBlockEntries) ||
		b.used >= maxBlockBytes
}

func (s Stream) addBlock(id ID, fields [][]byte, expectedBytes int) mem.Ref {
	const maxHeadBytes = 9 // of an entry with the block's own ms
	size := blockHeaderBytes + maxHeadBytes + offsetBytes
	for _, f := range fields {
		size += packed.Size(f)
	}
	size = mem.Fit(max(size, expectedBytes))
	slot, _ := s.insert(&s.blocks, layout{slotBytes: linkBytes, linked: true}, id)
	s.link(slot).block = s.alloc(size)
	h := mem.At[blockHeader](s.env.Heap, s.link(slot).block)
	*h = blockHeader{base: id, size: uint32(size), used: blockHeaderBytes, names: uint32(len(fields) / 2)}
	h.listpackBytes = uint32(emptyListpackBytes + packed.WeighInt(int64(h.names)) + packed.WeighInt(0))
	for b, i := s.blockAt(slot), 0; i < len(fields); i += 2 {
		b.used += uint32(packed.Put(b.data[b.used:], fields[i]))
		b.listpackBytes += uint32(weigh(fields[i]))
	}
	return slot
}

func (s Stream) resize(slot mem.Ref, size int) block {
	old, oldRef := s.blockAt(slot), s.link(slot).block
	size = mem.Fit(size)
	s.link(slot).block = s.alloc(size)
	data, offsets := s.env.Bytes(s.link(slot).block, size), int(old.total)*offsetBytes
	copy(data, old.data[:old.used])
	copy(data[size-offsets:], old.data[len(old.data)-offsets:])
	mem.Overlay[blockHeader](data).size = uint32(size)
	s.free(oldRef)
	return s.blockAt(slot)
}

func (b block) hasNames(fields [][]byte) bool {
	if int(b.names)*2 != len(fields) {
		return false
	}
	var buf packed.Buffer
	for i, at := 0, blockHeaderBytes; i < len(fields); i += 2 {
		var name []byte
		if name, at = packed.Read(b.data, at, &buf); string(name) != string(fields[i]) {
			return false
		}
	}
	return true
}

func (s Stream) appendTo(slot mem.Ref, id ID, fields [][]byte) {
	b := s.blockAt(slot)
	ms, pairs := id.Ms-b.base.Ms, int64(len(fields)/2)
	msWidth, seqWidth := widthOf(ms), widthOf(id.Seq)
	flags, size := msWidth<<widthBits|seqWidth, offsetBytes+1+bytesOf(msWidth)+bytesOf(seqWidth)
	listpack := packed.WeighInt(0) + packed.WeighInt(int64(ms)) + packed.WeighInt(int64(id.Seq-b.base.Seq))
	first, stride := 1, 2
	if b.hasNames(fields) {
		listpack += packed.WeighInt(pairs + 3)
	} else {
		flags, first, stride = flags|ownNames, 0, 1
		size += packed.SizeInt(pairs)
		listpack += packed.WeighInt(pairs) + packed.WeighInt(2*pairs+4)
	}
	for i := first; i < len(fields); i += stride {
		size += packed.Size(fields[i])
		listpack += weigh(fields[i])
	}
	if need := b.filled() + size; need > len(b.data) {
		b = s.resize(slot, need+need/4)
	}

	at, offset := int(b.used), uint16(0)
	if at <= math.MaxUint16 {
		offset = uint16(at)
	}
	if b.live == 0 {
		b.firstLive = b.total
	}
	b.total++
	b.live++
	binary.LittleEndian.PutUint16(b.data[len(b.data)-int(b.total)*offsetBytes:], offset)
	b.data[at] = byte(flags)
	at = putNumber(b.data, putNumber(b.data, at+1, ms, msWidth), id.Seq, seqWidth)
	if flags&ownNames != 0 {
		at += packed.PutInt(b.data[at:], pairs)
	}
	for i := first; i < len(fields); i += stride {
		at += packed.Put(b.data[at:], fields[i])
	}
	b.used, b.listpackBytes = uint32(at), b.listpackBytes+uint32(listpack)
}

// weigh returns what a string takes in a node of Redis, which is what stream-node-max-bytes measures.
func weigh(s []byte) int {
	if len(s) > 0 && s[0] <= '9' {
		if n, ok := number.ParseInt(s); ok {
			return packed.WeighInt(n)
		}
	}
	return packed.WeighText(s)
}
