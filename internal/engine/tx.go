package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value"
)

// Mode is how a transaction keeps others away from its keys. The package's comment describes each.
type Mode uint8

// The modes, weakest first.
const (
	Short Mode = iota
	Long
	Alone
)

// What a transaction in Short mode may do, which is about a tenth of a millisecond's work.
const (
	ShortElements = 4096
	ShortBytes    = ShortElements * bytesPerElement

	bytesPerElement = 64
)

// Retry is the error of an attempt that was abandoned before it changed anything.
type Retry struct {
	// Mode is the weakest that the next attempt needs.
	Mode Mode
	// WriteAll asks that the next attempt claim every key for writing.
	WriteAll bool

	wait func()
}

func (*Retry) Error() string { return "the command must be run again" }

// Wait blocks until the next attempt is worth making.
func (r *Retry) Wait() {
	if r.wait != nil {
		r.wait()
	}
}

// Tx is one command's access to the keyspace. Nothing that it returns may be used after it ends.
type Tx struct {
	worker *Worker
	engine *Engine
	env    *value.Env

	mode    Mode
	db      int
	now     int64
	spent   int  // in bytes
	changed bool // by the handler, so that it can no longer be abandoned

	hits, misses int64
	// The locked shards are only and those in held. Most commands need just the one.
	only    *shard
	held    shardSet
	entries []Entry

	marked   []Key    // in Long mode: the keys that are marked busy, in shard order
	reshaped shardSet // in Long mode: where keys have been added or removed
	ready    []readyKey
	frame    Frame
	batch    keyspace.Batch
	names    nameList
}

// Begin starts a transaction on some keys. Long and Alone need Engine.Admit first. A Short one takes the
// worker's share of the gate, which is kept until Leave.
func (w *Worker) Begin(mode Mode, db int, keys []Key) (*Tx, *Retry) {
	tx := &w.tx
	tx.mode, tx.db, tx.spent, tx.changed, tx.hits, tx.misses = mode, db, 0, false, 0, 0
	var retry *Retry
	switch mode {
	case Short:
		if !w.entered && !w.enter() {
			return nil, &Retry{wait: w.engine.gate.awaitOpen}
		}
		if w.now == 0 {
			w.now = w.engine.clock().UnixMilli()
		}
		tx.now = w.now
		retry = tx.lockKeys(keys)
	case Long:
		w.Leave()
		if retry = tx.markKeys(keys); retry == nil {
			w.setLong(true)
		}
		tx.now = w.engine.clock().UnixMilli()
	case Alone:
		w.Leave()
		w.engine.shut()
		tx.now = w.engine.clock().UnixMilli()
	}
	if retry != nil {
		return nil, retry
	}
	return tx, nil
}

// Commit ends a transaction whose handler has returned. If that changed something without stating an
// Effect, request is the effect. Clients blocked on the changed keys are served before anyone else.
// It returns the work that was announced, in bytes.
func (tx *Tx) Commit(request [][]byte) (work int) {
	tx.worker.counters.Hits += tx.hits
	tx.worker.counters.Misses += tx.misses
	if tx.changed {
		tx.publish(request)
		if len(tx.ready) > 0 {
			tx.serveReady()
		}
	}
	tx.end()
	return tx.spent
}

// Abandon ends a transaction whose handler has returned a *Retry.
func (tx *Tx) Abandon() {
	if tx.changed {
		panic("engine: a handler was abandoned after it changed the keyspace")
	}
	tx.frame.reset()
	tx.end()
}

func (tx *Tx) end() {
	tx.unlockShards()
	tx.entries = tx.entries[:0]
	if tx.mode == Short {
		return
	}
	if tx.mode == Long {
		tx.unmarkKeys()
		tx.worker.setLong(false)
	} else {
		tx.engine.open()
	}
	tx.entries, tx.names = nil, nameList{} // they can be of any size
}

// Now returns the transaction's time, in Unix milliseconds. It does not advance.
func (tx *Tx) Now() int64 { return tx.now }

// DB returns the number of the database that the transaction began in.
func (tx *Tx) DB() int { return tx.db }

// Env returns what a value.Loose needs.
func (tx *Tx) Env() *value.Env { return tx.env }

// Afford announces work on some elements. It returns a *Retry, which the handler must return, when the total
// is too much for a loop. After the first change it is too late for that, so announce everything before.
func (tx *Tx) Afford(elements int) error {
	return tx.AffordBytes(min(elements, ShortElements+1) * bytesPerElement)
}

// AffordBytes is Afford for bytes that are copied or compared.
func (tx *Tx) AffordBytes(n int) error {
	if tx.spent += n; tx.spent > ShortBytes && tx.mode == Short && !tx.changed {
		return &Retry{Mode: Long}
	}
	return nil
}

// RunAlone returns a *Retry, which the handler must return, unless the transaction may touch any key.
func (tx *Tx) RunAlone() error {
	if tx.mode != Alone {
		return &Retry{Mode: Alone}
	}
	return nil
}
