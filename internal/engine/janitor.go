package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

const (
	// The janitor works for a shift and then rests as long, so it takes at most half a core.
	shift = time.Millisecond
	// It also naps this often, or a loop on the same core could wait for the kernel's next tick.
	napInterval = 200 * time.Microsecond
	// Memory is looked at this often.
	memoryInterval = 500 * time.Millisecond
	// A collection with more elements than this is freed in the background.
	freeNowElements = 128
)

// janitor does the engine's background work, on two goroutines: one expires and evicts keys, one tends memory.
type janitor struct {
	engine *Engine
	// mu guards worker, which the goroutines take turns with.
	mu     sync.Mutex
	worker *Worker

	toSweep []databaseShard

	stopping chan struct{}
	running  sync.WaitGroup

	bin struct {
		sync.Mutex
		items []garbage
	}
	binFilled      chan struct{}
	pending, freed atomic.Int64
	// pendingBytes is the size of the records in the bin, and flushed the number of databases, whose size is not known.
	pendingBytes, flushed atomic.Int64

	urged  chan struct{}
	purges chan chan struct{}
	// holdingUp is set when a writer waits for a compaction.
	holdingUp atomic.Bool
}

// garbage is a record or a whole database that no one can reach any more.
type garbage struct {
	record   keyspace.Record
	bytes    int
	database keyspace.Database
}

func (j *janitor) start(e *Engine, w *Worker, hz func() int) {
	j.engine, j.worker = e, w
	j.stopping, j.binFilled = make(chan struct{}), make(chan struct{}, 1)
	j.urged, j.purges = make(chan struct{}, 1), make(chan chan struct{})
	j.running.Go(func() {
		for j.sleep(time.Second / time.Duration(hz())) {
			j.expireKeys()
			j.evictKeys()
			j.ringAlarms()
		}
	})
	j.running.Go(j.tendMemory)
}

func (j *janitor) stop() {
	close(j.stopping)
	j.running.Wait()
}

// sleep returns false if the engine is closing.
func (j *janitor) sleep(d time.Duration) bool {
	select {
	case <-j.stopping:
		return false
	case <-time.After(d):
		return true
	}
}

// pacer spaces out one goroutine's shifts.
type pacer struct {
	janitor *janitor
	since   time.Time
	napped  time.Duration // into the shift
	// hurried, if there is one, is set while there is to be no rest.
	hurried *atomic.Bool
}

func (j *janitor) newPacer() *pacer { return &pacer{janitor: j, since: time.Now()} }

// carryOn rests if a shift is over, and returns false if the engine is closing.
func (p *pacer) carryOn() bool {
	if worked := time.Since(p.since); worked < shift || p.hurried != nil && p.hurried.Load() {
		if worked-p.napped > napInterval {
			nap()
			p.napped = time.Since(p.since)
		}
		return true
	}
	if !p.janitor.sleep(shift) {
		return false
	}
	p.since, p.napped = time.Now(), 0
	return true
}

// step runs a short transaction, and reports whether the gate allowed it.
func (j *janitor) step(db int, keys []Key, work func(*Tx)) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer j.worker.Leave()
	tx, retry := j.worker.Begin(Short, db, keys)
	if retry != nil {
		return false
	}
	work(tx)
	tx.end()
	return true
}

// expireKeys removes everything that is due. It takes the shards in turn, a segment at a time.
func (j *janitor) expireKeys() {
	pace, listed := j.newPacer(), time.Now()
	for due := j.everyShard(); len(due) > 0; {
		left := due[:0]
		for len(due) > 0 {
			allowed := false
			j.step(0, nil, func(tx *Tx) {
				allowed = tx.maySweep()
				for swept := false; allowed && !swept && len(due) > 0; due = due[1:] {
					var more bool
					tx.db = int(due[0].db)
					if swept, more = tx.sweep(due[0].shard); more {
						left = append(left, due[0])
					}
				}
			})
			if !allowed || !pace.carryOn() {
				return
			}
		}
		// Others may have fallen due meanwhile. One large slot is not worth a look at all of them for each segment.
		if due = left; len(left) > 0 && time.Since(listed) > sweepListLife {
			due, listed = j.everyShard(), time.Now()
		}
	}
}

// sweepListLife is how long a sweep keeps to the shards that had more to do.
const sweepListLife = 20 * time.Millisecond

// databaseShard is one database's share of a shard.
type databaseShard struct {
	db    int32
	shard keyspace.Shard
}

// everyShard returns a list that is valid until the next call.
func (j *janitor) everyShard() []databaseShard {
	j.toSweep = j.toSweep[:0]
	for db := range j.engine.space.InUse() {
		for shard := range j.engine.space.Shards() {
			j.toSweep = append(j.toSweep, databaseShard{int32(db), keyspace.Shard(shard)})
		}
	}
	return j.toSweep
}

// discard frees a record that has left its table.
func (tx *Tx) discard(r keyspace.Record) {
	if t := r.Kind().Type(); t != nil && t.Len(r.Body()) > freeNowElements {
		tx.engine.janitor.freeLater(garbage{record: r, bytes: r.Size(tx.env)})
	} else {
		r.Free(tx.env)
	}
}

func (j *janitor) freeLater(g garbage) {
	j.countPending(g, 1)
	j.bin.Lock()
	j.bin.items = append(j.bin.items, g)
	j.bin.Unlock()
	select {
	case j.binFilled <- struct{}{}:
	default:
	}
}

func (j *janitor) countPending(g garbage, sign int64) {
	j.pending.Add(sign)
	if j.pendingBytes.Add(sign * int64(g.bytes)); g.database != 0 {
		j.flushed.Add(sign)
	}
}

// LazyFrees returns how many values and databases wait to be freed in the background, and how many have been.
func (e *Engine) LazyFrees() (pending, freed int64) {
	return e.janitor.pending.Load(), e.janitor.freed.Load()
}

func (j *janitor) tendMemory() {
	env := j.engine.space.NewEnv()
	tick := time.NewTicker(memoryInterval)
	defer tick.Stop()
	for compactor := (compactor{janitor: j, env: env}); ; {
		select {
		case <-j.stopping:
			return
		case <-j.binFilled:
			j.emptyBin(env)
		case <-j.urged:
			compactor.relieve()
			j.sleep(shift) // writers urge all the time
		case done := <-j.purges:
			compactor.purge()
			close(done)
		case <-tick.C:
			compactor.runIfWorthwhile()
			j.engine.heap.Trim(nap)
			compactor.relieve()
		}
	}
}

// emptyBin only naps, to let a loop on its core in: commands can make garbage as fast as a core can free it.
func (j *janitor) emptyBin(env *value.Env) {
	j.bin.Lock()
	items := j.bin.items
	j.bin.items = nil
	j.bin.Unlock()
	for _, g := range items {
		if g.database != 0 {
			j.engine.space.Free(env, g.database, j.stopping, nap)
		} else {
			g.record.Free(env)
		}
		env.Flush()
		j.freed.Add(1)
		j.countPending(g, -1)
	}
}
