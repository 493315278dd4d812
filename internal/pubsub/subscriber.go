package pubsub

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/push"
)

// Subscriber is one client's subscriptions. Any goroutine may use it.
type Subscriber struct {
	broker *Broker
	queue  *push.Queue

	mu     sync.Mutex
	byName [kinds]map[string]*subscription
	closed bool

	counts [kinds]atomic.Int32
	total  atomic.Int32
	bytes  atomic.Int64
}

// subscriptionBytes is what a subscription takes, here and in the broker, beside its name in each.
const subscriptionBytes = 256

// Bytes returns the memory of its subscriptions, as if it shared none with others.
func (s *Subscriber) Bytes() int { return int(s.bytes.Load()) }

// Open readies a subscriber, whose messages will go to queue.
func (s *Subscriber) Open(b *Broker, queue *push.Queue) { s.broker, s.queue = b, queue }

// Count returns the number of its subscriptions of a kind.
func (s *Subscriber) Count(kind Kind) int { return int(s.counts[kind].Load()) }

// Total returns the number of its subscriptions.
func (s *Subscriber) Total() int { return int(s.total.Load()) }

func (s *Subscriber) count(kind Kind, name string, change int32) {
	s.bytes.Add(int64(change) * int64(subscriptionBytes+2*len(name)))
	s.counts[kind].Add(change)
	if total := s.total.Add(change); total == 0 || total == change {
		s.broker.subscribers.Add(int64(change))
	}
}

// Subscribe adds a subscription, unless the client has it.
func (s *Subscriber) Subscribe(kind Kind, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.byName[kind][name] != nil {
		return
	}
	if s.byName[kind] == nil {
		s.byName[kind] = map[string]*subscription{}
	}
	s.byName[kind][name] = s.broker.add(kind, name, s.queue)
	s.count(kind, name, 1)
}

// Unsubscribe ends a subscription, and reports whether the client had it. Nothing more is pushed for it after the
// queue's next Flush.
func (s *Subscriber) Unsubscribe(kind Kind, name string) (had bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sub := s.byName[kind][name]; sub != nil {
		s.broker.remove(kind, name, sub)
		if delete(s.byName[kind], name); len(s.byName[kind]) == 0 {
			s.byName[kind] = nil
		}
		s.count(kind, name, -1)
		return true
	}
	return false
}

// Names returns the names of a kind that it has subscribed to, in order.
func (s *Subscriber) Names(kind Kind) []string {
	s.mu.Lock()
	names := slices.Collect(maps.Keys(s.byName[kind]))
	s.mu.Unlock()
	slices.Sort(names)
	return names
}

// Clear ends all its subscriptions.
func (s *Subscriber) Clear() {
	for kind := range kinds {
		for _, name := range s.Names(kind) {
			s.Unsubscribe(kind, name)
		}
	}
}

// Close is Clear for good. It does not wait if that is much work.
func (s *Subscriber) Close() {
	const maxAtOnce = 256
	end := func() {
		s.mu.Lock()
		s.closed = true
		s.mu.Unlock()
		s.Clear()
	}
	if s.Total() > maxAtOnce {
		go end()
	} else {
		end()
	}
}
