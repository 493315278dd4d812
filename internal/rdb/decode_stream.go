package rdb

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/sorreldb/sorrel/internal/value/stream"
)

const (
	errStream  malformed = "stream"
	errPending malformed = "stream: its pending entries and their owners disagree"

	maxRecordSeconds, maxRecordsOfEach = 86400, 10000
)

func (d *decoder) id() stream.ID { return stream.ID{Ms: d.number(), Seq: d.number()} }

func (d *decoder) parseID(b []byte) stream.ID {
	if !d.require(len(b) == idBytes, errStream) {
		return stream.ID{}
	}
	return stream.ID{Ms: binary.BigEndian.Uint64(b), Seq: binary.BigEndian.Uint64(b[8:])}
}

// many yields once for each of a count of things that follows, as long as all is well.
func (d *decoder) many(yield func() bool) {
	n := d.count()
	for d.spend(n * elementWork); n > 0 && d.err == nil && yield(); {
		n--
	}
}

// stream reads the layout that encode_stream.go describes.
func (d *decoder) stream(typ byte) {
	s := stream.Create(d.body)
	s.Idempotency.DurationSeconds = cmp.Or(d.limits.Records.DurationSeconds, usualRecordSeconds)
	s.Idempotency.MaxSize = cmp.Or(d.limits.Records.MaxSize, usualRecordsOfEach)
	for range d.many {
		d.node(s)
	}
	length, last := d.number(), d.id()
	d.require(length == uint64(s.Len()) && !last.Less(s.LastID), errStream)
	if s.LastID = last; typ >= typeStream2 {
		d.id()
		s.MaxDeletedID, s.EntriesAdded = d.id(), int64(d.number())
	}
	for range d.many {
		d.group(s, typ)
	}
	if typ >= typeStream4 {
		d.producers(s)
	}
}

// packedInteger returns the next element of a node, which must be an integer.
func (d *decoder) packedInteger() int64 {
	if !d.require(d.packed.count > 0, errStream) {
		return 0
	}
	e := d.packed.next()
	d.require(e.text == nil, errStream)
	return e.n
}

// packedCount returns a number of items that follow in a node.
func (d *decoder) packedCount(itemElements int) int {
	if n := d.packedInteger(); d.require(uint64(n) <= uint64(d.packed.count/itemElements), errStream) {
		return int(n)
	}
	return 0
}

func (d *decoder) node(s stream.Stream) {
	d.forget()
	base := d.parseID(d.text())
	d.openPacked(d.text())
	live, deleted := d.packedInteger(), d.packedInteger()
	d.fields = d.fields[:0]
	for range d.packedCount(1) {
		d.fields = append(d.fields, d.element())
	}
	names := len(d.fields)
	d.require(d.packedInteger() == 0, errStream)
	for d.kept = len(d.scratch); d.packed.count > 0 && d.err == nil; d.scratch = d.scratch[:d.kept] {
		before := d.packed.count
		flags := d.packedInteger()
		id := stream.ID{Ms: base.Ms + uint64(d.packedInteger()), Seq: base.Seq + uint64(d.packedInteger())}
		fields, size := d.entryFields(names, flags&entrySameNames != 0)
		elements := int64(before - d.packed.count)
		d.require(d.packedInteger() == elements, errStream)
		if flags&entryDeleted != 0 {
			deleted--
		} else if live--; d.require(s.LastID.Less(id) && len(fields) > 0 && size <= stream.MaxEntryBytes, errStream) && d.spend(size) {
			s.Append(id, fields, d.limits.Stream)
		}
	}
	d.require(live == 0 && deleted == 0, errStream)
}

// entryFields returns an entry's names and values, and their size. The first of d.fields are the node's names.
func (d *decoder) entryFields(names int, sameNames bool) (fields [][]byte, size int) {
	if d.fields = d.fields[:names]; !sameNames {
		for range 2 * d.packedCount(2) {
			d.fields = append(d.fields, d.element())
		}
	} else if d.require(names <= d.packed.count, errStream) {
		for i := range names {
			d.fields = append(d.fields, d.fields[i], d.element())
		}
	}
	for _, s := range d.fields[names:] {
		size += len(s)
	}
	return d.fields[names:], size
}

// unowned is a pending entry whose owner is yet to be read.
type unowned struct {
	id                      stream.ID
	deliveredAt, deliveries int64
}

func compareID(p unowned, id stream.ID) int {
	return cmp.Or(cmp.Compare(p.id.Ms, id.Ms), cmp.Compare(p.id.Seq, id.Seq))
}

func (d *decoder) group(s stream.Stream, typ byte) {
	d.forget()
	name, progress := d.text(), stream.Progress{LastID: d.id(), EntriesRead: stream.UnknownCount}
	if typ >= typeStream2 {
		progress.EntriesRead = int64(d.number()) // it wraps, as the count of added entries does
	}
	if _, repeated := s.Group(name); !d.require(!repeated, errRepeated) {
		return
	}
	g := s.AddGroup(name, progress)
	if lag, known := g.Lag(); typ == typeStream1 && known {
		g.EntriesRead = s.EntriesAdded - lag
	}
	var pending []unowned
	for range d.many {
		p := unowned{d.parseID(d.take(idBytes)), max(d.signed(8), 0), int64(min(d.number(), math.MaxInt64))}
		d.require(len(pending) == 0 || pending[len(pending)-1].id.Less(p.id), errStream)
		pending = append(pending, p)
	}
	// claim reads the IDs of one owner.
	claim := func(give func(unowned)) {
		for range d.many {
			id := d.parseID(d.take(idBytes))
			i, found := slices.BinarySearchFunc(pending, id, compareID)
			if _, taken := g.Pending(id); d.require(found && !taken, errPending) {
				give(pending[i])
			}
		}
	}
	for range d.many {
		if c, ok := d.consumer(g, typ); ok {
			claim(func(p unowned) { g.Assign(p.id, c, p.deliveredAt, p.deliveries) })
		}
	}
	if typ >= typeStream5 {
		claim(func(p unowned) { g.Release(p.id, p.deliveries) })
	}
	d.require(g.PendingCount() == len(pending), errPending)
}

func (d *decoder) consumer(g stream.Group, typ byte) (c stream.Consumer, ok bool) {
	d.forget()
	name, seenAt := d.text(), d.signed(8)
	activity := stream.Activity{SeenAt: seenAt, ActiveAt: seenAt}
	if typ >= typeStream3 {
		activity.ActiveAt = d.signed(8)
	}
	if _, repeated := g.Consumer(name); !d.require(!repeated, errRepeated) {
		return c, false
	}
	return g.AddConsumer(name, activity), true
}

func (d *decoder) producers(s stream.Stream) {
	seconds, most := d.number(), d.number()
	d.require(seconds-1 < maxRecordSeconds && most-1 < maxRecordsOfEach, errStream)
	s.Idempotency.DurationSeconds, s.Idempotency.MaxSize = int32(seconds), int32(most)
	for range d.many {
		d.forget()
		producer := d.text()
		for range d.many {
			message, id := d.text(), d.id()
			if _, repeated := s.Recorded(producer, message); d.require(!repeated, errRepeated) {
				s.Record(producer, message, id)
			}
		}
	}
	s.Idempotency.Added, s.Idempotency.Duplicates = int64(d.number()), int64(d.number())
}
