package engine

import "github.com/sorreldb/sorrel/internal/keyspace"

// Tap is given every frame that a Journal would be, whether there is one or not. Frames that have a key in common
// come in the journal's order. Its methods are called from many goroutines, under locks, and must not wait.
type Tap interface {
	// Append copies a transaction's frame, and then what it has relayed. Either may be empty. They must not leave
	// the server before the journal has settled position. It returns the offset of their end in the tap's own stream.
	Append(frame, relayed []byte, position int64) (offset int64)
	// Kick follows a batch of appends.
	Kick()
}

// SetTap changes the tap, to none if t is nil. The transaction must run alone.
func (tx *Tx) SetTap(t Tap) {
	e := tx.engine
	e.tap = t
	e.noteRecorders()
}

// Relay gives the tap a command that changes no data, and so has no place in the journal.
func (tx *Tx) Relay(args [][]byte) {
	if tx.engine.tap != nil {
		tx.relayed.start(tx.db)
		tx.relayed.Args(args)
	}
}

// Tapped returns the tap's offset after the transaction's frame, or 0. It is valid for as long as Position is.
func (tx *Tx) Tapped() int64 { return tx.tapped }

// LastPosition returns the journal position that a copy of all the data must wait for. The transaction must run alone.
func (tx *Tx) LastPosition() int64 {
	for i := range tx.engine.space.Shards() {
		tx.lockShard(keyspace.Shard(i))
		tx.unlockShards()
	}
	return tx.position
}

func (tx *Tx) feedTap(position int64) {
	if w, tap := tx.worker, tx.engine.tap; tap != nil {
		tx.tapped, w.fedTap = tap.Append(tx.frame.data, tx.relayed.data, max(position, tx.position)), tap
	}
	tx.relayed.reset()
}
