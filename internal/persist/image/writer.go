package image

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/rdb"
)

// chunkBytes is the size at which a chunk is closed.
const chunkBytes = 256 << 10

// Facts is what a snapshot holds besides keys.
type Facts struct {
	// Aux is the auxiliary fields, by name.
	Aux map[string]string
	// Libraries is the source of each library of functions.
	Libraries []string
	// Import is how far a cluster's import is, or "". It is read back as the auxiliary field ImportField.
	Import string
}

// ImportField is the name of Facts.Import.
const ImportField = "sorrel-import"

// WriterOptions configures a Writer.
type WriterOptions struct {
	// Lanes is engine.Engine.Lanes.
	Lanes    int
	Compress bool
	// KeepIdle saves how long each key has been unused, for a policy that evicts by that.
	KeepIdle bool
}

// Writer makes a snapshot. It must end with Finish or Abort, once the engine is done with it.
type Writer struct {
	options WriterOptions
	lanes   []lane
	output

	mu    sync.Mutex
	large []*lane // those that SaveLarge has used
}

var _ engine.SnapshotSink = (*Writer)(nil)

// lane is a chunk that is being filled.
type lane struct {
	rdb.Encoder
	db   int
	keys []int // by database
	_    [64]byte
}

// NewWriter starts a snapshot in an empty file, which several goroutines will write to at once.
func NewWriter(file io.WriterAt, o WriterOptions) *Writer {
	w := &Writer{options: o, lanes: make([]lane, o.Lanes)}
	w.start(file)
	return w
}

func (l *lane) encode(item *engine.Item, o *WriterOptions) {
	if l.Compress = o.Compress; item.DB != l.db {
		l.Select(item.DB)
		l.db = item.DB
	}
	if l.Expiry(item.ExpireAt); o.KeepIdle {
		l.Idle(item.IdleSeconds)
	}
	l.Key(item.Key, item.Env, rdb.Value{Kind: item.Kind, Body: item.Body})
}

func (l *lane) count(db int) {
	if db >= len(l.keys) {
		l.keys = append(l.keys, make([]int, db+1-len(l.keys))...)
	}
	l.keys[db]++
}

// Save implements engine.SnapshotSink.
func (w *Writer) Save(index int, item engine.Item) {
	l := &w.lanes[index]
	if l.Buf == nil {
		l.Buf, l.db = w.newChunk(), -1
	}
	l.encode(&item, &w.options)
	if l.count(item.DB); len(l.Buf) >= chunkBytes {
		w.enqueue(l.Buf)
		l.Buf = nil
	}
}

// SaveLarge implements engine.SnapshotSink. The item is a chunk by itself. It is encoded twice, first only to
// measure it: with its own range of the file it then holds up no other chunk, however long it takes.
func (w *Writer) SaveLarge(item engine.Item) {
	l := &lane{}
	encode := func(take func([]byte)) {
		l.Buf, l.Spill, l.db = l.Buf[:0], take, -1
		l.encode(&item, &w.options)
		take(l.Buf)
	}
	if w.Err() != nil {
		return
	}
	var length int64
	encode(func(piece []byte) { length += int64(len(piece)) })
	w.writeInPieces(length, encode)
	l.count(item.DB)
	l.Buf = nil
	w.mu.Lock()
	w.large = append(w.large, l)
	w.mu.Unlock()
}

// Finish writes the rest of the file, which the caller must then sync, and returns what it holds.
func (w *Writer) Finish(facts Facts) (Info, error) {
	info := Info{Facts: facts, Version: rdb.BaseVersion, Chunked: true}
	keys, lanes := map[int]int{}, w.large
	for i := range w.lanes {
		lanes = append(lanes, &w.lanes[i])
	}
	for _, l := range lanes {
		if l.Buf != nil {
			w.enqueue(l.Buf)
		}
		for db, n := range l.keys {
			keys[db] += n
			info.Keys += n
		}
		info.Version = max(info.Version, l.Version())
	}
	w.stop()
	lastChunk := w.end
	w.writeChunk(w.lastChunk(facts, keys, info.Version))
	prologue := appendPrologue(nil, info.Version)
	w.write(prologue, 0)
	sum := rdb.Checksum(0, prologue)
	slices.SortFunc(w.written, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
	for _, x := range w.written {
		sum = rdb.JoinChecksums(sum, x.sum, x.length)
	}
	w.write(epilogue(w.end, lastChunk, sum), w.end)
	info.Bytes = w.end + epilogueBytes
	return info, w.Err()
}

func (w *Writer) lastChunk(facts Facts, keys map[int]int, v rdb.Version) []byte {
	e := rdb.Encoder{Buf: w.newChunk(), Compress: w.options.Compress}
	e.Aux(headerField, string(rdb.AppendHeader(nil, v)))
	var counts []byte
	for _, db := range slices.Sorted(maps.Keys(keys)) {
		counts = binary.AppendUvarint(binary.AppendUvarint(counts, uint64(db)), uint64(keys[db]))
	}
	e.Aux(keysField, string(counts))
	for _, name := range slices.Sorted(maps.Keys(facts.Aux)) {
		e.Aux(name, facts.Aux[name])
	}
	if facts.Import != "" {
		e.Aux(ImportField, facts.Import)
	}
	for _, source := range facts.Libraries {
		e.Library(source)
	}
	return e.Buf
}

// Abort gives up, and returns once the file is no longer being written to.
func (w *Writer) Abort() {
	w.fail(errors.New("the snapshot was given up"))
	w.stop()
}
