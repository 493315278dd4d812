package jobs

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/survey"
	"github.com/sorreldb/sorrel/internal/value/stream"
)

// report is a Task that measures keys, without counting as a use of them.
type report struct {
	keys     []engine.Key
	measured []measuredKey

	mu       sync.Mutex
	findings interface {
		add(measuredKey)
		write(*resp.Writer)
	}
}

type measuredKey struct {
	name []byte
	kind keyspace.Kind
	survey.Size
}

func (r *report) request(key []byte) [][]byte {
	return [][]byte{[]byte("memory"), []byte("usage"), key}
}

func (r *report) visit(ctx context.Context, w *walk, names [][]byte) error {
	defer func() { // a job is remembered, and its names may be huge
		clear(r.keys)
		clear(r.measured[:cap(r.measured)])
	}()
	r.keys = r.keys[:0]
	for _, name := range names {
		r.keys = append(r.keys, engine.Key{Name: name, Hash: w.Engine.Hash(name)})
	}
	if err := w.read(ctx, r.keys, r.measure); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range r.measured {
		r.findings.add(key)
	}
	return nil
}

func (r *report) measure(tx *engine.Tx) error {
	r.measured = r.measured[:0]
	for i := range r.keys {
		if tx.Hides(&r.keys[i]) {
			continue
		}
		if err := tx.AffordBytes(len(r.keys[i].Name)); err != nil {
			return err
		}
		if e := tx.Peek(&r.keys[i]); e.Exists() {
			r.measured = append(r.measured, measuredKey{e.Name(), e.Kind(), survey.Size{Bytes: int64(e.MemoryBytes()), Length: lengthOf(e)}})
		}
	}
	return nil
}

func lengthOf(e *engine.Entry) int64 {
	switch kind := e.Kind(); {
	case kind.IsString():
		return int64(len(e.Bytes()))
	case kind == keyspace.Stream:
		return int64(stream.Open(e.Env(), e.Bytes()).Len())
	default:
		return int64(kind.Type().Len(e.Bytes()))
	}
}

func (r *report) write(w *resp.Writer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.findings.write(w)
}

// BigKeys returns a task that lists the biggest keys of each type.
func BigKeys(listed int) Task { return &report{findings: &bigKeys{listed, map[string]*survey.Sizes{}}} }

type bigKeys struct {
	listed int
	byType map[string]*survey.Sizes
}

func (b *bigKeys) add(key measuredKey) {
	sizes := b.byType[key.kind.String()]
	if sizes == nil {
		sizes = new(survey.Sizes)
		b.byType[key.kind.String()] = sizes
	}
	sizes.Add(key.name, key.Size, b.listed)
}

func (b *bigKeys) write(w *resp.Writer) {
	w.Array(len(b.byType))
	for _, name := range slices.Sorted(maps.Keys(b.byType)) {
		sizes := b.byType[name]
		w.Map(7)
		w.Field("type", name)
		w.IntField("keys", sizes.Keys)
		writeSize(w, sizes.Total)
		writeBiggest(w, "by-bytes", sizes.ByBytes)
		writeBiggest(w, "by-length", sizes.ByLength)
		w.BulkString("lengths")
		writePowersOfTwo(w, sizes.Lengths[:])
	}
}

func writeSize(w *resp.Writer, size survey.Size) {
	w.IntField("bytes", size.Bytes)
	w.IntField("length", size.Length)
}

func writeBiggest(w *resp.Writer, field string, keys []survey.Key) {
	w.BulkString(field)
	w.Array(len(keys))
	for _, key := range keys {
		w.Map(4)
		w.Field("key", key.Name)
		w.IntField("key-bytes", int64(key.NameBytes))
		writeSize(w, key.Size)
	}
}

// writePowersOfTwo writes the lower bound and the count of each bin that is not empty.
func writePowersOfTwo(w *resp.Writer, bins []int64) {
	start, filled := w.Mark(), 0
	for i, count := range bins {
		if count > 0 {
			w.Array(2)
			w.Int(1 << i >> 1)
			w.Int(count)
			filled++
		}
	}
	w.InsertAt(start, func() { w.Array(filled) })
}

const prefixesFollowed = 4096

// Prefixes returns a task that adds up memory by the first depth parts of the keys' names, and lists the heaviest.
func Prefixes(separator []byte, depth, listed int) Task {
	tally := survey.NewTally(prefixesFollowed, maphash.MakeSeed())
	return &report{findings: &prefixes{separator: separator, listed: listed, depth: depth, tally: tally}}
}

type prefixes struct {
	separator     []byte
	listed, depth int
	keys, bytes   int64
	tally         *survey.Tally
}

func (p *prefixes) add(key measuredKey) {
	p.keys, p.bytes = p.keys+1, p.bytes+key.Bytes
	p.tally.Add(survey.Prefix(key.name, p.separator, p.depth), key.Bytes)
}

func (p *prefixes) write(w *resp.Writer) {
	ranking := survey.Ranking{}
	ranking.Include(p.tally)
	top := ranking.Top(p.listed)
	w.Map(4)
	w.IntField("keys", p.keys)
	w.IntField("bytes", p.bytes)
	w.IntField("exact", int64(oneIf(p.tally.Exact())))
	w.BulkString("prefixes")
	w.Array(len(top))
	for _, share := range top {
		w.Map(4)
		w.Field("prefix", share.Name)
		w.IntField("keys", share.Count)
		w.IntField("bytes", share.Weight)
		w.IntField("bytes-error", share.Doubt)
	}
}
