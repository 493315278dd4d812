package engine

import (
	"sync"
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
	// BySlot makes it the engine of a cluster's node, which serves no slot at first.
	BySlot bool
	// Workers is the number of Workers that the caller needs.
	Workers int
	// MaxLong limits the commands that run in Long mode at once.
	MaxLong int
	// Hz returns how many times a second to look for expired keys.
	Hz func() int
	// Now is the clock that keys expire by. It defaults to time.Now.
	Now func() time.Time
}

// Engine is a keyspace, with the locks and the background work that go with it.
type Engine struct {
	heap   *mem.Heap
	space  *keyspace.Space
	clock  func() time.Time
	shards *[keyspace.MaxShards]shard
	// workers ends with the engine's own: the janitor's, lone for Alone, and walker for snapshots.
	workers      []*Worker
	lone, walker *Worker

	// These change only in a transaction that runs alone.
	journal  Journal
	snapshot *snapshot
	tap      Tap
	exports  []*Export
	// recording is set if there is a journal, a tap or an export.
	recording, follower bool

	// floor is the journal position that every transaction waits for: that of the last change to more than keys.
	floor        atomic.Int64
	interest     atomic.Uint32 // an Interest
	expiryPaused atomic.Bool
	frozen       atomic.Bool
	loading      atomic.Bool
	hands        []hand                // one for each part, guarded by its shard
	slots        atomic.Pointer[Slots] // nil on a single server
	account      account
	_            [64]byte // what follows is written often

	gate         gate
	nextHand     atomic.Uint32
	janitor      janitor
	alarms       alarms
	forsaken     bool // see Tx.Forsake
	snapshotting sync.Mutex
	slotChanges  sync.Mutex
	era          atomic.Int64
	blocked      atomic.Int64 // waiters that are registered
	awaitedKeys  atomic.Int64
	neededKeys   atomic.Int64
	watching     atomic.Int64 // watches that have keys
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
	// watches holds the clients that watch keys, by the key's hash.
	watches map[uint64]*watchedKey
	// position is where the journal has the last write here.
	position int64
}

// shardBytes is the size of a shard, which fills a cache line.
const shardBytes = 64

// New returns an empty engine and starts its janitor.
func New(o Options) (*Engine, error) {
	heap, err := mem.NewHeap()
	if err != nil {
		return nil, err
	}
	e := &Engine{
		heap: heap, space: keyspace.New(heap, o.Databases, o.Cores, o.BySlot), clock: o.Now,
		shards: new([keyspace.MaxShards]shard),
	}
	if e.clock == nil {
		e.clock = time.Now
	}
	if o.BySlot {
		e.slots.Store(&Slots{replaced: make(chan struct{})})
	}
	e.gate.init(o.MaxLong)
	e.scatterHands()
	e.SetLimit(Limit{})
	for range o.Workers + 3 {
		e.workers = append(e.workers, newWorker(e, len(e.workers)))
	}
	e.lone, e.walker = e.workers[o.Workers+1], e.workers[o.Workers+2]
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

// Freeze stops or resumes all that the engine removes of its own accord, for CLIENT PAUSE.
func (e *Engine) Freeze(frozen bool) { e.frozen.Store(frozen) }

// PauseExpiry stops or resumes the removal of expired keys in the background, as around loading.
func (e *Engine) PauseExpiry(paused bool) { e.expiryPaused.Store(paused) }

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
