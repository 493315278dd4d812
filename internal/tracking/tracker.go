package tracking

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Receiver is a connection that invalidations can go to.
type Receiver struct {
	ID    int64
	Queue *push.Queue
	// Subscribed reports whether it expects messages, which is the only way that RESP2 has to tell it.
	Subscribed func() bool
}

// Options is how a client tracks. It never changes once it is in use.
type Options struct {
	Broadcast, OptIn, OptOut, NoLoop bool
	// Redirect is nil for a client that gets its own invalidations.
	Redirect *Receiver

	own *push.Queue
}

// Tracker is one client's tracking. The table may keep it after the client has gone, so it holds little then.
type Tracker struct {
	options     atomic.Pointer[Options] // nil while it is off
	broken      atomic.Bool
	prefixCount atomic.Int32
	bytes       atomic.Int64

	mu       sync.Mutex
	place    *place
	prefixes map[string]*place
}

// place is a tracker's entry on a roster.
type place struct {
	tracker *Tracker
	ended   atomic.Bool
}

func (p *place) Ended() bool { return p.ended.Load() }

// Options returns nil if tracking is off.
func (tr *Tracker) Options() *Options { return tr.options.Load() }

// Broken reports whether an invalidation has found the client that it was redirected to gone.
func (tr *Tracker) Broken() bool { return tr.broken.Load() }

// PrefixCount returns the number of its prefixes.
func (tr *Tracker) PrefixCount() int { return int(tr.prefixCount.Load()) }

// prefixBytes is what a prefix takes, here and in the table, beside its text.
const prefixBytes = 192

// Bytes returns the memory of its prefixes.
func (tr *Tracker) Bytes() int { return int(tr.bytes.Load()) }

// Prefixes returns what it has asked to have broadcast, in order.
func (tr *Tracker) Prefixes() []string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return slices.Sorted(maps.Keys(tr.prefixes))
}

// Start turns tracking on for the client that owns a queue, or changes its options and adds to its prefixes.
func (t *Table) Start(tr *Tracker, own *push.Queue, o Options, prefixes []string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if own.Closed() {
		return // its Stop may already have run
	}
	o.own = own
	tr.options.Store(&o)
	tr.broken.Store(false)
	if tr.place == nil {
		tr.place, tr.prefixes = &place{tracker: tr}, map[string]*place{}
		t.enrol(tr.place)
	}
	for _, prefix := range prefixes {
		if tr.prefixes[prefix] == nil {
			tr.prefixes[prefix] = &place{tracker: tr}
			tr.prefixCount.Add(1)
			tr.bytes.Add(int64(prefixBytes + len(prefix)))
			t.addPrefix(prefix, tr.prefixes[prefix])
		}
	}
}

// Stop turns tracking off. Any goroutine may call it.
func (t *Table) Stop(tr *Tracker) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.options.Swap(nil) == nil {
		return
	}
	for prefix, p := range tr.prefixes {
		t.removePrefix(prefix, p)
	}
	t.withdraw(tr.place)
	tr.place, tr.prefixes = nil, nil
	tr.prefixCount.Store(0)
	tr.bytes.Store(0)
	tr.broken.Store(false)
}

// notice is an invalidation, from its list of keys on.
type notice struct{ resp3, resp2 []byte }

func noticeOf(keys ...[]byte) notice {
	var w resp.Writer
	w.Array(len(keys))
	for _, key := range keys {
		w.Bulk(key)
	}
	return notice{w.Buf, w.Buf}
}

func isRESP3(resp3 bool) bool { return resp3 }

// tell pushes an invalidation to wherever the tracker's go.
func (t *Table) tell(tr *Tracker, o *Options, n notice, after int64) {
	to := o.Redirect
	switch {
	case to == nil:
		o.own.PushIf(t.pushHead, n.resp3, after, isRESP3)
	case to.Queue.PushIf(t.pushHead, n.resp3, after, isRESP3):
	case to.Queue.PushIf(t.messageHead, n.resp2, after, func(resp3 bool) bool { return !resp3 && to.Subscribed() }):
	case to.Queue.Closed():
		tr.broken.Store(true)
		w := resp.Writer{RESP3: true}
		w.Push(2)
		w.BulkString("tracking-redir-broken")
		w.Int(to.ID)
		o.own.PushIf(w.Buf, nil, after, isRESP3)
	}
}
