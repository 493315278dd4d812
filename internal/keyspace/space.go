package keyspace

import (
	"hash/maphash"
	"iter"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/table"
	"github.com/sorreldb/sorrel/internal/value"
)

// A database is cut into a number of shards that is fixed at start. One core does best with few, whose locks and
// roots stay in its cache. Several need many, or they take each other's locks between prefetching and using them.
const (
	oneCoreShards = 64
	MaxShards     = 1024
	shardShift    = 8 // the table uses the bits below as a tag
)

// Shard is the number of a shard.
type Shard uint16

// ShardOf picks a key's shard.
func ShardOf(hash uint64) Shard { return Shard(hash>>shardShift) % MaxShards }

// Space is all the databases of a server.
type Space struct {
	heap      *mem.Heap
	seed      maphash.Seed
	shards    int
	parts     int
	bySlot    bool
	epoch     uint32          // the epochBit of records that no snapshot is waiting for
	hashMask  uint64          // clears the bits that would pick a part past the last, or all that the slot decides
	databases []atomic.Uint64 // a Database each, or 0 until it is first written
}

// Database is the block that holds a database's parts.
type Database mem.Ref

// New returns a space of empty databases, for a number of cores to share. With bySlot, each slot is a part.
func New(heap *mem.Heap, databases, cores int, bySlot bool) *Space {
	parts, hashedParts := MaxShards, MaxShards
	if bySlot {
		parts, hashedParts = maxParts, 1
	} else if cores == 1 {
		parts, hashedParts = oneCoreShards, oneCoreShards
	}
	return &Space{
		heap: heap, seed: maphash.MakeSeed(), databases: make([]atomic.Uint64, databases),
		shards: min(parts, MaxShards), parts: parts, bySlot: bySlot, hashMask: ^(uint64(maxParts-hashedParts) << shardShift),
	}
}

// Shards returns the number of shards, which is a power of two.
func (s *Space) Shards() int { return s.shards }

// NewEnv returns what one thread of work needs to allocate in the space.
func (s *Space) NewEnv() *value.Env { return &value.Env{Cache: s.heap.NewCache(), Seed: s.seed} }

// Hash returns a key's hash, which picks its part and its shard.
func (s *Space) Hash(key []byte) uint64 { return s.AddSlot(s.Scatter(key), key) }

// Scatter is the first half of Hash. The compiler inlines each half but not the whole, so hot paths call both.
func (s *Space) Scatter(key []byte) uint64 { return maphash.Bytes(s.seed, key) & s.hashMask }

// AddSlot is the second half. The other bits stay, so keys with one hash tag spread over their table as any do.
func (s *Space) AddSlot(hash uint64, key []byte) uint64 {
	if s.bySlot {
		hash |= uint64(slot.Of(key)) << shardShift
	}
	return hash
}

// HashOf returns the hash of a record that is in a table.
func (s *Space) HashOf(r Record) uint64 {
	if kept := r.keptHash(); kept != nil {
		return *kept
	}
	key := r.Key()
	return s.AddSlot(s.Scatter(key), key)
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

// Part returns one of a database's parts.
func (s *Space) Part(db int, id PartID) Part {
	return s.PartOf(Database(s.databases[db].Load()), id)
}

// Database returns what a database holds now, wherever that may go later.
func (s *Space) Database(db int) Database { return Database(s.databases[db].Load()) }

// PartOf is Part for a database that may since have been swapped or detached.
func (s *Space) PartOf(d Database, id PartID) Part {
	if d == 0 {
		return Part{space: s}
	}
	return Part{s, mem.At[root](s.heap, mem.Ref(d)+mem.Ref(id)*rootBytes)}
}

// PartForInsert is Part for a caller that will add a record.
func (s *Space) PartForInsert(c *mem.Cache, db int, id PartID) Part {
	if s.databases[db].Load() == 0 {
		if d := s.NewDatabase(c); !s.databases[db].CompareAndSwap(0, uint64(d)) {
			c.Free(mem.Ref(d))
		}
	}
	return s.Part(db, id)
}

// NewDatabase returns an empty database that is detached.
func (s *Space) NewDatabase(c *mem.Cache) Database {
	block := c.Alloc(s.parts * rootBytes)
	clear(c.Bytes(block, s.parts*rootBytes))
	return Database(block)
}

// Swap exchanges two databases. No one else may be using any shard.
func (s *Space) Swap(a, b int) {
	s.databases[a].Store(s.databases[b].Swap(s.databases[a].Load()))
}

// Detach empties a database, and returns what it held, for Free. No one else may be using any shard.
func (s *Space) Detach(db int) Database { return Database(s.databases[db].Swap(0)) }

// Free releases a detached database. It calls pause every few thousand keys, and gives up once stop is closed.
func (s *Space) Free(env *value.Env, d Database, stop <-chan struct{}, pause func()) {
	const keysPerPause = 8192
	freed := 0
	for id := range s.parts {
		select {
		case <-stop:
			return
		default:
		}
		s.PartOf(d, PartID(id)).root.table.Free(env.Cache, func(ref mem.Ref) {
			Record{s.heap, ref}.Free(env)
			if freed++; freed%keysPerPause == 0 {
				pause()
			}
		})
	}
	env.Free(mem.Ref(d))
}

// records is a Space as the table.Owner of its records.
type records Space

var _ table.Owner = (*records)(nil)

func (s *records) Hash(ref mem.Ref) uint64 { return (*Space)(s).HashOf(Record{s.heap, ref}) }
func (s *records) Due(ref mem.Ref) int64   { return Record{s.heap, ref}.Due() }
