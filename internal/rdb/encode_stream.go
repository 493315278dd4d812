package rdb

import (
	"encoding/binary"

	"github.com/sorreldb/sorrel/internal/value/stream"
)

// A stream is:
//
//	nodes      a count, and for each the ID that its entries count from (as a string) and a listpack
//	state      the length and last ID; from type 2 the first ID, the greatest deleted ID and the entries added
//	groups     a count, and for each its name and last ID; from type 2 the entries read; the pending entries;
//	           the consumers; from type 5 the released IDs
//	producers  from type 4: the records' duration and limit, each producer's records, and two counters
//
// A node's listpack has its counts of live and deleted entries, a count of names, the names, and 0. Each entry then has
// its flags, its ID as two differences, either its values or a count of pairs and the pairs, and the number of
// elements in all that.
const (
	entryDeleted   = 1
	entrySameNames = 2

	idBytes = 16

	// The limits of the nodes that are written, and the settings that the types before 4 imply: Redis's defaults.
	nodeEntries, nodeBytes                 = 100, 4096
	usualRecordSeconds, usualRecordsOfEach = 100, 100
)

func appendID(dst []byte, id stream.ID) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, id.Ms), id.Seq)
}

func (e *Encoder) rawID(id stream.ID) {
	e.Buf = appendID(e.Buf, id)
	e.spillIfFull()
}

func (e *Encoder) id(id stream.ID) {
	e.number(id.Ms)
	e.number(id.Seq)
}

// streamType returns the oldest type that holds all of a stream's state, and its version.
func streamType(s stream.Stream, groups []stream.Group) (byte, Version) {
	for _, g := range groups {
		if g.ReleasedCount() > 0 {
			return typeStream5, releasedVersion
		}
	}
	if s.RecordCount() > 0 || s.Idempotency != (stream.Idempotency{DurationSeconds: usualRecordSeconds, MaxSize: usualRecordsOfEach}) {
		return typeStream4, producersVersion
	}
	return typeStream3, BaseVersion
}

func (e *Encoder) stream(h heading) {
	s := stream.Open(e.view.env, e.view.body)
	e.streamAround(s, h, func(stream.Group) bool { return false }, func() {
		e.nodes(s)
		e.count(s.Len())
		e.id(s.LastID)
		e.id(s.FirstID())
		e.id(s.MaxDeletedID)
		e.number(uint64(s.EntriesAdded))
	})
}

// StreamOutline is BarePayload for a stream as if no entry had ever been added. Of the groups that bare picks, it also
// leaves out the pending entries that have an owner.
func (e *Encoder) StreamOutline(s stream.Stream, bare func(stream.Group) bool) []byte {
	const numbers = 9 // two counts, three IDs and the entries added
	return e.barePayload(func() {
		e.streamAround(s, heading{}, bare, func() { e.Buf = append(e.Buf, make([]byte, numbers)...) })
	})
}

// streamAround writes all of a stream but its nodes and state, which entries does.
func (e *Encoder) streamAround(s stream.Stream, h heading, bare func(stream.Group) bool, entries func()) {
	groups := s.Groups()
	typ, version := streamType(s, groups)
	e.version = max(e.version, version)
	e.begin(typ, h)
	entries()
	e.count(len(groups))
	for _, g := range groups {
		e.group(g, typ, bare(g))
	}
	if typ >= typeStream4 {
		e.producers(s)
	}
}

func (e *Encoder) nodes(s stream.Stream) {
	counts, size := make([]uint8, 0, 64), 0
	for r := s.Range(stream.ID{}, stream.MaxID()); r.Next(); {
		if size += r.Bytes(); len(counts) == 0 || counts[len(counts)-1] == nodeEntries || size > nodeBytes {
			counts, size = append(counts, 0), r.Bytes()
		}
		counts[len(counts)-1]++
	}
	e.count(len(counts))
	r, p := s.Range(stream.ID{}, stream.MaxID()), &e.packer
	for _, count := range counts {
		r.Next()
		first := r.Entry
		p.start()
		p.integer(int64(count))
		p.integer(0)
		p.integer(int64(first.Fields))
		for names, i := first, 0; i < first.Fields; i++ {
			p.text(names.Name(&e.view.bufs.Name))
			names.Value(&e.view.bufs.Text)
		}
		p.integer(0)
		for e.entry(first, first); count > 1; count-- {
			r.Next()
			e.entry(r.Entry, first)
		}
		e.count(idBytes)
		e.rawID(first.ID)
		e.text(p.finish())
	}
}

func (e *Encoder) entry(entry, first stream.Entry) {
	p, bufs := &e.packer, &e.view.bufs
	same := entry.Fields == first.Fields
	for probe, i := entry, 0; same && i < entry.Fields; i++ {
		same = string(probe.Name(&bufs.Name)) == string(first.Name(&bufs.Text))
		probe.Value(&bufs.Name)
		first.Value(&bufs.Text)
	}
	start := p.count
	if same {
		p.integer(entrySameNames)
	} else {
		p.integer(0)
	}
	p.integer(int64(entry.ID.Ms - first.ID.Ms))
	if p.integer(int64(entry.ID.Seq - first.ID.Seq)); !same {
		p.integer(int64(entry.Fields))
	}
	for range entry.Fields {
		if name := entry.Name(&bufs.Name); !same {
			p.text(name)
		}
		p.text(entry.Value(&bufs.Text))
	}
	p.integer(int64(p.count - start))
}

func (e *Encoder) group(g stream.Group, typ byte, bare bool) {
	e.text(g.Name())
	e.id(g.LastID)
	e.number(uint64(g.EntriesRead))
	if bare {
		e.count(g.ReleasedCount())
	} else {
		e.count(g.PendingCount())
	}
	for p := range g.PendingFrom(stream.ID{}) {
		if bare && !p.Released() {
			continue
		}
		e.rawID(p.ID)
		e.fixed(p.DeliveredAt)
		e.number(uint64(p.Deliveries))
	}
	e.count(g.ConsumerCount())
	for _, c := range g.Consumers() {
		e.text(g.NameOf(c))
		e.fixed(c.SeenAt)
		if e.fixed(c.ActiveAt); bare {
			e.count(0)
			continue
		}
		e.count(c.PendingCount())
		for p := range g.OwnedBy(c, stream.ID{}) {
			e.rawID(p.ID)
		}
	}
	if typ >= typeStream5 {
		e.count(g.ReleasedCount())
		for _, id := range g.ReleasedIDs() {
			e.rawID(id)
		}
	}
}

func (e *Encoder) producers(s stream.Stream) {
	e.count(int(s.Idempotency.DurationSeconds))
	e.count(int(s.Idempotency.MaxSize))
	producers := s.Producers()
	e.count(len(producers))
	for _, p := range producers {
		e.text(p.Name())
		e.count(p.Len())
		for message, id := range p.Records() {
			e.text(message)
			e.id(id)
		}
	}
	e.number(uint64(s.Idempotency.Added))
	e.number(uint64(s.Idempotency.Duplicates))
}
