package pubsub

import (
	"bytes"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/push"
	"github.com/sorreldb/sorrel/internal/resp"
)

// Kind is a way to subscribe. Each has its own names.
type Kind uint8

// The kinds.
const (
	Channel Kind = iota
	Pattern
	Shard
	kinds
)

// Broker is one server's subscriptions. Its zero value is ready.
type Broker struct {
	// Courier makes the deliveries that Post cannot afford.
	Courier push.Courier

	mu     sync.RWMutex
	byName [kinds]map[string]*topic
	topics [kinds]push.Roster[*topic]

	// Matching every pattern takes at most fixedSteps, and stepsPerByte for each byte of the channel.
	fixedSteps, stepsPerByte atomic.Int64
	subscribers              atomic.Int64
	version                  atomic.Int64 // moves, under mu, with every change
	deliveries               sync.Pool
}

// topic is a channel or a pattern that has subscribers.
type topic struct {
	name          []byte
	head          []byte // for a pattern: its messages, up to their channel
	subscriptions push.Roster[*subscription]
	ended         atomic.Bool
}

func (t *topic) Ended() bool { return t.ended.Load() }

type subscription struct {
	queue *push.Queue
	topic *topic
	ended atomic.Bool
}

func (s *subscription) Ended() bool { return s.ended.Load() }

func (b *Broker) add(kind Kind, name string, queue *push.Queue) *subscription {
	// The name can be long, so it is copied before the lock is taken.
	fresh := &topic{name: []byte(name)}
	if kind == Pattern {
		head := resp.Writer{Buf: []byte(">4\r\n$8\r\npmessage\r\n")}
		head.BulkString(name)
		fresh.head = head.Buf
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version.Add(1)
	t := b.byName[kind][name]
	if t == nil {
		if t = fresh; b.byName[kind] == nil {
			b.byName[kind] = map[string]*topic{}
		}
		b.byName[kind][name] = t
		b.topics[kind].Add(t)
		b.countSteps(kind, t.name, 1)
	}
	s := &subscription{queue: queue, topic: t}
	t.subscriptions.Add(s)
	return s
}

func (b *Broker) remove(kind Kind, name string, s *subscription) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.version.Add(1)
	t := s.topic
	s.ended.Store(true)
	if t.subscriptions.NoteEnd(); t.subscriptions.Len() > 0 {
		return
	}
	t.ended.Store(true)
	b.topics[kind].NoteEnd()
	b.countSteps(kind, t.name, -1)
	if delete(b.byName[kind], name); len(b.byName[kind]) == 0 {
		b.byName[kind] = nil // a map never shrinks
	}
}

// countSteps adds or subtracts a pattern's worst case: what follows a star is tried at every byte of the channel.
func (b *Broker) countSteps(kind Kind, pattern []byte, sign int64) {
	const stepsPerPattern = 16
	if kind == Pattern {
		_, retried, _ := bytes.Cut(pattern, []byte("*"))
		b.fixedSteps.Add(sign * int64(stepsPerPattern+len(pattern)))
		b.stepsPerByte.Add(sign * int64(len(retried)))
	}
}

// Subscribers returns the number of clients that have a subscription.
func (b *Broker) Subscribers() int { return int(b.subscribers.Load()) }

// Count returns how many names of a kind have subscribers.
func (b *Broker) Count(kind Kind) int {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.topics[kind].Len()
}

// SubscribersOf returns how many clients have subscribed to a name.
func (b *Broker) SubscribersOf(kind Kind, name []byte) int {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if t := b.byName[kind][string(name)]; t != nil {
		return t.subscriptions.Len()
	}
	return 0
}

// Names yields the names of a kind that have subscribers, oldest first. They must not be changed.
func (b *Broker) Names(kind Kind) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		b.mu.RLock()
		topics := b.topics[kind].Snapshot()
		b.mu.RUnlock()
		for _, t := range topics {
			if !t.Ended() && !yield(t.name) {
				return
			}
		}
	}
}
