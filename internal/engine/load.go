package engine

import (
	"bytes"
	"fmt"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// A Loader gathers this many keys and inserts them a shard at a time, so that cores seldom trade a lock's
	// cache line or a table's.
	loadBatch = 8192
	// loadGroup is how many of those are prefetched together.
	loadGroup = 64
)

// Loader adds the keys of a snapshot, for one goroutine. Several may work at once, but no command that uses keys may
// run meanwhile, and no snapshot: nothing hears of what they add.
type Loader struct {
	engine *Engine
	env    *value.Env
	second uint32
	// expected holds the number of keys that each database will have, where that is known.
	expected map[int]int

	db, expectedInPart int
	pending, sorted    []loadedKey
	probes             [loadGroup]table.Probe
	buckets            [loadGroup]mem.Ref
	entries            [loadGroup][2]mem.Ref
}

type loadedKey struct {
	hash   uint64
	record keyspace.Record
}

// NewLoader returns a loader, which must be closed.
func (e *Engine) NewLoader() *Loader {
	return &Loader{engine: e, env: e.space.NewEnv(), second: uint32(e.clock().Unix()), expected: map[int]int{}}
}

// Env returns what the values that are passed to Add must be built in.
func (l *Loader) Env() *value.Env { return l.env }

// Expect says about how many keys a database will get from all loaders. Its tables are made for that many.
func (l *Loader) Expect(db, keys int) {
	if db < l.engine.Databases() {
		l.expected[db] = keys
	}
}

// Add takes a key, even one that has expired, and the blocks of its value, even if it fails. An error may concern a
// key from an earlier call.
func (l *Loader) Add(item *Item) (err error) {
	r := keyspace.NewRecord(l.env.Cache, keyspace.Shape{Key: item.Key, Kind: item.Kind, ExpireAt: item.ExpireAt, BodyBytes: len(item.Body)})
	piecewise.Copy(r.Body(), item.Body)
	r.SetAccess(l.engine.tracker().New(l.second, item.IdleSeconds))
	if item.DB != l.db || len(l.pending) == loadBatch {
		if item.DB >= l.engine.Databases() {
			r.Free(l.env)
			return fmt.Errorf("it has keys in database %d: set databases to more than that", item.DB)
		}
		err, l.db = l.flush(), item.DB
	}
	l.pending = append(l.pending, loadedKey{l.engine.Hash(item.Key), r})
	return err
}

// Close inserts the keys that are left.
func (l *Loader) Close() error {
	defer l.env.Flush()
	return l.flush()
}

func (l *Loader) flush() (err error) {
	l.expectedInPart = l.expected[l.db] / l.engine.space.Parts()
	for keys := l.inShardOrder(); len(keys) > 0; {
		group := keys[:min(len(keys), loadGroup)]
		keys = keys[len(group):]
		for i, key := range group {
			l.probes[i].Table, l.probes[i].Hash = l.engine.space.TableOf(l.db, key.hash), key.hash
			l.buckets[i] = key.record.Ref()
		}
		l.engine.heap.Prefetch(l.buckets[:len(group)])
		table.Prefetch(l.engine.heap, l.probes[:len(group)], recordReach, l.buckets[:], l.entries[:])
		for len(group) > 0 {
			var repeated []byte
			if group, repeated = l.insertRun(group); repeated != nil {
				err = fmt.Errorf("it has the key %.200q twice in database %d", repeated, l.db)
			}
		}
	}
	l.pending = l.pending[:0]
	return err
}

// inShardOrder sorts the pending keys by counting, if there are enough for that to pay.
func (l *Loader) inShardOrder() []loadedKey {
	if len(l.pending) < l.engine.space.Shards() {
		return l.pending
	}
	var starts [keyspace.MaxShards + 1]int32
	for _, key := range l.pending {
		starts[keyspace.ShardOf(key.hash)+1]++
	}
	for i := range keyspace.MaxShards {
		starts[i+1] += starts[i]
	}
	if l.sorted == nil {
		l.sorted = make([]loadedKey, loadBatch)
	}
	for _, key := range l.pending {
		at := &starts[keyspace.ShardOf(key.hash)]
		l.sorted[*at] = key
		*at++
	}
	return l.sorted[:len(l.pending)]
}

// insertRun inserts the first keys, as far as they are of one part, and returns the others.
func (l *Loader) insertRun(keys []loadedKey) (rest []loadedKey, repeated []byte) {
	space, id := l.engine.space, keyspace.PartIDOf(keys[0].hash)
	s := &l.engine.shards[id.Shard()]
	s.mu.Lock()
	defer s.mu.Unlock()
	part := space.PartForInsert(l.env.Cache, l.db, id)
	for ; len(keys) > 0 && keyspace.PartIDOf(keys[0].hash) == id; keys = keys[1:] {
		if key := keys[0]; part.Find(key.hash, key.record.Key()).Exists() {
			repeated = bytes.Clone(key.record.Key())
			key.record.Free(l.env)
		} else {
			part.Insert(l.env.Cache, key.hash, key.record)
		}
	}
	part.Reserve(l.env.Cache, l.expectedInPart)
	return keys, repeated
}
