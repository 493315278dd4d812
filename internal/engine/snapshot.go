package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

// Item is a key as a snapshot saves it. It is valid during the call that it is passed to, and may have expired.
type Item struct {
	DB          int
	Key         []byte
	Kind        keyspace.Kind
	Body        []byte
	ExpireAt    int64
	IdleSeconds int
	// Env is for reading Body, and must not allocate.
	Env *value.Env
}

// SnapshotSink takes the keys of a snapshot, each once, in any order.
type SnapshotSink interface {
	// Save takes an item of up to about ShortBytes, under a shard's lock, and must not wait. Calls with one lane,
	// which is below Engine.Lanes, never overlap.
	Save(lane int, item Item)
	// SaveLarge takes a larger item, and may wait for the disk. Other calls, to both methods, go on meanwhile.
	SaveLarge(item Item)
	// Congested returns nil unless the sink is behind, and then a channel that is closed when it no longer is.
	Congested() (wait <-chan struct{})
}

// walkShift is how long the walk goes on before it offers its core. The system would leave it there for several
// milliseconds, each time that a loop or the journal wanted it.
const walkShift = 500 * time.Microsecond

// snapshot is a walk over the keyspace as it was at one instant. Every record carries the parity of the last snapshot
// that has it, or was over when it was made, so starting one makes them all unsaved. Whoever would change an unsaved
// record saves it first.
type snapshot struct {
	engine    *Engine
	ctx       context.Context
	sink      SnapshotSink
	env       *value.Env
	second    uint32
	databases atomic.Pointer[[]*savedDatabase] // grows when slots are dropped
	rested    time.Time

	// saving is read-locked while a large value is saved, which happens outside the gate.
	saving sync.RWMutex
	over   bool
}

type savedDatabase struct {
	number int
	data   keyspace.Database
	// flushed means that only the snapshot still refers to it.
	flushed bool
}

// Lanes returns the number of lanes that a SnapshotSink needs.
func (e *Engine) Lanes() int { return len(e.workers) }

// Snapshot gives a sink every key as of one instant, while commands go on. atStart is called at that instant, when
// nothing else runs. If ctx ends first, the sink gets only some of the keys, and ctx's error is returned.
// Snapshots run one at a time, and must be over before the engine is closed.
func (e *Engine) Snapshot(ctx context.Context, sink SnapshotSink, atStart func(*Tx)) error {
	e.snapshotting.Lock()
	defer e.snapshotting.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &snapshot{engine: e, ctx: ctx, sink: sink, env: e.walker.env}
	e.Alone(func(tx *Tx) {
		if e.forsaken {
			cancel()
		}
		var databases []*savedDatabase
		for db := range e.space.InUse() {
			databases = append(databases, &savedDatabase{number: db, data: e.space.Database(db)})
		}
		s.databases.Store(&databases)
		e.space.NextEpoch()
		e.snapshot, s.second = s, tx.second()
		atStart(tx)
	})
	for i := 0; i < len(*s.databases.Load()); i++ {
		for id := range e.space.Parts() {
			s.walk((*s.databases.Load())[i], keyspace.PartID(id))
		}
	}
	s.saving.Lock()
	s.over = true
	s.saving.Unlock()
	e.Alone(func(*Tx) { e.snapshot = nil })
	for _, d := range *s.databases.Load() {
		if d.flushed {
			e.janitor.freeLater(garbage{database: d.data})
		}
	}
	return ctx.Err()
}

// keeps reports whether the snapshot needs a database that has been flushed, and so will free it.
func (s *snapshot) keeps(data keyspace.Database) bool {
	for _, d := range *s.databases.Load() {
		if d.data == data {
			d.flushed = true
			return true
		}
	}
	return false
}

// keepsPartsOf is keeps for dropped, to which some parts of a database are about to be moved.
func (s *snapshot) keepsPartsOf(data, dropped keyspace.Database) bool {
	databases := *s.databases.Load()
	i := slices.IndexFunc(databases, func(d *savedDatabase) bool { return d.data == data })
	if i >= 0 {
		databases = append(slices.Clip(databases), &savedDatabase{number: databases[i].number, data: dropped, flushed: true})
		s.databases.Store(&databases)
	}
	return i >= 0
}

func (s *snapshot) walk(d *savedDatabase, id keyspace.PartID) {
	w := s.engine.walker
	for cursor, done := uint64(0), false; !done; {
		tx, retry := w.Begin(Short, 0, nil)
		if retry == nil {
			if retry = s.congestion(); retry == nil {
				cursor, done, retry = s.step(tx, d, id, cursor)
			}
			tx.end()
		}
		if w.Leave(); retry != nil {
			retry.Wait()
		}
		s.engine.shards[id.Shard()].mu.giveWay()
		if time.Since(s.rested) > walkShift {
			nap()
			s.rested = time.Now()
		}
	}
}

// step saves what it can afford of the segment at a cursor. It moves on only when all of that is saved.
func (s *snapshot) step(tx *Tx, d *savedDatabase, id keyspace.PartID, cursor uint64) (next uint64, done bool, _ *Retry) {
	tx.lockShard(id.Shard())
	part := s.engine.space.PartOf(d.data, id)
	next = part.Scan(cursor, ShortElements, &tx.batch)
	for i := range tx.batch.Len() {
		r := tx.batch.At(i)
		switch {
		case part.IsSaved(r):
		case tx.spent > ShortBytes:
			return cursor, false, nil
		case !s.save(tx, d, r):
			return cursor, false, s.afterSavingLarge(s.engine.space.HashOf(r))
		}
	}
	return next, next == 0, nil
}

func (s *snapshot) congestion() *Retry {
	if wait := s.sink.Congested(); wait != nil && s.ctx.Err() == nil {
		return &Retry{wait: func() {
			select {
			case <-wait:
			case <-s.ctx.Done():
			}
		}}
	}
	return nil
}

func (s *snapshot) item(d *savedDatabase, r keyspace.Record) Item {
	return Item{d.number, r.Key(), r.Kind(), r.Body(), r.ExpireAt(), int(s.engine.tracker().Idle(r.Access(), s.second)), s.env}
}

// save saves an unsaved record, unless it is too large for that to be done under its shard's lock.
func (s *snapshot) save(tx *Tx, d *savedDatabase, r keyspace.Record) bool {
	if s.ctx.Err() == nil {
		size := r.Size(tx.env)
		if size > ShortBytes {
			return false
		}
		tx.spent += size
		s.sink.Save(tx.worker.index, s.item(d, r))
	}
	s.engine.space.MarkSaved(r)
	return true
}

// unsaved returns any unsaved record with a hash, in whichever database. The shard must be locked.
func (s *snapshot) unsaved(hash uint64) (*savedDatabase, keyspace.Record) {
	for _, d := range *s.databases.Load() {
		if r := s.engine.space.PartOf(d.data, keyspace.PartIDOf(hash)).FindUnsaved(hash); r.Exists() {
			return d, r
		}
	}
	return nil, keyspace.Record{}
}

// saveSmall saves the keys with a hash, and reports whether none was too large. The shard must be locked.
func (s *snapshot) saveSmall(tx *Tx, hash uint64) bool {
	for d, r := s.unsaved(hash); d != nil; d, r = s.unsaved(hash) {
		if !s.save(tx, d, r) {
			return false
		}
	}
	return true
}

// saveFirst saves the keys that a transaction may write, or returns the Retry that will.
func (s *snapshot) saveFirst(tx *Tx, keys []Key) (retry *Retry) {
	for i := 0; i < len(keys) && retry == nil; i++ {
		if !keys[i].Write {
			continue
		}
		hash := keys[i].Hash
		guard := tx.guard(hash)
		if d, _ := s.unsaved(hash); d != nil {
			if retry = s.congestion(); retry == nil && tx.mode == Short && tx.spent > ShortBytes {
				retry = &Retry{Mode: Long}
			} else if retry == nil && !s.saveSmall(tx, hash) {
				retry = s.afterSavingLarge(hash)
			}
		} else if tx.mode == Alone {
			retry = s.engine.shardOf(hash).conflict(keys[i], Alone)
		}
		unguard(guard)
	}
	return retry
}

func (s *snapshot) afterSavingLarge(hash uint64) *Retry {
	return &Retry{wait: func() { s.saveLarge(hash) }}
}

// saveLarge saves a key with a hash, if one is still unsaved. It marks the key as being read, but holds no share of the
// gate, so it delays only those who would change that key.
func (s *snapshot) saveLarge(hash uint64) {
	s.saving.RLock()
	defer s.saving.RUnlock()
	if s.over {
		return
	}
	key, shard := Key{Hash: hash}, s.engine.shardOf(hash)
	shard.mu.Lock()
	d, r := s.unsaved(hash)
	if retry := shard.conflict(key, Short); d == nil || retry != nil {
		if shard.mu.Unlock(); d != nil {
			retry.Wait()
		}
		return
	}
	s.engine.space.MarkSaved(r)
	shard.mark(key)
	item := s.item(d, r)
	shard.mu.Unlock()
	if s.ctx.Err() == nil {
		s.sink.SaveLarge(item)
	}
	shard.mu.Lock()
	shard.unmark(key)
	shard.mu.Unlock()
}

// saveNow is saveFirst for a transaction that runs alone and has come upon a key that it did not declare. It cannot be
// abandoned by then, so it waits where it is. It must hold no shard.
func (s *snapshot) saveNow(tx *Tx, hash uint64) {
	for keys := []Key{{Hash: hash, Write: true}}; ; {
		retry := s.saveFirst(tx, keys)
		if retry == nil {
			return
		}
		retry.Wait()
	}
}
