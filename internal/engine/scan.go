package engine

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/table"
)

// A cursor is a shard and a position in its table. That is at most 53 bits, so a JavaScript number holds it.
const positionMask = 1<<table.PositionBits - 1

// nameList holds names copied out from under a lock.
type nameList struct {
	data  []byte
	ends  []int
	kinds []keyspace.Kind
}

// Scan passes about count keys to visit, from a cursor onwards, and returns the cursor to go on from, which is
// 0 at the end. A whole walk gives each key that was there throughout exactly once. visit may call Afford, and
// Scan returns any error. The transaction must declare no keys.
//
// In Short mode a call sees one instant. In Long mode it holds each lock for a moment, and none during visit.
func (tx *Tx) Scan(cursor uint64, count int, visit func(name []byte, kind keyspace.Kind) error) (uint64, error) {
	cursorMask := uint64(tx.engine.space.Shards())<<table.PositionBits - 1
	for cursor &= cursorMask; count > 0; {
		index := keyspace.Shard(cursor >> table.PositionBits)
		if !tx.held.has(index) {
			if err := tx.lockSettled(index); err != nil && tx.mode == Short {
				return 0, err
			} else if retry, ok := errors.AsType[*Retry](err); ok {
				tx.unlockShards()
				retry.Wait()
				continue
			}
		}
		next := tx.engine.space.Part(tx.db, index).Scan(cursor&positionMask, count, &tx.batch)
		count -= tx.batch.Len()
		if err := tx.copyNames(); err != nil {
			return 0, err
		}
		if tx.mode != Short {
			tx.unlockShards()
			tx.engine.shards[index].mu.giveWay()
		}
		start := 0
		for i, end := range tx.names.ends {
			if err := visit(tx.names.data[start:end], tx.names.kinds[i]); err != nil {
				return 0, err
			}
			start = end
		}
		if cursor = cursor&^positionMask | next; next == 0 {
			if cursor = (cursor + positionMask + 1) & cursorMask; cursor == 0 {
				break
			}
		}
	}
	return cursor, nil
}

func (tx *Tx) copyNames() error {
	names := &tx.names
	names.data, names.ends, names.kinds = names.data[:0], names.ends[:0], names.kinds[:0]
	for i := range tx.batch.Len() {
		r := tx.batch.At(i)
		if err := tx.AffordBytes(bytesPerElement + len(r.Key())); err != nil {
			return err
		}
		if !r.Expired(tx.ExpiryNow()) {
			names.data = append(names.data, r.Key()...)
			names.ends, names.kinds = append(names.ends, len(names.data)), append(names.kinds, r.Kind())
		}
	}
	return tx.AffordBytes(1) // so that even a walk over empty segments is bounded
}
