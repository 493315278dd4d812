package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
)

// Journal puts the effects of all transactions in one order. Running its frames again in that order, with nothing
// expiring, gives the same keyspace. A position is above zero, and only grows.
//
// Its methods are called from many goroutines, under locks, and must not wait.
type Journal interface {
	// Append copies a frame, and returns the position at its end. It must take whatever it is given: a write has
	// been admitted, and an expiry needs no admission, since no reply waits for one.
	Append(frame []byte) (position int64)
	// Adopt is Append for a large frame, which the journal may keep.
	Adopt(frame []byte) (position int64)
	// Admit is asked before each write. It returns the error to refuse it with; or a channel that is closed when
	// it is worth asking again; or neither.
	Admit() (wait <-chan struct{}, err error)
	// Kick follows a batch of appends.
	Kick()
}

// Relay is a Journal that has a faster Kick for loops.
type Relay interface {
	// HandOver is Kick. It reports whether the loop should yield before it sleeps.
	HandOver() (yield bool)
}

// SetJournal changes the journal, to none if j is nil. The transaction must run alone, and change nothing. Replies no
// longer wait for what the old journal was given.
func (tx *Tx) SetJournal(j Journal) {
	e := tx.engine
	e.journal = j
	e.noteRecorders()
	tx.endEra()
	e.floor.Store(0)
	for i := range e.shards {
		e.shards[i].mu.Lock()
		e.shards[i].position = 0
		e.shards[i].mu.Unlock()
	}
}

func (e *Engine) noteRecorders() { e.recording = e.journal != nil || e.tap != nil || e.exports != nil }

// RaiseFloor has every transaction that begins from now on wait for a position, whatever it touches.
func (e *Engine) RaiseFloor(position int64) {
	for floor := e.floor.Load(); floor < position && !e.floor.CompareAndSwap(floor, position); {
		floor = e.floor.Load()
	}
}

// Journalled reports whether effects are recorded, for a journal or a tap.
func (tx *Tx) Journalled() bool { return tx.engine.recording }

// Position returns the journal position that must be durable before anything that the transaction saw or did
// leaves the server. It may be called after the transaction has ended, until the next begins.
func (tx *Tx) Position() int64 { return tx.position }

// AdmitWrite must come before a command that may change some of these keys, if the transaction is Journalled.
// It returns a *Retry, or the reason to refuse the command.
func (tx *Tx) AdmitWrite(keys []Key) error {
	if j := tx.engine.journal; j != nil {
		wait, err := j.Admit()
		if err != nil {
			return err
		}
		if tx.admitted = true; wait != nil {
			return &Retry{wait: func() { <-wait }}
		}
	}
	if len(keys) > 1 && tx.mode != Alone {
		return tx.claimExpiredSources(keys)
	}
	return nil
}

// MayWrite reports whether a change that could also be left out would be admitted now.
func (tx *Tx) MayWrite() bool {
	return tx.replaying || !tx.engine.follower && tx.AdmitWrite(nil) == nil
}

// hidesExpired reports whether what has expired is to be left in place. While the journal refuses writes, the room
// that it has left is for those under way. One of them must still remove what is in its way.
func (tx *Tx) hidesExpired() bool {
	if j := tx.engine.journal; j != nil && !tx.admitted && !tx.KeepExpired {
		_, refusal := j.Admit()
		return refusal != nil
	}
	return tx.KeepExpired
}

// claimExpiredSources returns a *Retry if a key that the command only reads has expired but may be hidden rather than
// deleted. A replay, in which nothing expires, would see that key.
func (tx *Tx) claimExpiredSources(keys []Key) error {
	for i := range keys {
		key := &keys[i]
		if key.Write || tx.mode == Short && tx.engine.shardOf(key.Hash).busy == nil && tx.engine.snapshot == nil {
			continue
		}
		guard := tx.guard(key.Hash)
		r := tx.engine.space.Part(tx.db, keyspace.PartIDOf(key.Hash)).Find(key.Hash, key.Name)
		expired := r.Exists() && r.Expired(tx.ExpiryNow())
		if unguard(guard); expired {
			return &Retry{Mode: tx.mode, WriteAll: true}
		}
	}
	return nil
}

// Effect states what the command did, for one whose request would not do the same if it ran again later.
// Add the arguments to the result, which is nil, and ignores them, when there is no journal.
func (tx *Tx) Effect(command string) *Frame {
	if !tx.engine.recording {
		return nil
	}
	return tx.stated.Command(tx.db, command)
}

// expiryEffect starts the effect of an expiry, which goes before those of the command that noticed it.
func (tx *Tx) expiryEffect(db int, command string) *Frame {
	if !tx.engine.recording {
		return nil
	}
	return tx.frame.Command(db, command)
}

// record adds a command's effects to the transaction's: those that it stated, or else its request.
func (tx *Tx) record(request [][]byte) {
	if len(tx.stated.data) > 0 {
		tx.frame.take(&tx.stated)
	} else if len(request) > 0 {
		tx.frame.start(tx.db)
		tx.frame.Args(request)
	}
}

// appendFrame gives the effects so far to the journal, and makes later users of the changed shards wait for them.
func (tx *Tx) appendFrame() {
	e, position := tx.engine, int64(0)
	switch {
	case e.journal == nil || len(tx.frame.data) == 0:
	case cap(tx.frame.data) > maxKeptFrameBytes:
		position = e.journal.Adopt(tx.frame.data)
	default:
		position = e.journal.Append(tx.frame.data)
	}
	if e.tap != nil || len(tx.relayed.data) > 0 {
		tx.feedTap(position)
	}
	if e.exports != nil {
		tx.feedExports()
	}
	tx.frame.reset()
	if tx.worker.appendedTo = e.journal; !tx.dirty || position == 0 {
		return // a restart would find the same keys expired
	}
	if tx.position = position; tx.only != nil {
		tx.only.position = position
		return
	}
	if tx.changedAll {
		e.RaiseFloor(position)
	}
	for tx.changedShards.nonEmpty != 0 {
		i := tx.changedShards.pop()
		if s := &e.shards[i]; tx.held.has(i) {
			s.position = position
		} else {
			s.mu.Lock()
			s.position = max(s.position, position)
			s.mu.Unlock()
		}
	}
}
