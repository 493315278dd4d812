package engine

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
)

// leastOverhead is the shards alone. In a process with other work, a reading of the overhead can be lower still.
const leastOverhead = keyspace.MaxShards * shardBytes

// share is a part of the limit, but no less than some bytes.
type share struct{ divisor, minBytes int }

func (s share) of(limit int) int { return max(limit/s.divisor, s.minBytes) }

// margins are how far memory may stray above the limit.
type margins struct {
	// overshoot is how far writers may get ahead of eviction.
	overshoot int
	// Holes start a compaction at urgentWaste, and hold writers up at maxWaste.
	urgentWaste, maxWaste int
	// rounding is the holes that no compaction could free, and that are not charged to the data.
	rounding int
}

func marginsOf(limit int) margins {
	return margins{
		overshoot:   share{256, 256 << 10}.of(limit),
		urgentWaste: share{40, 12 << 20}.of(limit),
		maxWaste:    share{18, 24 << 20}.of(limit),
		rounding:    share{100, 8 << 20}.of(limit),
	}
}

// account divides the limit between the data and all else that the process holds. The heap raises its alarm when the
// data outgrows its part, so until then a write pays for one load.
type account struct {
	limit atomic.Pointer[Limit]
	_     [64]byte // that is read by every command

	// budget is what the data may use. Above tolerated, writers wait for eviction.
	budget, tolerated atomic.Int64
	// When the heap holds more than urgentHeld it is compacted, and above toleratedHeld writers wait for that.
	urgentHeld, toleratedHeld atomic.Int64
	// outside is overhead and input together.
	outside atomic.Int64

	mu                        sync.Mutex
	overhead, input, rounding int
	// lowUsed and lowHeld are the least seen since the limit changed. Writers may keep to them while the janitor works
	// its way down to a much lower limit.
	lowUsed, lowHeld int
	excessSince      time.Time
	excessBefore     time.Duration
}

func (a *account) forgetLows() { a.lowUsed, a.lowHeld = mem.NoMark, mem.NoMark }

// reassess changes the account, and works out its bounds again.
func (e *Engine) reassess(change func(*account)) {
	a := &e.account
	a.mu.Lock()
	defer a.mu.Unlock()
	change(a)
	a.outside.Store(int64(a.overhead + a.input))
	budget, tolerated, urgentHeld, toleratedHeld := mem.NoMark, mem.NoMark, mem.NoMark, mem.NoMark
	if limit := a.limit.Load().Bytes; limit > 0 {
		m := marginsOf(limit)
		room := limit - max(a.overhead, leastOverhead) - a.input
		budget = room - max(a.rounding-m.rounding, 0) - e.chargedOrphans(a.limit.Load())
		a.lowUsed, a.lowHeld = max(min(a.lowUsed, e.liveBytes()), budget), max(min(a.lowHeld, e.heap.HeldBytes()), room)
		tolerated, urgentHeld = a.lowUsed+m.overshoot, max(room, 0)+m.urgentWaste
		toleratedHeld = max(room+m.maxWaste, a.lowHeld+m.maxWaste-m.urgentWaste)
	}
	a.budget.Store(int64(budget))
	a.tolerated.Store(int64(tolerated))
	a.urgentHeld.Store(int64(urgentHeld))
	a.toleratedHeld.Store(int64(toleratedHeld))
	e.heap.SetMarks(budget, urgentHeld)
}

// liveBytes is what the data uses, without values that wait to be freed.
func (e *Engine) liveBytes() int {
	return max(e.heap.UsedBytes()-int(e.janitor.pendingBytes.Load()), 0)
}

// isWasteful reports whether the heap holds too much, and holes are the reason.
func (e *Engine) isWasteful() bool {
	held := e.heap.HeldBytes()
	holes := held - e.heap.UsedBytes() - e.heap.OrphanedBytes()
	return held > int(e.account.urgentHeld.Load()) && holes > marginsOf(e.account.limit.Load().Bytes).urgentWaste
}

// SetOverhead says how much the server holds outside the engine's heap, apart from HoldInput.
func (e *Engine) SetOverhead(bytes int) { e.reassess(func(a *account) { a.overhead = bytes }) }

// HoldInput counts the bytes of large requests as they arrive, and as they go if it is negative. It reports whether the
// process can bear them all.
func (e *Engine) HoldInput(bytes int) bool {
	e.reassess(func(a *account) { a.input += bytes })
	return e.canBear(0)
}

// HeldInput returns the sum of what HoldInput was given.
func (e *Engine) HeldInput() int {
	e.account.mu.Lock()
	defer e.account.mu.Unlock()
	return e.account.input
}

// Headroom returns how many more bytes the process can bear.
func (e *Engine) Headroom() int {
	l := e.account.limit.Load()
	if l.Bytes == 0 || l.FatalBytes == 0 {
		return math.MaxInt
	}
	return l.FatalBytes - e.heap.HeldBytes() - int(e.account.outside.Load())
}

func (e *Engine) canBear(bytes int) bool { return bytes <= e.Headroom() }

// Reserve announces that the command may take some bytes at once. It returns ErrFull if the process might not survive that.
func (tx *Tx) Reserve(bytes int) error {
	if tx.replaying && !tx.importing || tx.engine.canBear(bytes) {
		return nil
	}
	return ErrFull
}

// ReserveFor is Reserve for a command that may copy its request, into the data and the journal.
func (tx *Tx) ReserveFor(request [][]byte) error {
	bytes := 0
	for _, arg := range request {
		bytes += len(arg)
	}
	if tx.Journalled() {
		bytes *= 2
	}
	return tx.Reserve(bytes)
}

// MayCopy announces that the command may copy the values of the keys that it only reads. If the process might not survive
// that, the command can afford only as much as on a loop, and gets ErrFull beyond: it may want just a little of them.
func (tx *Tx) MayCopy(keys []Key) {
	bytes := 0
	for i := range keys {
		if key := &keys[i]; !key.Write {
			guard := tx.guard(key.Hash)
			r := tx.engine.space.Part(tx.db, keyspace.PartIDOf(key.Hash)).Find(key.Hash, key.Name)
			if unguard(guard); r.Exists() {
				bytes += r.Size(tx.env)
			}
		}
	}
	if bytes > 0 && tx.Reserve(bytes) != nil {
		tx.ration = tx.spent + ShortBytes
	}
}

func (a *account) noteExcess(over bool, now time.Time) {
	switch {
	case over && a.excessSince.IsZero():
		a.excessSince = now
	case !over && !a.excessSince.IsZero():
		a.excessBefore += now.Sub(a.excessSince)
		a.excessSince = time.Time{}
	}
}

// Excess returns for how long memory has been above the limit: at present, and since the start.
func (e *Engine) Excess() (current, total time.Duration) {
	a := &e.account
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.excessSince.IsZero() {
		current = max(e.clock().Sub(a.excessSince), 0)
	}
	return current, a.excessBefore + current
}
