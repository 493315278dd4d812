package engine

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/value"
)

// compactor walks the keyspace and moves blocks out of sparse slabs, so that their pages can be given back.
type compactor struct {
	janitor *janitor
	env     *value.Env
	pace    *pacer
	// stuck is what the last walk could not reclaim. It takes more than that to start another.
	stuck int
	// last is the heap's state, which has not changed for quietLooks looks.
	last       mem.Stats
	quietLooks int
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
	c.stuck = min(c.stuck, stats.Reclaimable)
	if c.quietLooks++; stats != c.last {
		c.last, c.quietLooks = stats, 0
	}
	if c.quietLooks == 1 {
		e.flushCaches() // growing values leave a cached block, and so a slab, in each class that they pass
	}
	if stats.Reclaimable -= c.stuck; !stats.Fragmented() && (c.quietLooks == 0 || !stats.Untidy()) {
		return
	}
	e.heap.BeginCompaction()
	e.flushCaches()
	c.pace = c.janitor.newPacer()
	for db := range e.space.InUse() {
		for shard := range keyspace.Shards {
			if !c.compactPart(db, uint8(shard)) {
				return
			}
		}
	}
	e.flushCaches()
	e.heap.EndCompaction()
	// Halving lets a walk that was only unlucky, with busy keys or a flush, be tried again.
	c.stuck = e.heap.Stats().Reclaimable / 2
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
func (c *compactor) compactPart(db int, index uint8) bool {
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		c.janitor.step(db, nil, func(tx *Tx) {
			s := tx.lockShard(index)
			busy := func(r keyspace.Record) bool { return s.busy != nil && s.isBusy(tx.engine.Hash(r.Key())) }
			cursor = tx.engine.space.Part(db, index).Compact(tx.env, cursor, busy, func(r keyspace.Record) {
				var next uint64
				t := r.Kind().Type()
				if t.Len(r.Body()) <= freeNowElements {
					if next = t.Compact(tx.env, r.Body(), 0); next == 0 {
						return
					}
				}
				c.large = append(c.large, largeValue{Key{bytes.Clone(r.Key()), tx.engine.Hash(r.Key()), true}, next})
			})
		})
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
			if e := tx.Peek(&keys[0]); e.Exists() && !e.Kind().IsString() {
				v.cursor = e.Kind().Type().Compact(tx.env, e.Bytes(), v.cursor)
				more = v.cursor != 0
			}
		})
		if !c.pace.carryOn() {
			return false
		}
	}
	return true
}
