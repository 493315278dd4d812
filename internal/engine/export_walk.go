package engine

import (
	"context"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

// exportStep is about how many keys an export's walk saves under one lock.
const exportStep = 256

// Walk saves every key that no writer has needed first. It uses one borrowed worker for each step.
func (x *Export) Walk(withWorker func(use func(*Worker))) error {
	var (
		id    keyspace.PartID
		items []Item
		retry *Retry
	)
	step := func(w *Worker) {
		var tx *Tx
		if tx, retry = w.Begin(Short, 0, nil); retry == nil {
			items, retry = x.step(tx, id, items[:0])
			tx.end()
		}
		w.Leave()
	}
	rested := time.Now()
	for n, s := range x.slots[:] {
		for id = keyspace.PartID(n); s != nil && !s.done && x.ctx.Err() == nil; { // only this goroutine sets done
			x.sink.AwaitRoom(x.ctx, false)
			if withWorker(step); retry != nil {
				retry.Wait()
			}
			if x.engine.shards[id.Shard()].mu.giveWay(); time.Since(rested) > walkShift {
				nap()
				rested = time.Now()
			}
		}
	}
	x.walked.Store(x.ctx.Err() == nil)
	return context.Cause(x.ctx)
}

// step saves the keys at a slot's cursor, and moves that on. If they are too much at once, it saves some ahead of it.
func (x *Export) step(tx *Tx, id keyspace.PartID, items []Item) ([]Item, *Retry) {
	s, part, shard := x.slots[id], x.engine.space.Part(0, id), tx.lockShard(id.Shard())
	next := part.Scan(s.cursor, exportStep, &tx.batch)
	// Long work may have removed its key for the moment, so the marks are searched and not the keys.
	for hash, mark := range shard.busy {
		if mark.writer && x.slotOf(hash) == s && x.awaits(hash) && (next == 0 || part.Passed(hash, next)) {
			return items, shard.conflict(Key{Hash: hash}, Short)
		}
	}
	size := 0
	for i := range tx.batch.Len() {
		if r := tx.batch.At(i); s.ahead == nil || x.awaits(x.engine.space.HashOf(r)) {
			items, size = append(items, exportItem(r, tx.env)), size+r.Size(tx.env)
		}
	}
	if size > ShortBytes {
		return items, x.saveSomeOfBatch(tx)
	}
	if x.failOn(x.sink.Save(items, false)); next == 0 {
		s.done, s.ahead = true, nil
	}
	s.cursor = next
	return items, nil
}

func (x *Export) saveSomeOfBatch(tx *Tx) (retry *Retry) {
	for i := 0; i < tx.batch.Len() && tx.spent <= ShortBytes && retry == nil; i++ {
		if hash := x.engine.space.HashOf(tx.batch.At(i)); x.awaits(hash) {
			retry = x.saveAhead(tx, hash, false)
		}
	}
	return retry
}

func exportItem(r keyspace.Record, env *value.Env) Item {
	return Item{Key: r.Key(), Kind: r.Kind(), Body: r.Body(), ExpireAt: r.ExpireAt(), Env: env}
}

func (x *Export) itemsWith(hash uint64, env *value.Env) (items []Item, size int) {
	x.partOf(hash).EachWithHash(hash, func(r keyspace.Record) { items, size = append(items, exportItem(r, env)), size+r.Size(env) })
	return items, size
}

// saveFirst makes sure that a hash which a transaction holds has been saved, or returns the Retry that will.
func (x *Export) saveFirst(tx *Tx, hash uint64) *Retry {
	if x.walked.Load() || x.ctx.Err() != nil {
		return nil
	}
	defer unguard(tx.guard(hash))
	switch {
	case !x.awaits(hash):
		return nil
	case tx.mode == Short && tx.spent > ShortBytes:
		return &Retry{Mode: Long}
	}
	return x.saveAhead(tx, hash, true)
}

// saveAhead saves the keys with a hash, or returns the Retry that will if they are large. The shard must be locked.
func (x *Export) saveAhead(tx *Tx, hash uint64, forWriter bool) *Retry {
	items, size := x.itemsWith(hash, tx.env)
	if size > ShortBytes {
		return &Retry{wait: func() { x.saveLarge(hash) }}
	}
	tx.spent += size
	x.failOn(x.sink.Save(items, forWriter))
	x.noteAhead(hash)
	return nil
}

// saveLarge saves the keys with a hash, unless it has had to wait for their writer. It marks them as being read, but
// holds no share of the gate, so it delays only those who would change them, or copy from them.
func (x *Export) saveLarge(hash uint64) {
	if retry := x.trySavingLarge(hash); retry != nil {
		retry.Wait()
	}
}

func (x *Export) trySavingLarge(hash uint64) *Retry {
	x.readingLarge.Lock()
	defer x.readingLarge.Unlock()
	key, shard := Key{Hash: hash}, x.engine.shardOf(hash)
	shard.mu.Lock()
	defer shard.mu.Unlock()
	if x.ctx.Err() != nil || !x.awaits(hash) {
		return nil
	}
	if retry := shard.conflict(key, Short); retry != nil {
		return retry
	}
	items, size := x.itemsWith(hash, x.engine.walker.env)
	if size <= ShortBytes {
		return nil // it has shrunk, so others would not wait for the mark
	}
	shard.mark(key)
	shard.mu.Unlock()
	for _, item := range items {
		x.failOn(x.sink.SaveLarge(x.ctx, item))
	}
	shard.mu.Lock()
	shard.unmark(key)
	x.noteAhead(hash)
	return nil
}
