package engine

import (
	"errors"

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
	// ShortCopyBytes is for bytes that are copied in one piece, which is the fastest work there is.
	ShortCopyBytes = ShortBytes * copySpeedup

	bytesPerElement = 64
	copySpeedup     = 4
)

// Retry is the error of an attempt that was abandoned before it changed anything.
type Retry struct {
	// Mode is the weakest that the next attempt needs.
	Mode Mode
	// WriteAll asks that the next attempt claim every key for writing.
	WriteAll bool
	// Remote means that the next attempt is Long, and waits for another server.
	Remote bool
	// GateClosed means that a transaction was running alone.
	GateClosed bool
	// BetweenTurns means that the next attempt may seize the gate, once its loop is free to take turns meanwhile.
	BetweenTurns bool
	// Parked means that the next attempt resumes a Parked transaction.
	Parked bool

	wait func()
}

func (*Retry) Error() string { return "the command must be run again" }

// IsRetry reports whether an error is a *Retry.
func IsRetry(err error) bool {
	_, retry := errors.AsType[*Retry](err)
	return retry
}

// RetryAfter returns a Retry whose next attempt follows some work, during which the command holds nothing.
func RetryAfter(work func()) *Retry { return &Retry{wait: work} }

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

	// NoTouch keeps lookups from counting as uses. KeepExpired hides an expired key without removing it, and is only
	// for a transaction that writes nothing. Begin clears the first, and sets the second on a follower.
	NoTouch, KeepExpired bool

	mode  Mode
	db    int
	now   int64
	spent int // in bytes
	// ration is what spent may come to in the present command, or 0 for no bound. See MayCopy.
	ration int
	// changed is set once the present command has changed something, and dirty once an earlier one has.
	changed, dirty   bool
	changedAll       bool // in Alone mode: more than some keys
	admitted         bool // the journal has not refused to let it write
	replaying        bool
	following        bool
	importing        bool // counts only with replaying
	serving          bool // blocked clients, when it is too late to leave the loop
	position, tapped int64

	hits, misses int64
	// The locked shards are only and those in held. Most commands need just the one.
	only    *shard
	held    shardSet
	entries []Entry

	marked   []Key    // in Long mode: the keys that are marked busy, in shard order
	reshaped shardSet // in Long mode: where keys have been added or removed
	ready    []*queue
	// frame has the effects so far, and stated those that the present command has stated.
	frame, stated Frame
	relayed       Frame
	copies        []keyspace.Record // see hideExpiredElements
	changedShards shardSet          // unless there is only one
	news          news
	batch         keyspace.Batch
	names         nameList
}

// Begin starts a transaction on some keys. Long and Alone need Engine.Admit first. A Short one takes the
// worker's share of the gate, which is kept until Leave.
func (w *Worker) Begin(mode Mode, db int, keys []Key) (*Tx, *Retry) {
	tx := &w.tx
	tx.mode, tx.db, tx.spent, tx.tapped, tx.dirty = mode, db, 0, 0, false
	tx.NoTouch, tx.admitted, tx.replaying, tx.following = false, false, false, false
	var retry *Retry
	if mode != Short || w.now == 0 {
		if keys, retry = w.approach(keys); retry != nil {
			return nil, retry
		}
	}
	tx.position, tx.KeepExpired = w.engine.floor.Load(), w.engine.follower
	if tx.mode == Short {
		if tx.now = w.now; len(keys) != 1 || !tx.lockUncontested(keys[0].Hash) {
			if keys, retry = tx.lockKeys(keys); retry != nil {
				return nil, retry
			}
		}
	}
	if s := w.engine.snapshot; s != nil {
		if retry = s.saveFirst(tx, keys); retry != nil {
			tx.end()
			return nil, retry
		}
	}
	if w.engine.exports != nil {
		if retry = tx.admitToExports(keys); retry != nil {
			tx.end()
			return nil, retry
		}
	}
	return tx, nil
}

// approach gets what the transaction's mode needs of the gate, and the time. In Long mode it marks the keys, and returns
// all that it has marked.
func (w *Worker) approach(keys []Key) ([]Key, *Retry) {
	tx := &w.tx
	switch {
	case tx.mode == Long:
		w.Leave()
		if retry := tx.markKeys(keys); retry != nil {
			return nil, retry
		}
		w.setLong(true)
		tx.now = w.engine.clock().UnixMilli()
		return tx.marked, nil
	case w.seized:
	case tx.mode == Alone:
		for w.Leave(); !w.engine.shut(); {
			w.engine.gate.awaitNoLong()
		}
		tx.now = w.engine.clock().UnixMilli()
		return keys, nil
	case !w.entered && !w.enter():
		return nil, &Retry{GateClosed: true, wait: w.engine.gate.awaitOpen}
	}
	if w.now == 0 {
		w.now = w.engine.clock().UnixMilli()
	}
	tx.now = w.now
	return keys, nil
}

// Commit ends the transaction, after EndCommand(request). Clients blocked on the changed keys are served before anyone
// else. It returns the work that was announced, in bytes.
func (tx *Tx) Commit(request [][]byte) (work int) {
	if tx.EndCommand(request); len(tx.ready) > 0 {
		tx.serveReady()
	}
	tx.end()
	return tx.spent
}

// AbandonCommand forgets a command whose handler has returned a *Retry.
func (tx *Tx) AbandonCommand() {
	if tx.changed {
		panic("engine: a handler was abandoned after it changed the keyspace")
	}
	tx.hits, tx.misses = 0, 0
	tx.news.abandonCommand()
	tx.EndCommand(nil)
}

// Abandon ends a transaction whose only command has returned a *Retry.
func (tx *Tx) Abandon() {
	tx.AbandonCommand()
	tx.end()
}

func (tx *Tx) end() {
	tx.publish()
	tx.unlockShards()
	if tx.entries = tx.entries[:0]; tx.changedShards.nonEmpty != 0 {
		tx.changedShards = shardSet{}
	}
	if tx.mode == Short {
		return
	}
	if tx.mode == Long {
		tx.unmarkKeys()
		tx.worker.setLong(false)
	} else {
		if tx.changedAll = false; !tx.worker.seized {
			tx.engine.open()
		}
	}
	if cap(tx.entries) > ShortElements || cap(tx.names.data) > ShortBytes {
		tx.entries, tx.names = nil, nameList{}
	}
}

// Now returns the transaction's time, in Unix milliseconds. It does not advance.
func (tx *Tx) Now() int64 { return tx.now }

// ExpiryNow returns the time to compare deadlines with. It is Now, except in a replay, where nothing expires.
func (tx *Tx) ExpiryNow() int64 {
	if tx.replaying {
		return 0
	}
	return tx.now
}

// Replaying reports whether the command comes from a log, and so is to be taken at its word.
func (tx *Tx) Replaying() bool { return tx.replaying }

// Replay keeps anything from expiring in the transaction.
func (tx *Tx) Replay() { tx.replaying, tx.importing, tx.KeepExpired = true, false, false }

// Mode returns how the transaction keeps others away.
func (tx *Tx) Mode() Mode { return tx.mode }

// Dirty reports whether any command of the transaction has changed something.
func (tx *Tx) Dirty() bool { return tx.dirty || tx.changed }

// DB returns the number of the database that the present command is in.
func (tx *Tx) DB() int { return tx.db }

// Select sets the database for the next command.
func (tx *Tx) Select(db int) { tx.db = db }

// Env returns what a value.Loose needs.
func (tx *Tx) Env() *value.Env { return tx.env }

// Afford announces work on some elements. It returns an error, which the handler must return, when the total is too
// much for a loop or for the memory. After the first change it is too late for that, so announce everything before.
func (tx *Tx) Afford(elements int) error {
	return tx.AffordBytes(min(elements, ShortElements+1) * bytesPerElement)
}

// AffordBytes is Afford for bytes that are copied or compared.
func (tx *Tx) AffordBytes(n int) error {
	if tx.spent += n; tx.spent > ShortBytes && !tx.changed && !tx.serving {
		if tx.mode == Short {
			return &Retry{Mode: Long}
		} else if tx.ration != 0 && tx.spent > tx.ration {
			return ErrFull
		}
	}
	return nil
}

// AffordCopy is AffordBytes for one run of bytes that is only copied.
func (tx *Tx) AffordCopy(n int) error { return tx.AffordBytes(n / copySpeedup) }

// RunAlone returns a *Retry, which the handler must return, unless the transaction may touch any key.
func (tx *Tx) RunAlone() error {
	if tx.mode != Alone {
		return &Retry{Mode: Alone}
	}
	return nil
}
