package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
)

// maxHoldWait is how far into a hold commands wait for it. It is below the read timeouts that clients come with.
const maxHoldWait = 2 * time.Second

// ErrHeld is the reply to a command that cannot wait for a slot, or no longer.
var ErrHeld = errors.New("TRYAGAIN The slot is being handed to another group")

// Slots is what a cluster's node serves at one instant. It never changes.
//
// A slot that is not served is hidden from all that looks at whichever keys are there. One that is not open is frozen:
// the engine removes nothing from it of its own accord. Keeping commands out is for their callers, who must ask for
// the Slots after their transaction has begun. HoldSlots waits for those that asked before it.
type Slots struct {
	// Open is the slots that are served and not held. A hold can outlast a slot's being served.
	Served, Held, Open slot.Set

	holds    []*hold // oldest first
	replaced chan struct{}
}

type hold struct {
	slots slot.Set
	until time.Time // when commands stop waiting
}

// Slot returns the key's slot, in an engine that is BySlot.
func (k *Key) Slot() slot.Slot { return keyspace.SlotOf(k.Hash) }

// Slots returns nil unless the engine is BySlot.
func (e *Engine) Slots() *Slots { return e.slots.Load() }

// IsOneOpen reports whether there is just one key, and its slot is open. It is the whole of most commands' routing.
func (w *Worker) IsOneOpen(keys []Key) bool {
	return len(keys) == 1 && w.engine.slots.Load().Open.Has(keys[0].Slot())
}

// Await returns nil unless a slot is held, and then a *Retry, or ErrHeld once the hold has lasted too long.
func (s *Slots) Await(n slot.Slot) error {
	return s.await(func(h *hold) bool { return h.slots.Has(n) })
}

// AwaitAll is Await for all the slots that are served.
func (s *Slots) AwaitAll() error {
	return s.await(func(h *hold) bool { return !h.slots.Intersect(s.Served).Empty() })
}

func (s *Slots) await(inTheWay func(*hold) bool) error {
	i := slices.IndexFunc(s.holds, inTheWay)
	if i < 0 {
		return nil
	}
	until := s.holds[i].until
	if !time.Now().Before(until) {
		return ErrHeld
	}
	return RetryAfter(func() {
		select {
		case <-s.replaced:
		case <-time.After(time.Until(until)):
		}
	})
}

func (e *Engine) changeSlots(change func(next *Slots)) (old *Slots) {
	e.slotChanges.Lock()
	defer e.slotChanges.Unlock()
	old = e.slots.Load()
	next := &Slots{Served: old.Served, holds: slices.Clone(old.holds), replaced: make(chan struct{})}
	change(next)
	for _, h := range next.holds {
		next.Held = next.Held.Union(h.slots)
	}
	next.Open = next.Served.Minus(next.Held)
	e.slots.Store(next)
	close(old.replaced)
	return old
}

// ServeSlots says which slots are served, and returns those that no longer are. Either all of those must be held, or
// the caller must run alone. It must hold no shard.
func (e *Engine) ServeSlots(slots slot.Set) (lost slot.Set) {
	lost = e.changeSlots(func(next *Slots) { next.Served = slots }).Served.Minus(slots)
	if !lost.Empty() {
		e.tripWatchesOf(&lost)
	}
	return lost
}

// HoldSlots freezes some slots, and returns once all that was under way in them has ended. It does not close the gate,
// so it neither waits for long work in other slots nor delays any. The caller must not be in a transaction.
func (e *Engine) HoldSlots(ctx context.Context, slots slot.Set) (release func(), err error) {
	h := &hold{slots, time.Now().Add(maxHoldWait)}
	e.changeSlots(func(next *Slots) { next.holds = append(next.holds, h) })
	release = func() {
		e.changeSlots(func(next *Slots) {
			next.holds = slices.DeleteFunc(next.holds, func(other *hold) bool { return other == h })
		})
	}
	// Short work and what runs alone end before a share of the gate is free, unless they leave busy marks.
	passed := make(chan struct{})
	go func() {
		defer close(passed)
		for _, w := range e.workers {
			w.share.Lock()
			w.share.Unlock() //nolint:staticcheck // only the wait is wanted
		}
	}()
	for wait := (<-chan struct{})(passed); wait != nil; wait = e.nextUnmarking(&h.slots) {
		select {
		case <-wait:
		case <-ctx.Done():
			release()
			return nil, ctx.Err()
		}
	}
	return release, nil
}

// nextUnmarking returns nil if no command has a busy mark in some slots, and otherwise what to wait for.
func (e *Engine) nextUnmarking(slots *slot.Set) (cleared <-chan struct{}) {
	for i := 0; i < len(e.shards) && cleared == nil && e.gate.long.Load() > 0; i++ {
		s := &e.shards[i]
		s.mu.Lock()
		for hash, mark := range s.busy {
			if slots.Has(keyspace.SlotOf(hash)) {
				cleared = mark.cleared.channel()
				s.busy[hash] = mark
				break
			}
		}
		s.mu.Unlock()
	}
	return cleared
}

func (e *Engine) isFrozen(id keyspace.PartID) bool {
	s := e.slots.Load()
	return s != nil && !s.Open.Has(slot.Slot(id))
}

// visiblePart returns an empty part in place of a hidden one.
func (tx *Tx) visiblePart(db int, id keyspace.PartID) keyspace.Part {
	if s := tx.engine.slots.Load(); s != nil && db == 0 && !s.Served.Has(slot.Slot(id)) && !tx.replaying {
		return tx.engine.space.PartOf(0, id)
	}
	return tx.engine.space.Part(db, id)
}

// Hides reports whether a key is in a slot that is not served.
func (tx *Tx) Hides(key *Key) bool {
	s := tx.engine.slots.Load()
	return s != nil && !s.Served.Has(key.Slot())
}

// silenceHidden drops the events of keys that no client can see, as while their slot is being imported.
func (n *news) silenceHidden(s *Slots) {
	n.events = slices.DeleteFunc(n.events, func(e Event) bool { return e.Key != nil && !s.Served.Has(slot.Of(e.Key)) })
}

// SlotCounts returns the number of keys in each slot, hidden or not. It is not of one instant. The engine must be
// BySlot, and the caller must not be in a transaction.
func (e *Engine) SlotCounts() (counts []int) {
	for !e.janitor.step(0, nil, func(tx *Tx) { counts = tx.SlotCounts() }) {
		time.Sleep(shift)
	}
	return counts
}

// SlotCounts is Engine.SlotCounts for a transaction that declares no keys.
func (tx *Tx) SlotCounts() []int {
	counts := make([]int, slot.Count)
	tx.eachPart(func(id keyspace.PartID) { counts[id] = tx.engine.space.Part(0, id).Len() })
	return counts
}

// CountIn is Count for one slot.
func (tx *Tx) CountIn(n slot.Slot) (int, error) {
	id := keyspace.PartID(n)
	if err := tx.lockSettled(id.Shard()); err != nil {
		return 0, err
	}
	return tx.visiblePart(0, id).Len(), nil
}

// DropSlots empties some slots, whose memory is freed in the background. The engine must be BySlot. The transaction
// must run alone, and state the effect.
func (tx *Tx) DropSlots(slots slot.Set) {
	tx.interruptExports(ErrFlushed, &slots)
	e := tx.engine
	if tx.changed, tx.changedAll = true, true; !slots.Intersect(e.Slots().Served).Empty() {
		tx.announceDatabase(0, "flushdb")
	}
	var dropped keyspace.Database
	kept := false
	for n := range slots.All() {
		id := keyspace.PartID(n)
		part := e.space.Part(0, id)
		if part.Len() == 0 {
			continue
		}
		if dropped == 0 {
			dropped = e.space.NewDatabase(tx.env.Cache)
			kept = e.snapshot != nil && e.snapshot.keepsPartsOf(e.space.Database(0), dropped)
		}
		s := &e.shards[id.Shard()]
		s.mu.Lock() // a snapshot saves large values outside the gate
		for hash, k := range s.watches {
			for ; k != nil && keyspace.PartIDOf(hash) == id; k = k.next {
				if k.existed {
					k.watch.tripped.Store(true)
				}
			}
		}
		tx.worker.counters.Changes += int64(part.Len())
		part.MoveTo(e.space.PartOf(dropped, id))
		s.mu.Unlock()
	}
	if dropped != 0 && !kept {
		e.janitor.freeLater(garbage{database: dropped})
	}
}

// ExpectInSlot says that an existing key's slot is about to have at least so many keys. A small table then grows once.
func (e *Entry) ExpectInSlot(keys int) {
	if tx := e.tx; keys >= leastExpectedKeys && tx.engine.space.BySlot() {
		defer unguard(tx.guard(e.key.Hash))
		e.part().Reserve(tx.env.Cache, min(keys, ShortElements))
	}
}

// leastExpectedKeys is more than a table's first bucket holds.
const leastExpectedKeys = 16
