package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
)

var (
	// ErrFlushed ends an Export whose slots have been emptied. Starting again has then little to do.
	ErrFlushed = errors.New("the slots were flushed while they were being copied")
	// ErrJournalChanged ends work that relies on the writes so far being kept.
	ErrJournalChanged = errors.New("the server has lost its lead, or changed its journal")
)

// ExportSink takes the keys of some slots and the later effects on them, in an order in which they can be replayed.
// Its methods are called from many goroutines. An error ends the Export.
type ExportSink interface {
	// Save takes items of one slot, of up to about ShortBytes together. It is called under a lock, and must not wait.
	// forWriter says that a writer has needed them before their turn.
	Save(items []Item, forWriter bool) error
	// SaveLarge takes a larger item, and may wait until ctx ends. No effect names its key meanwhile.
	SaveLarge(ctx context.Context, item Item) error
	// Effects is given every frame, under locks, and must not wait. It takes the commands whose keys are wanted. It may
	// keep the frame's memory if kept is set.
	Effects(frame []byte, kept bool, wanted func(key []byte) bool) error
	// Paced reports whether the slots' writers should wait.
	Paced() bool
	// AwaitRoom waits until there is room for more from writers, or from the walk, or until ctx ends.
	AwaitRoom(ctx context.Context, forWriter bool)
}

// Export copies some slots while they are being written. Unlike a snapshot it is of no one instant: each key is saved as
// the walk finds it, and effects are passed on only for the keys that have been. A transaction on several keys could
// carry data across that line, so it has them saved first. That needs no mark on records, and so any number of exports
// and a snapshot can run at once.
type Export struct {
	engine  *Engine
	ctx     context.Context
	fail    context.CancelCauseFunc
	sink    ExportSink
	set     slot.Set
	caution Caution
	// slots is nil for those that are not exported.
	slots [slot.Count]*exportedSlot
	// wanted is hasSaved for each worker's transaction.
	wanted []func(key []byte) bool
	// walked is set once every key has been saved.
	walked atomic.Bool
	// readingLarge is held while a large value is looked for or saved, which happens outside the gate.
	readingLarge sync.Mutex
}

// exportedSlot says which hashes of a slot have been saved, whether a key has them or not. Its shard guards it.
type exportedSlot struct {
	done   bool
	cursor uint64
	// ahead has those that were saved before their turn.
	ahead map[uint64]struct{}
	// cleared means that no large key is left. It is read without the shard.
	cleared atomic.Bool
}

// Export starts an export, which must be closed. It ends when ctx does, and reports its own failures to fail, which
// must end ctx. The transaction must run alone.
func (tx *Tx) Export(ctx context.Context, fail context.CancelCauseFunc, slots slot.Set, caution Caution, sink ExportSink) *Export {
	e := tx.engine
	x := &Export{engine: e, ctx: ctx, fail: fail, sink: sink, set: slots, caution: caution}
	for n := range slots.All() {
		x.slots[n] = new(exportedSlot)
	}
	for _, w := range e.workers {
		x.wanted = append(x.wanted, func(key []byte) bool { return x.hasSaved(&w.tx, key) })
	}
	if e.exports = append(e.exports, x); e.follower || e.forsaken {
		fail(ErrJournalChanged)
	}
	e.noteRecorders()
	return x
}

// Close ends the export. It runs a transaction alone.
func (x *Export) Close() {
	x.interrupt(context.Canceled)
	e := x.engine
	e.Alone(func(*Tx) {
		if e.exports = slices.DeleteFunc(e.exports, func(other *Export) bool { return other == x }); len(e.exports) == 0 {
			e.exports = nil
		}
		e.noteRecorders()
	})
}

// interrupt ends the export, and returns once it reads no more. The caller must hold no shard.
func (x *Export) interrupt(cause error) {
	x.fail(cause)
	x.readingLarge.Lock()
	x.readingLarge.Unlock() //nolint:staticcheck // only to wait
}

// Era changes whenever the journal or the role does, after which earlier writes may have been lost.
func (e *Engine) Era() int64 { return e.era.Load() }

func (tx *Tx) endEra() {
	tx.engine.era.Add(1)
	tx.interruptExports(ErrJournalChanged, nil)
}

// interruptExports ends those that have any of some slots, or all if that is nil. The transaction must run alone.
func (tx *Tx) interruptExports(cause error, slots *slot.Set) {
	for _, x := range tx.engine.exports {
		if slots == nil || !slots.Intersect(x.set).Empty() {
			tx.unlockShards()
			x.interrupt(cause)
		}
	}
}

func (x *Export) failOn(err error) {
	if err != nil {
		x.fail(err)
	}
}

func (x *Export) slotOf(hash uint64) *exportedSlot { return x.slots[keyspace.SlotOf(hash)] }

func (x *Export) partOf(hash uint64) keyspace.Part {
	return x.engine.space.Part(0, keyspace.PartIDOf(hash))
}

// awaits reports whether a hash is one of the export's, and has yet to be saved. The shard must be locked.
func (x *Export) awaits(hash uint64) bool {
	s := x.slotOf(hash)
	if s == nil || s.done || s.cursor > 0 && x.partOf(hash).Passed(hash, s.cursor) {
		return false
	}
	_, saved := s.ahead[hash]
	return !saved
}

func (x *Export) noteAhead(hash uint64) {
	s := x.slotOf(hash)
	if s.ahead == nil {
		s.ahead = map[uint64]struct{}{}
	}
	s.ahead[hash] = struct{}{}
}

// feedExports passes on the transaction's frame.
func (tx *Tx) feedExports() {
	for _, x := range tx.engine.exports {
		if x.ctx.Err() == nil {
			x.failOn(x.sink.Effects(tx.frame.data, cap(tx.frame.data) > maxKeptFrameBytes, x.wanted[tx.worker.index]))
		}
	}
}

// hasSaved reports whether a key that a transaction has changed is one of the export's, and has been saved.
func (x *Export) hasSaved(tx *Tx, key []byte) bool {
	hash := x.engine.Hash(key)
	if exported := x.slotOf(hash) != nil; !exported || x.walked.Load() {
		return exported
	}
	defer unguard(tx.guard(hash))
	return !x.awaits(hash)
}

// admitToExports paces a transaction that may write to exported slots, and has its keys saved if it has several.
func (tx *Tx) admitToExports(keys []Key) (retry *Retry) {
	if retry = tx.clearExports(keys); retry != nil {
		return retry
	}
	if !slices.ContainsFunc(keys, func(k Key) bool { return k.Write }) {
		return nil
	}
	for _, x := range tx.engine.exports {
		for _, key := range keys {
			switch {
			case x.slotOf(key.Hash) == nil || x.ctx.Err() != nil:
			case key.Write && x.sink.Paced():
				return &Retry{wait: func() { x.sink.AwaitRoom(x.ctx, true) }}
			case len(keys) > 1 || tx.mode == Alone || x.caution > Trusting: // the last, lest a key grow large unsaved
				if retry = x.saveFirst(tx, key.Hash); retry != nil {
					return retry
				}
			}
		}
	}
	return nil
}
