package engine

import (
	"math/bits"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// shardSet is a set of shards, which iterates in the order that they must be locked in.
type shardSet struct {
	words    [keyspace.MaxShards / 64]uint64
	nonEmpty uint16 // a bit per word
}

func (s *shardSet) add(shard keyspace.Shard) {
	s.words[shard/64] |= 1 << (shard % 64)
	s.nonEmpty |= 1 << (shard / 64)
}

func (s *shardSet) has(shard keyspace.Shard) bool { return s.words[shard/64]>>(shard%64)&1 != 0 }

// pop removes and returns the lowest shard of a set that is not empty.
func (s *shardSet) pop() keyspace.Shard {
	word := bits.TrailingZeros16(s.nonEmpty) % len(s.words)
	shard := word*64 + bits.TrailingZeros64(s.words[word])
	if s.words[word] &= s.words[word] - 1; s.words[word] == 0 {
		s.nonEmpty &= s.nonEmpty - 1
	}
	return keyspace.Shard(shard)
}

// lockShard takes a shard for the rest of the transaction. It must be above all that are held.
func (tx *Tx) lockShard(i keyspace.Shard) *shard {
	tx.held.add(i)
	return tx.lock(i)
}

func (tx *Tx) lock(i keyspace.Shard) *shard {
	s := &tx.engine.shards[i]
	s.mu.Lock()
	if tx.position = max(tx.position, s.position); s.now != tx.now && tx.mode == Short {
		tx.catchUp(s)
	}
	return s
}

// catchUp keeps time from running backwards for a shard that another worker used after this one's clock
// was read. Reading the clock again, rather than taking the shard's time, lets the system's be set back.
func (tx *Tx) catchUp(s *shard) {
	if s.now > tx.now {
		tx.worker.now = tx.engine.clock().UnixMilli()
		tx.now = tx.worker.now
	}
	s.now = tx.now
}

func (tx *Tx) holds(hash uint64) bool {
	return tx.only == tx.engine.shardOf(hash) || tx.held.has(keyspace.ShardOf(hash))
}

func (tx *Tx) unlockShards() {
	if s := tx.only; s != nil {
		tx.only = nil
		s.mu.Unlock()
	}
	for tx.held.nonEmpty != 0 {
		s := &tx.engine.shards[tx.held.pop()]
		if tx.mode == Short {
			s.now = tx.now
		}
		s.mu.Unlock()
	}
}

// lockUncontested is lockKeys for the usual case: one key, in a shard with no long work or blocked client.
func (tx *Tx) lockUncontested(hash uint64) bool {
	s := tx.lock(keyspace.ShardOf(hash))
	if s.contested() {
		s.mu.Unlock()
		return false
	}
	tx.only = s
	return true
}

// lockKeys takes the shards of keys, and of any others that serving their blocked clients will need.
// It returns all those keys.
func (tx *Tx) lockKeys(keys []Key) ([]Key, *Retry) {
	for {
		contested := false
		for i := range keys {
			tx.held.add(keyspace.ShardOf(keys[i].Hash))
		}
		for wanted := tx.held; wanted.nonEmpty != 0; {
			contested = tx.lock(wanted.pop()).contested() || contested
		}
		if !contested {
			return keys, nil
		}
		for _, key := range keys {
			if retry := tx.engine.shardOf(key.Hash).conflict(key, Short); retry != nil {
				tx.unlockShards()
				return nil, retry
			}
		}
		widened := tx.withDestinations(keys)
		if len(widened) == len(keys) {
			return keys, nil
		}
		tx.unlockShards()
		keys = widened
	}
}

func (s *shard) contested() bool { return s.busy != nil || s.queues != nil }

// guard makes sure that a key's shard is locked for one step. Pass its result to unguard.
func (tx *Tx) guard(hash uint64) *shard {
	if tx.holds(hash) {
		return nil
	}
	return tx.lockForStep(hash)
}

func (tx *Tx) lockForStep(hash uint64) *shard {
	if tx.mode == Short {
		panic("engine: a handler used a key that its command does not declare")
	}
	s := tx.engine.shardOf(hash)
	s.mu.Lock()
	tx.position = max(tx.position, s.position)
	return s
}

func unguard(s *shard) {
	if s != nil {
		s.mu.Unlock()
	}
}
