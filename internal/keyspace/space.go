package keyspace

import (
	"hash/maphash"
	"iter"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

// Shards is the number of parts in a database.
const Shards = 256

// ShardOf picks a key's shard, from bits of the hash that the table does not use as a tag.
func ShardOf(hash uint64) uint8 { return uint8(hash >> 8) }

// Space is all the databases of a server.
type Space struct {
	heap      *mem.Heap
	seed      maphash.Seed
	databases []atomic.Uint64 // a Database each, or 0 until it is first written
}

// Database is the block that holds a database's parts.
type Database mem.Ref

// New returns a space of empty databases.
func New(heap *mem.Heap, databases int) *Space {
	return &Space{heap: heap, seed: maphash.MakeSeed(), databases: make([]atomic.Uint64, databases)}
}

// NewEnv returns what one thread of work needs to allocate in the space.
func (s *Space) NewEnv() *value.Env { return &value.Env{Cache: s.heap.NewCache(), Seed: s.seed} }

// Hash returns a key's hash.
func (s *Space) Hash(key []byte) uint64 { return maphash.Bytes(s.seed, key) }

// HashOf returns the hash of a record that is in a table.
func (s *Space) HashOf(r Record) uint64 {
	if kept := r.keptHash(); kept != nil {
		return *kept
	}
	return s.Hash(r.Key())
}

// Databases returns the number of databases.
func (s *Space) Databases() int { return len(s.databases) }

// InUse yields the numbers of the databases that may hold keys.
func (s *Space) InUse() iter.Seq[int] {
	return func(yield func(int) bool) {
		for db := range s.databases {
			if s.databases[db].Load() != 0 && !yield(db) {
				return
			}
		}
	}
}

// Part returns a database's share of a shard.
func (s *Space) Part(db int, shard uint8) Part {
	return s.part(Database(s.databases[db].Load()), shard)
}

func (s *Space) part(d Database, shard uint8) Part {
	if d == 0 {
		return Part{space: s}
	}
	return Part{s, mem.At[root](s.heap, mem.Ref(d)+mem.Ref(shard)*rootBytes)}
}

// PartForInsert is Part for a caller that will add a record.
func (s *Space) PartForInsert(c *mem.Cache, db int, shard uint8) Part {
	if s.databases[db].Load() == 0 {
		block := c.Alloc(Shards * rootBytes)
		clear(c.Bytes(block, Shards*rootBytes))
		if !s.databases[db].CompareAndSwap(0, uint64(block)) {
			c.Free(block)
		}
	}
	return s.Part(db, shard)
}

// Swap exchanges two databases. No one else may be using any shard.
func (s *Space) Swap(a, b int) {
	s.databases[a].Store(s.databases[b].Swap(s.databases[a].Load()))
}

// Detach empties a database, and returns what it held, for Free. No one else may be using any shard.
func (s *Space) Detach(db int) Database { return Database(s.databases[db].Swap(0)) }

// Free releases a detached database. It gives up once stop is closed.
func (s *Space) Free(env *value.Env, d Database, stop <-chan struct{}) {
	for shard := range Shards {
		select {
		case <-stop:
			return
		default:
		}
		s.part(d, uint8(shard)).root.table.Free(env.Cache, func(ref mem.Ref) { Record{s.heap, ref}.Free(env) })
	}
	env.Free(mem.Ref(d))
}

// records is a Space as the table.Owner of its records.
type records Space

var _ table.Owner = (*records)(nil)

func (s *records) Hash(ref mem.Ref) uint64 { return (*Space)(s).HashOf(Record{s.heap, ref}) }
func (s *records) Due(ref mem.Ref) int64   { return Record{s.heap, ref}.Due() }
