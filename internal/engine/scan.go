package engine

import (
	"bytes"
	"errors"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/table"
)

// A cursor is a part and a position in its table. The position's last bits go on top: they are zero until one table has
// billions of keys, so a cursor has at most 53 bits, which a JavaScript number holds.
const (
	positionMask = 1<<table.PositionBits - 1
	cursorBits   = 53
	partShift    = cursorBits - slot.Bits
	fineBits     = table.PositionBits - partShift
)

func joinCursor(id keyspace.PartID, position uint64) uint64 {
	return position%(1<<fineBits)<<cursorBits | uint64(id)<<partShift | position>>fineBits
}

func splitCursor(cursor uint64) (id keyspace.PartID, position uint64) {
	return keyspace.PartID(cursor >> partShift % slot.Count), cursor%(1<<partShift)<<fineBits | cursor>>cursorBits%(1<<fineBits)
}

// nameList holds names copied out from under a lock.
type nameList struct {
	data  []byte
	ends  []int
	kinds []keyspace.Kind
}

// Scan passes about count keys to visit, from a cursor onwards, and returns the cursor to go on from, which is
// 0 at the end. It passes over keys that do not start with a prefix. A whole walk gives each key that was there throughout exactly once. visit may call Afford, and
// Scan returns any error. The transaction must declare no keys.
//
// In Short mode a call sees one instant. In Long mode it holds each lock for a moment, and none during visit.
func (tx *Tx) Scan(cursor uint64, count int, prefix []byte, visit func(name []byte, kind keyspace.Kind) error) (uint64, error) {
	space := tx.engine.space
	id, position := splitCursor(cursor)
	for id %= keyspace.PartID(space.Parts()); count > 0; {
		var err error
		if position, err = tx.scanPart(id, position, &count, prefix, visit); err != nil {
			return 0, err
		}
		if position == 0 {
			if id = space.PartAfter(id); id == 0 {
				break
			}
		}
	}
	return joinCursor(id, position), nil
}

// ScanSlot is a Scan of one slot.
func (tx *Tx) ScanSlot(n slot.Slot, cursor uint64, count int, visit func(name []byte, kind keyspace.Kind) error) (_ uint64, err error) {
	id, position := splitCursor(cursor)
	if id != keyspace.PartID(n) {
		id, position = keyspace.PartID(n), 0
	}
	for count > 0 {
		if position, err = tx.scanPart(id, position, &count, nil, visit); err != nil || position == 0 {
			return 0, err
		}
	}
	return joinCursor(id, position), nil
}

// scanPart takes one step in a part, takes the keys that it passes from count, and returns the next position or 0.
func (tx *Tx) scanPart(id keyspace.PartID, position uint64, count *int, prefix []byte, visit func([]byte, keyspace.Kind) error) (uint64, error) {
	for !tx.held.has(id.Shard()) {
		if err := tx.lockSettled(id.Shard()); err != nil && tx.mode == Short {
			return 0, err
		} else if retry, ok := errors.AsType[*Retry](err); ok {
			tx.unlockShards()
			retry.Wait()
		}
	}
	next := tx.visiblePart(tx.db, id).Scan(position, *count, &tx.batch)
	*count -= tx.batch.Len()
	if tx.mode == Short {
		return next, tx.visitBatch(prefix, visit)
	}
	names := &tx.names
	names.data, names.ends, names.kinds = names.data[:0], names.ends[:0], names.kinds[:0]
	_ = tx.visitBatch(prefix, func(name []byte, kind keyspace.Kind) error { // only Short mode limits the work
		names.data = append(names.data, name...)
		names.ends, names.kinds = append(names.ends, len(names.data)), append(names.kinds, kind)
		return nil
	})
	tx.unlockShards()
	tx.engine.shards[id.Shard()].mu.giveWay()
	start := 0
	for i, end := range tx.names.ends {
		if err := visit(tx.names.data[start:end], tx.names.kinds[i]); err != nil {
			return 0, err
		}
		start = end
	}
	return next, nil
}

func (tx *Tx) visitBatch(prefix []byte, visit func([]byte, keyspace.Kind) error) error {
	for i := range tx.batch.Len() {
		r := tx.batch.At(i)
		key := r.Key()
		if !bytes.HasPrefix(key, prefix) || r.Expired(tx.ExpiryNow()) {
			tx.spent += bytesPerElement/4 + len(prefix)
			continue
		}
		if err := tx.AffordBytes(bytesPerElement + len(key)); err != nil {
			return err
		}
		if err := visit(key, r.Kind()); err != nil {
			return err
		}
	}
	return tx.AffordBytes(2 * partWork) // so that even a walk over empty segments is bounded
}
