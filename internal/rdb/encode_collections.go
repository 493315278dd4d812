package rdb

import (
	"math"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/list"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// view is a value.Body for reading, with room for the elements that are stored as integers.
type view struct {
	env  *value.Env
	body []byte
	bufs hash.Buffers
	walk zset.Iterator
}

func (v *view) Bytes() []byte     { return v.body }
func (v *view) Env() *value.Env   { return v.env }
func (v *view) Resize(int) []byte { panic("rdb: a value changed while it was being written") }

// value writes a collection as a count and its elements, which needs no buffer and which every version reads.
func (e *Encoder) value(env *value.Env, v Value, h heading) {
	if v.Kind.IsString() {
		e.begin(typeString, h)
		e.text(v.Body)
		return
	}
	switch e.view.env, e.view.body = env, v.Body; v.Kind {
	case keyspace.List:
		e.list(h)
	case keyspace.Set:
		e.set(h)
	case keyspace.SortedSet:
		e.sortedSet(h)
	case keyspace.Hash:
		e.hash(h)
	case keyspace.Stream:
		e.stream(h)
	default:
		panic("rdb: no type for a " + v.Kind.String())
	}
}

func (e *Encoder) list(h heading) {
	l := list.Open(&e.view, 0)
	e.begin(typeList, h)
	e.count(l.Len())
	for r, left := l.Read(list.Front, 0), l.Len(); left > 0; left-- {
		e.text(r.Next(&e.view.bufs.Text))
	}
}

// set keeps a packed set packed, or else whoever read it would sort any integers that it starts with.
func (e *Encoder) set(h heading) {
	s := set.Open(e.view.env, e.view.body)
	add, packed := e.text, s.IsPacked() && s.Bytes() < spillBytes
	if packed {
		e.begin(typeSetListpack, h)
		e.packer.start()
		add = e.packer.text
	} else {
		e.begin(typeSet, h)
		e.count(s.Len())
	}
	s.EachPlace(func(at set.Place) bool {
		add(s.Member(at, &e.view.bufs.Text))
		return true
	})
	if packed {
		e.text(e.packer.finish())
	}
}

func (e *Encoder) sortedSet(h heading) {
	z, walk := zset.Open(&e.view), &e.view.walk
	e.begin(typeSortedSet, h)
	e.count(z.Len())
	*walk = zset.Iterator{}
	walk.Start(&z, zset.Span{Count: z.Len()}, false)
	for member, more := walk.Next(); more; member, more = walk.Next() {
		e.text(member)
		e.fixed(int64(math.Float64bits(walk.Score())))
	}
}

func (e *Encoder) hash(h heading) {
	fields, earliest := hash.Open(&e.view), int64(table.Never)
	if (hash.Type{}).Due(e.view.body) != table.Never {
		for f := range fields.Fields(&e.view.bufs) {
			if f.Deadline != hash.NoDeadline {
				earliest = min(earliest, f.Deadline)
			}
		}
	}
	timed := earliest != table.Never
	if timed {
		e.version = max(e.version, fieldExpiryVersion)
		e.begin(typeTimedHash, h)
		e.fixed(earliest)
	} else {
		e.begin(typeHash, h)
	}
	e.count(fields.Len())
	for f := range fields.Fields(&e.view.bufs) {
		if timed {
			e.number(uint64(max(f.Deadline-earliest+1, 0)))
		}
		e.text(f.Name)
		e.text(f.Text)
	}
}
