package engine

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

// stringSink keeps a snapshot of strings. Its walker can be held at the start, and in a large value.
type stringSink struct {
	t            *testing.T
	mu           sync.Mutex
	saved        map[string]string
	congested    chan struct{}
	large, leave chan struct{}
}

func (s *stringSink) Save(_ int, item Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := fmt.Sprint(item.DB, " ", string(item.Key))
	if _, again := s.saved[name]; again {
		s.t.Errorf("%s was saved twice", name)
	}
	s.saved[name] = string(item.Body)
}

func (s *stringSink) SaveLarge(item Item) {
	if s.large != nil {
		s.large <- struct{}{}
		<-s.leave
	}
	s.Save(0, item)
}

// Congested holds back only the first to ask, who is the walker.
func (s *stringSink) Congested() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	wait := s.congested
	if s.congested = nil; wait != nil {
		wait <- struct{}{}
	}
	return wait
}

func (f *fixture) fill(n int) map[string]string {
	want := map[string]string{}
	for i := range n {
		name := fmt.Sprint("k", i)
		f.set(name, []byte(name), startMillis+int64(i%2)*1e9+10)
		want["0 "+name] = name
	}
	return want
}

func (f *fixture) startSnapshot(ctx context.Context, sink *stringSink) (wait func() error) {
	sink.t, sink.saved = f.T, map[string]string{}
	done := make(chan error)
	go func() { done <- f.Snapshot(ctx, sink, func(*Tx) {}) }()
	return func() error { return <-done }
}

func TestASnapshotIsOfOneInstant(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 2*ShortBytes)
	for name, change := range map[string]func(*fixture){
		"writes": func(f *fixture) {
			f.set("k1", []byte("new"), keyspace.NoExpiry)
			f.set("k3", []byte("k4"), keyspace.NoExpiry)
			f.set("added", nil, keyspace.NoExpiry)
		},
		"expiry": func(f *fixture) {
			f.millis.Add(1000)
			if f.get("k0") != nil || f.get("large") != nil {
				f.Error("an expired key is visible")
			}
		},
		"flush": func(f *fixture) {
			f.Alone(func(tx *Tx) { tx.FlushAll() })
			f.set("k1", []byte("new"), keyspace.NoExpiry)
		},
		"undeclared keys after a swap": func(f *fixture) {
			f.Alone(func(tx *Tx) {
				tx.Swap(0, 1)
				for _, key := range f.keys(true, "k1", "large") {
					tx.WriteIn(1, &key).Delete()
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			want := f.fill(3000)
			f.set("large", large, startMillis+10)
			want["0 large"] = string(large)
			walker := make(chan struct{})
			sink := &stringSink{congested: walker}
			wait := f.startSnapshot(t.Context(), sink)
			<-walker
			change(f)
			close(walker)
			if err := wait(); err != nil || !maps.Equal(sink.saved, want) {
				t.Errorf("saved %d keys of %d, k1 as %q: %v", len(sink.saved), len(want), sink.saved["0 k1"], err)
			}
		})
	}
}

func TestSavingALargeValueDelaysOnlyItsWriters(t *testing.T) {
	f := newFixture(t)
	f.set("large", make([]byte, 2*ShortBytes), keyspace.NoExpiry)
	sink := &stringSink{large: make(chan struct{}), leave: make(chan struct{})}
	wait := f.startSnapshot(t.Context(), sink)
	<-sink.large
	f.set("other", nil, keyspace.NoExpiry)
	f.Alone(func(tx *Tx) { tx.Read(tx.Key([]byte("large"))) })
	if f.short(f.keys(false, "large"), func(*Tx) {}) != nil || f.short(f.keys(true, "large"), func(*Tx) {}) == nil {
		t.Error("want readers to go on, and writers to wait")
	}
	close(sink.leave)
	if err := wait(); err != nil {
		t.Error(err)
	}
}

func TestTheSnapshotAfterACancelledOneIsWhole(t *testing.T) {
	f := newFixture(t)
	want := f.fill(1000)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if f.startSnapshot(ctx, new(stringSink))() == nil {
		t.Error("a cancelled snapshot succeeded")
	}
	for range 2 {
		sink := new(stringSink)
		if err := f.startSnapshot(t.Context(), sink)(); err != nil || !maps.Equal(sink.saved, want) {
			t.Errorf("saved %d keys of %d: %v", len(sink.saved), len(want), err)
		}
	}
}
