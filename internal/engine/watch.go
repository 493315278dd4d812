package engine

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
)

// Watch is the keys that one client watches. The zero Watch has none.
type Watch struct {
	keys    []*watchedKey
	bytes   int
	tripped atomic.Bool
}

// watchedKey is a link in a shard's list of those who watch keys with one hash.
type watchedKey struct {
	watch *Watch
	db    int
	key   Key
	// existed is whether the key was alive when the watch began.
	existed        bool
	previous, next *watchedKey
}

// Len returns the number of keys.
func (w *Watch) Len() int { return len(w.keys) }

// watchedKeyBytes is what a watchedKey and the references to it take, beside its name.
const watchedKeyBytes = 128

// Bytes returns the memory that it holds.
func (w *Watch) Bytes() int { return w.bytes }

// AppendKeys appends the watched keys, which a transaction must hold in order to call Intact.
func (w *Watch) AppendKeys(keys []Key) []Key {
	for _, k := range w.keys {
		keys = append(keys, k.key)
	}
	return keys
}

// Watch adds one of the transaction's keys to a watch.
func (tx *Tx) Watch(w *Watch, key *Key) {
	existed := tx.Peek(key).Exists()
	tx.entries = tx.entries[:0]
	defer unguard(tx.guard(key.Hash))
	s := tx.engine.shardOf(key.Hash)
	if s.isWatching(w, tx.db, key) {
		return
	}
	if s.watches == nil {
		s.watches = map[uint64]*watchedKey{}
	}
	k := &watchedKey{watch: w, db: tx.db, key: Key{Name: bytes.Clone(key.Name), Hash: key.Hash}, existed: existed}
	if k.next = s.watches[key.Hash]; k.next != nil {
		k.next.previous = k
	}
	s.watches[key.Hash], w.keys = k, append(w.keys, k)
	if w.bytes += watchedKeyBytes + len(key.Name); len(w.keys) == 1 {
		tx.engine.watching.Add(1)
	}
}

// isWatching searches whichever is likely shorter: a client's few keys, or a key's clients.
func (s *shard) isWatching(w *Watch, db int, key *Key) bool {
	const few = 16
	if len(w.keys) <= few {
		return slices.ContainsFunc(w.keys, func(k *watchedKey) bool { return k.is(db, key.Name) })
	}
	for k := s.watches[key.Hash]; k != nil; k = k.next {
		if k.watch == w && k.is(db, key.Name) {
			return true
		}
	}
	return false
}

func (k *watchedKey) is(db int, name []byte) bool { return k.db == db && bytes.Equal(k.key.Name, name) }

// Intact reports whether no watched key has changed or expired.
func (tx *Tx) Intact(w *Watch) bool {
	for _, k := range w.keys {
		if k.existed && !w.tripped.Load() && !tx.PeekIn(k.db, &k.key).Exists() {
			return false
		}
		tx.entries = tx.entries[:0]
	}
	return !w.tripped.Load()
}

// Fence is Slots.Await for the watched keys, which Intact may expire. One that is no longer served trips the watch.
func (w *Watch) Fence(slots *Slots) error {
	for _, k := range w.keys {
		if n := k.key.Slot(); !slots.Served.Has(n) {
			w.tripped.Store(true)
		} else if err := slots.Await(n); err != nil {
			return err
		}
	}
	return nil
}

// Tripped reports whether a watched key is known to have changed. Any goroutine may call it.
func (w *Watch) Tripped() bool { return w.tripped.Load() }

// Unwatch empties a watch. The caller must hold no shard.
func (e *Engine) Unwatch(w *Watch) {
	for _, k := range w.keys {
		s := e.shardOf(k.key.Hash)
		s.mu.Lock()
		s.unwatch(k)
		s.mu.Unlock()
	}
	if len(w.keys) > 0 {
		e.watching.Add(-1)
	}
	w.keys, w.bytes = nil, 0
	w.tripped.Store(false)
}

func (s *shard) unwatch(k *watchedKey) {
	if k.next != nil {
		k.next.previous = k.previous
	}
	switch {
	case k.previous != nil:
		k.previous.next = k.next
	case k.next != nil:
		s.watches[k.key.Hash] = k.next
	default:
		if delete(s.watches, k.key.Hash); len(s.watches) == 0 {
			s.watches = nil
		}
	}
}

// Watching returns the number of clients that watch keys, and of the distinct names. The caller must hold no shard.
func (e *Engine) Watching() (clients, keys int) {
	clients = int(e.watching.Load())
	for i := 0; i < len(e.shards) && clients > 0; i++ {
		e.shards[i].mu.Lock()
		keys += len(e.shards[i].watches)
		e.shards[i].mu.Unlock()
	}
	return clients, keys
}

func (s *shard) tripWatches(db int, hash uint64, name []byte, why cause) {
	for k := s.watches[hash]; k != nil; k = k.next {
		if (k.existed || why != byExpiry) && k.is(db, name) && !k.watch.tripped.Load() {
			k.watch.tripped.Store(true)
		}
	}
}

// tripWatchesOf trips those who watch a key in some slots. The caller must hold no shard.
func (e *Engine) tripWatchesOf(slots *slot.Set) {
	for i := 0; i < len(e.shards) && e.watching.Load() > 0; i++ {
		s := &e.shards[i]
		s.mu.Lock()
		for hash, k := range s.watches {
			for ; k != nil && slots.Has(keyspace.SlotOf(hash)); k = k.next {
				k.watch.tripped.Store(true)
			}
		}
		s.mu.Unlock()
	}
}

// tripWatchesIn trips those who watch, in one database, a key that is stored in either of two.
// The transaction must run alone.
func (tx *Tx) tripWatchesIn(db, other int) {
	for i := 0; i < len(tx.engine.shards) && tx.engine.watching.Load() > 0; i++ {
		s := &tx.engine.shards[i]
		s.mu.Lock()
		for hash, k := range s.watches {
			for ; k != nil; k = k.next {
				r := tx.engine.space.Part(other, keyspace.PartIDOf(hash)).Find(hash, k.key.Name)
				if k.db == db && (k.existed || r.Exists() && !r.Expired(tx.ExpiryNow())) {
					k.watch.tripped.Store(true)
				}
			}
		}
		s.mu.Unlock()
	}
}
