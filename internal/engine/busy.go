package engine

import (
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// busyMark says that long work is using a key.
type busyMark struct {
	readers int32
	writer  bool
	// wanted is set while a writer waits, and keeps new long readers from starving it.
	wanted bool
	// cleared is fired when the mark goes. It is not the shard's, since taking back the marks of a refused
	// attempt would then end that attempt's own wait.
	cleared signal
}

// signal is what a Retry waits for. It is nil while no one waits, and is guarded by a shard's lock.
type signal chan struct{}

func (s *signal) channel() <-chan struct{} {
	if *s == nil {
		*s = make(signal)
	}
	return *s
}

func (s *signal) retry() *Retry {
	fired := s.channel()
	return &Retry{wait: func() { <-fired }}
}

func (s *signal) fire() {
	if *s != nil {
		close(*s)
		*s = nil
	}
}

// conflict returns a Retry if long work is in the way of using a key. The shard must be locked.
func (s *shard) conflict(key Key, mode Mode) *Retry {
	mark, busy := s.busy[key.Hash]
	if !busy || !mark.writer && !key.Write && (mode == Short || !mark.wanted) {
		return nil
	}
	mark.wanted = mark.wanted || key.Write
	retry := mark.cleared.retry()
	s.busy[key.Hash] = mark
	return retry
}

// markKeys marks keys busy, with any others that serving their blocked clients will need, or marks none.
// It goes a shard at a time, since there can be millions.
func (tx *Tx) markKeys(keys []Key) *Retry {
	for {
		wanted := inShardOrder(keys)
		for i, key := range wanted {
			s := tx.engine.shardOf(key.Hash)
			s.mu.Lock()
			retry := s.conflict(key, Long)
			if retry == nil {
				s.mark(key)
			}
			s.mu.Unlock()
			if retry != nil {
				tx.marked = wanted[:i]
				tx.unmarkKeys()
				return retry
			}
		}
		tx.marked = wanted
		widened := tx.withDestinations(keys)
		if len(widened) == len(keys) {
			return nil
		}
		tx.unmarkKeys()
		keys = widened
	}
}

// inShardOrder returns keys sorted and without repeats. One that is both read and written counts as written.
func inShardOrder(keys []Key) []Key {
	sorted := slices.Clone(keys)
	slices.SortFunc(sorted, func(a, b Key) int {
		return cmp.Or(cmp.Compare(keyspace.ShardOf(a.Hash), keyspace.ShardOf(b.Hash)), cmp.Compare(a.Hash, b.Hash))
	})
	distinct := sorted[:0]
	for _, key := range sorted {
		if last := len(distinct) - 1; last >= 0 && distinct[last].Hash == key.Hash {
			distinct[last].Write = distinct[last].Write || key.Write
		} else {
			distinct = append(distinct, key)
		}
	}
	return distinct
}

func (s *shard) mark(key Key) {
	if s.busy == nil {
		s.busy = map[uint64]busyMark{}
	}
	mark := s.busy[key.Hash]
	if key.Write {
		mark.writer = true
	} else {
		mark.readers++
	}
	s.busy[key.Hash] = mark
}

func (s *shard) unmark(key Key) {
	mark := s.busy[key.Hash]
	if mark.readers > 1 {
		mark.readers--
		s.busy[key.Hash] = mark
		return
	}
	mark.cleared.fire()
	if delete(s.busy, key.Hash); len(s.busy) == 0 {
		s.busy = nil
	}
}

func (tx *Tx) unmarkKeys() {
	for i, key := range tx.marked {
		index := keyspace.ShardOf(key.Hash)
		s := &tx.engine.shards[index]
		s.mu.Lock()
		s.unmark(key)
		s.now = max(s.now, tx.now)
		if last := i+1 == len(tx.marked) || keyspace.ShardOf(tx.marked[i+1].Hash) != index; last && tx.reshaped.has(index) {
			if s.reshaping--; s.reshaping == 0 {
				s.settled.fire()
			}
		}
		s.mu.Unlock()
	}
	tx.marked, tx.reshaped = nil, shardSet{}
}

// noteReshaping keeps DBSIZE and SCAN from seeing half of what long work adds or removes.
// The shard must be locked.
func (tx *Tx) noteReshaping(hash uint64) {
	if i := keyspace.ShardOf(hash); tx.mode == Long && !tx.reshaped.has(i) {
		tx.reshaped.add(i)
		tx.engine.shards[i].reshaping++
	}
}

// mayExpire reports whether expiry may change a key. It may not while long work reads it, or a snapshot has yet to.
// The shard must be locked.
func (tx *Tx) mayExpire(hash uint64) bool {
	s := tx.engine.snapshot
	return tx.engine.shardOf(hash).busy[hash].readers == 0 && (s == nil || s.saveSmall(tx, hash))
}

// isBusy reports whether any long work is using a key. The shard must be locked.
func (s *shard) isBusy(hash uint64) bool {
	_, busy := s.busy[hash]
	return busy
}
