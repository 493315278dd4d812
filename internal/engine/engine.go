package engine

import (
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
)

// Options configures an Engine.
type Options struct {
	Databases int
	// Cores is the number of cores that will use the engine.
	Cores int
	// Workers is the number of Workers that the caller needs.
	Workers int
	// MaxLong limits the commands that run in Long mode at once.
	MaxLong int
	// Hz returns how many times a second to look for expired keys.
	Hz func() int
	// Now is the clock that keys expire by. It defaults to time.Now.
	Now func() time.Time
	// Observer, if there is one, hears of every change.
	Observer Observer
}

// Engine is a keyspace, with the locks and the background work that go with it.
type Engine struct {
	heap     *mem.Heap
	space    *keyspace.Space
	clock    func() time.Time
	observer Observer
	shards   *[keyspace.MaxShards]shard
	workers  []*Worker // the last is the janitor's

	gate    gate
	janitor janitor
	blocked atomic.Int64 // waiters that are registered
}

// shard guards one shard of every database.
type shard struct {
	mu spinLock
	// now is the time of the last command here.
	now int64
	// busy holds the marks of long work, by the key's hash. A collision would only delay a command.
	busy map[uint64]busyMark
	// reshaping counts the long work that has added or removed keys here, and is not done.
	reshaping int
	// settled is fired when that count falls to zero.
	settled signal
	// queues holds the clients that are blocked on keys, by the key's hash.
	queues map[uint64]*queue
	_      [shardBytes - 48]byte
}

const shardBytes = 64

// New returns an empty engine and starts its janitor.
func New(o Options) (*Engine, error) {
	heap, err := mem.NewHeap()
	if err != nil {
		return nil, err
	}
	e := &Engine{
		heap: heap, space: keyspace.New(heap, o.Databases, o.Cores), clock: o.Now, observer: o.Observer,
		shards: new([keyspace.MaxShards]shard),
	}
	if e.clock == nil {
		e.clock = time.Now
	}
	e.gate.longSlots = make(chan struct{}, o.MaxLong)
	for range o.Workers + 1 {
		e.workers = append(e.workers, newWorker(e))
	}
	e.janitor.start(e, e.workers[o.Workers], o.Hz)
	return e, nil
}

// Close stops the janitor and releases all data. No Worker may be in use.
func (e *Engine) Close() error {
	e.janitor.stop()
	return e.heap.Close()
}

// Worker returns the i-th worker.
func (e *Engine) Worker(i int) *Worker { return e.workers[i] }

// Databases returns the number of databases.
func (e *Engine) Databases() int { return e.space.Databases() }

// Now reads the engine's clock.
func (e *Engine) Now() time.Time { return e.clock() }

// Memory returns the figures of the heap that holds the data.
func (e *Engine) Memory() mem.Stats { return e.heap.Stats() }

// Key is a key that a command will use.
type Key struct {
	Name []byte
	Hash uint64
	// Write is set if the command may change the key.
	Write bool

	probe uint16 // one more than the index of its lookup among the worker's, or 0
}

// Hash returns the hash for a Key.
func (e *Engine) Hash(name []byte) uint64 { return e.space.Hash(name) }

func (e *Engine) shardOf(hash uint64) *shard { return &e.shards[keyspace.ShardOf(hash)] }
