package tracking

import (
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/push"
)

const (
	shardCount = 64
	// A table that is limited to some keys holds no more than nameBytesPerKey of names for each, or minNameBytes.
	nameBytesPerKey = 128
	minNameBytes    = 16 << 20
)

// Table is what one server's clients track.
type Table struct {
	// Courier makes the invalidations that a trip cannot afford.
	Courier push.Courier

	seed        maphash.Seed
	shards      [shardCount]shard
	keys, items atomic.Int64
	nameBytes   atomic.Int64

	mu       sync.RWMutex
	trackers push.Roster[*place]
	active   func(bool)
	prefixes map[string]*push.Roster[*place]
	byLength map[int]int           // how many prefixes have each length
	lengths  atomic.Pointer[[]int] // its keys, ascending; nil if there are none

	pushHead, messageHead []byte
}

type shard struct {
	mu               sync.Mutex
	readers          map[string]readers
	items, nameBytes int64
}

// readers is those who have read a key. Most keys have one.
type readers struct {
	first  *Tracker
	others map[*Tracker]struct{}
}

func (r readers) count() int { return 1 + len(r.others) }

// NewTable returns an empty table. It calls active, under its lock, when the first tracker starts and when the
// last one stops.
func NewTable(active func(bool)) *Table {
	return &Table{
		seed: maphash.MakeSeed(), active: active, prefixes: map[string]*push.Roster[*place]{}, byLength: map[int]int{},
		pushHead:    []byte(">2\r\n$10\r\ninvalidate\r\n"),
		messageHead: []byte("*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n"),
	}
}

// Census is a table's size. Items counts each key once for each of its readers.
type Census struct{ Trackers, Keys, Items, Prefixes int }

// Census returns the table's size.
func (t *Table) Census() Census {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return Census{t.trackers.Len(), int(t.keys.Load()), int(t.items.Load()), len(t.prefixes)}
}

func (t *Table) enrol(p *place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.trackers.Add(p); t.trackers.Len() == 1 {
		t.active(true)
	}
}

func (t *Table) withdraw(p *place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.ended.Store(true)
	if t.trackers.NoteEnd(); t.trackers.Len() == 0 {
		t.active(false)
		t.forgetAll()
	}
}

func (t *Table) shardOf(key []byte) *shard { return &t.shards[maphash.Bytes(t.seed, key)%shardCount] }

// Remember notes that a tracker has read a key.
func (t *Table) Remember(tr *Tracker, key []byte) {
	s := t.shardOf(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	r, known := s.readers[string(key)]
	if _, listed := r.others[tr]; listed || r.first == tr {
		return
	}
	switch {
	case !known:
		if s.readers == nil {
			s.readers = map[string]readers{}
		}
		s.readers[string(key)] = readers{first: tr}
		t.keys.Add(1)
		t.countName(s, len(key))
	case r.others == nil:
		s.readers[string(key)] = readers{r.first, map[*Tracker]struct{}{tr: {}}}
	default:
		t.dropSomeStopped(s, r.others)
		r.others[tr] = struct{}{}
	}
	s.items++
	t.items.Add(1)
}

func (t *Table) countName(s *shard, bytes int) {
	s.nameBytes += int64(bytes)
	t.nameBytes.Add(int64(bytes))
}

// dropSomeStopped keeps a key that never changes from collecting every client that ever came and went.
func (t *Table) dropSomeStopped(s *shard, trackers map[*Tracker]struct{}) {
	looks := 2
	for tr := range trackers { // from a random place
		if tr.Options() == nil {
			delete(trackers, tr)
			s.items--
			t.items.Add(-1)
		}
		if looks--; looks == 0 {
			return
		}
	}
}

// Invalidate tells a key's readers that it has changed, and forgets them. by is the tracker of the client that
// changed it, if that has one.
func (t *Table) Invalidate(trip *push.Trip, key []byte, by *Tracker) {
	if t.keys.Load() == 0 {
		return
	}
	s := t.shardOf(key)
	s.mu.Lock()
	r, known := s.readers[string(key)]
	if known {
		t.forget(s, string(key), r)
	}
	if s.mu.Unlock(); known {
		t.tellReaders(trip, r, noticeOf(key), by)
	}
}

func (t *Table) forget(s *shard, key string, r readers) {
	if delete(s.readers, key); len(s.readers) == 0 {
		s.readers = nil // a map never shrinks
	}
	s.items -= int64(r.count())
	t.keys.Add(-1)
	t.countName(s, -len(key))
	t.items.Add(-int64(r.count()))
}

func (t *Table) tellReaders(trip *push.Trip, r readers, n notice, by *Tracker) {
	after := trip.After
	tell := func(tr *Tracker) {
		if o := tr.Options(); o != nil && !o.Broadcast && (tr != by || !o.NoLoop) {
			t.tell(tr, o, n, after)
		}
	}
	t.Courier.Do(trip, push.Work(len(t.messageHead)+len(n.resp2), r.count()), func() {
		tell(r.first)
		for tr := range r.others {
			tell(tr)
		}
	})
}

// Trim invalidates up to atMost keys, chosen at random, while the table is too large for a limit on keys. 0 is none.
func (t *Table) Trim(trip *push.Trip, limit int64, atMost int) {
	for i := rand.IntN(shardCount); limit > 0 && (t.keys.Load() > limit || t.Overweight(limit)) && atMost > 0; i++ {
		if key, r, ok := t.forgetAny(&t.shards[i%shardCount]); ok {
			t.tellReaders(trip, r, noticeOf([]byte(key)), nil)
			atMost--
		}
	}
}

// Overweight reports whether the names take more than a limit on keys allows.
func (t *Table) Overweight(limit int64) bool {
	bytes := t.nameBytes.Load()
	return limit > 0 && bytes > minNameBytes && bytes/nameBytesPerKey > limit
}

func (t *Table) forgetAny(s *shard) (key string, r readers, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, r = range s.readers {
		t.forget(s, key, r)
		return key, r, true
	}
	return "", readers{}, false
}

// InvalidateAll tells every tracker that any key may have changed.
func (t *Table) InvalidateAll(trip *push.Trip) {
	t.forgetAll() // first, so that whoever read a forgotten key is listed
	t.mu.RLock()
	places := t.trackers.Snapshot()
	t.mu.RUnlock()
	all, after := notice{[]byte("_\r\n"), []byte("$-1\r\n")}, trip.After
	t.Courier.Do(trip, push.Work(len(t.messageHead), len(places)), func() {
		for _, p := range places {
			if o := p.tracker.Options(); o != nil && !p.Ended() {
				t.tell(p.tracker, o, all, after)
			}
		}
	})
}

func (t *Table) forgetAll() {
	for i := range t.shards {
		s := &t.shards[i]
		s.mu.Lock()
		t.keys.Add(-int64(len(s.readers)))
		t.items.Add(-s.items)
		t.nameBytes.Add(-s.nameBytes)
		s.readers, s.items, s.nameBytes = nil, 0, 0
		s.mu.Unlock()
	}
}
