package engine

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// A walk starts when it could free 1/busyWaste of what is in use. For a heap that has stopped changing
	// the gain lasts, so less will do.
	busyWaste     = 5
	quietWaste    = 128
	minWasteBytes = 256 << 10
	// maxPatience is the most looks between walks that fail to free it, as when its keys are always busy.
	maxPatience = 1024
)

// compactor walks the keyspace and moves blocks out of sparse slabs, so that their pages can be given back.
type compactor struct {
	janitor *janitor
	env     *value.Env
	pace    *pacer
	// used is what was in use at the last look.
	used  int
	quiet bool
	// wait is the looks to let pass before the next walk, and patience what it was last set to.
	wait, patience int
	// large holds the collections that one step did not finish.
	large []largeValue
}

type largeValue struct {
	key    Key
	cursor uint64
}

func (c *compactor) runIfWorthwhile() {
	e := c.janitor.engine
	stats := e.heap.Stats()
	wasQuiet := c.quiet
	if c.quiet = stats.Used == c.used; c.quiet && !wasQuiet {
		e.flushCaches() // growing values leave a cached block, and so a slab, in each class that they pass
		stats, c.wait = e.heap.Stats(), 0
	}
	if c.used = stats.Used; c.wait > 0 {
		c.wait--
	} else if c.worthwhile(stats) && c.walk() {
		stats = e.heap.Stats()
		if c.patience = min(2*c.patience+1, maxPatience); !c.worthwhile(stats) {
			c.patience = 0
		}
		c.used, c.wait = stats.Used, c.patience
	}
}

func (c *compactor) worthwhile(stats mem.Stats) bool {
	if c.quiet {
		return stats.Reclaimable > max(minWasteBytes, stats.Used/quietWaste)
	}
	// Each worker's cache can hold on to a slab of every class, which no walk would change for long.
	return stats.Reclaimable > max(16*minWasteBytes, stats.Used/busyWaste)
}

// walk returns false if the engine is closing.
func (c *compactor) walk() bool {
	e := c.janitor.engine
	e.heap.BeginCompaction()
	e.flushCaches()
	c.pace = c.janitor.newPacer()
	c.pace.hurried = &c.janitor.holdingUp
	for db := range e.space.InUse() {
		for id := range e.space.Parts() {
			if !c.compactPart(db, keyspace.PartID(id)) {
				return false
			}
		}
	}
	e.flushCaches()
	e.heap.EndCompaction()
	return true
}

// flushCaches takes back the blocks that workers hold on to, each of which can keep a slab alive.
func (e *Engine) flushCaches() {
	for _, w := range e.workers {
		w.share.Lock()
		if !w.long {
			w.env.Flush()
		}
		w.share.Unlock()
	}
}

// compactPart returns false if the engine is closing.
func (c *compactor) compactPart(db int, id keyspace.PartID) bool {
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		c.janitor.step(db, nil, func(tx *Tx) {
			s := tx.lockShard(id.Shard())
			busy := func(r keyspace.Record) bool { return s.busy != nil && s.isBusy(tx.engine.space.HashOf(r)) }
			cursor = tx.engine.space.Part(db, id).Compact(tx.env, cursor, busy, func(r keyspace.Record) {
				var next uint64
				t := r.Kind().Type()
				if t.Len(r.Body()) <= freeNowElements {
					if next = t.Compact(tx.env, r.Body(), 0); next == 0 {
						return
					}
				}
				c.large = append(c.large, largeValue{Key{Name: bytes.Clone(r.Key()), Hash: tx.engine.space.HashOf(r), Write: true}, next})
			})
		})
		c.janitor.engine.shards[id.Shard()].mu.giveWay()
		for _, v := range c.large {
			if !c.compactValue(db, v) {
				return false
			}
		}
		if c.large = nil; !c.pace.carryOn() {
			return false
		}
		// A walk can take minutes, which is too long for garbage to wait.
		c.janitor.emptyBin(c.env)
	}
	return true
}

func (c *compactor) compactValue(db int, v largeValue) bool {
	keys := []Key{v.key}
	for more := true; more; {
		more = false
		c.janitor.step(db, keys, func(tx *Tx) {
			tx.KeepExpired = true // its slot may be frozen
			if e := tx.Peek(&keys[0]); e.Exists() && !e.Kind().IsString() {
				v.cursor = e.Kind().Type().Compact(tx.env, e.Bytes(), v.cursor)
				more = v.cursor != 0
			}
		})
		c.janitor.engine.shardOf(v.key.Hash).mu.giveWay()
		if !c.pace.carryOn() {
			return false
		}
	}
	return true
}
