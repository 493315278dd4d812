package engine

import (
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/piecewise"
	"github.com/sorreldb/sorrel/internal/value"
)

// SetFollower says whether the keyspace is a copy of another server's. A follower hides what has expired and leaves
// removing it to that server, whose later commands may still find it there. The transaction must run alone.
func (tx *Tx) SetFollower(follower bool) {
	if tx.engine.follower != follower {
		tx.endEra()
	}
	tx.engine.follower = follower
}

// Follow is Replay for the commands of the server that is followed. It works in any mode, and serves blocked clients.
func (tx *Tx) Follow() {
	tx.Replay()
	tx.following = true
}

// Import is Replay for commands that this server is free to refuse for want of memory.
func (tx *Tx) Import() {
	tx.Replay()
	tx.importing = true
}

// WakeAll has every blocked client looked at, after keys have been loaded. The transaction must run alone.
func (tx *Tx) WakeAll() { tx.readyAllIn(-1) }

// hideExpiredElements points the Entry at a private copy of its value, without the elements that have expired.
func (e *Entry) hideExpiredElements(t value.Perishable) error {
	tx := e.tx
	if err := tx.AffordBytes(e.MemoryBytes()); err != nil {
		return err
	}
	rest := value.NewLoose(tx.env)
	piecewise.Copy(rest.Resize(len(e.Bytes())), e.Bytes())
	t.Clone(tx.env, rest.Bytes())
	for t.Len(rest.Bytes()) > 0 && t.Due(rest.Bytes()) <= tx.now {
		t.Expire(rest, tx.now, elementsPerStep, func([]byte) {})
	}
	shape := e.record.Shape()
	shape.BodyBytes = len(rest.Bytes())
	e.record = keyspace.NewRecord(tx.env.Cache, shape)
	piecewise.Copy(e.record.Body(), rest.Bytes())
	e.record.SetAccess(tx.engine.tracker().New(tx.second(), 0))
	if tx.copies = append(tx.copies, e.record); t.Len(rest.Bytes()) == 0 {
		e.record = keyspace.Record{}
	}
	return nil
}

func (tx *Tx) discardCopies() {
	for _, r := range tx.copies {
		tx.discard(r)
	}
	tx.copies = nil
}
