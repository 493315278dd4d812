package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func newNodeFixture(t *testing.T) *fixture {
	f := startFixture(t, true)
	f.ServeSlots(slot.Every())
	return f
}

func slotsOf(names ...string) (slots slot.Set) {
	for _, name := range names {
		slots.Add(slot.Of([]byte(name)))
	}
	return slots
}

// fillUnevenly makes n keys in one slot, and as many that are scattered.
func (f *fixture) fillUnevenly(n int, expireAt int64) {
	for i := range n {
		f.set(fmt.Sprint("{big}", i), nil, expireAt)
		f.set(fmt.Sprint("small", i), nil, expireAt)
	}
}

func TestAHoldWaitsOnlyForLongWorkInItsSlots(t *testing.T) {
	f := newNodeFixture(t)
	_, end := f.begin(1, Long, f.keys(false, "{a}1"))
	release, err := f.HoldSlots(t.Context(), slotsOf("b"))
	if err != nil {
		t.Fatal(err)
	}
	release()
	soon, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err = f.HoldSlots(soon, slotsOf("a")); !errors.Is(err, context.DeadlineExceeded) || f.Slots().Open != slot.Every() {
		t.Errorf("a hold on a busy slot gave %v, and left %v open", err, f.Slots().Open)
	}
	go end()
	if _, err = f.HoldSlots(t.Context(), slotsOf("a")); err != nil {
		t.Error(err)
	}
	f.Alone(func(*Tx) {})
}

func TestASnapshotKeepsDroppedSlots(t *testing.T) {
	f := newNodeFixture(t)
	want := f.fill(3000)
	walker := make(chan struct{})
	sink := &stringSink{congested: walker}
	wait := f.startSnapshot(t.Context(), sink)
	<-walker
	for _, r := range []slot.Range{{First: 0, Last: 5000}, {First: 4000, Last: 12000}} {
		f.Alone(func(tx *Tx) { tx.DropSlots(slot.SetOf(r)) })
		for i := range 100 {
			f.set(fmt.Sprint("k", i), []byte("new"), keyspace.NoExpiry)
		}
	}
	close(walker)
	if err := wait(); err != nil || !maps.Equal(sink.saved, want) {
		t.Errorf("saved %d keys of %d: %v", len(sink.saved), len(want), err)
	}
	testkit.Eventually(t, "both are freed", func() bool { _, freed := f.LazyFrees(); return freed == 2 })
}

func TestUnevenSlotsAreScannedAndSwept(t *testing.T) {
	const n = 5000
	f := newNodeFixture(t)
	f.fillUnevenly(n, startMillis+10)
	seen := map[string]int{}
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		f.mustShort(nil, func(tx *Tx) {
			var err error
			cursor, err = tx.Scan(cursor, 7, nil, func(name []byte, _ keyspace.Kind) error { seen[string(name)]++; return nil })
			if err != nil || cursor >= 1<<53 {
				t.Errorf("cursor %d: %v", cursor, err)
			}
		})
	}
	if maps.DeleteFunc(seen, func(_ string, times int) bool { return times != 1 }); len(seen) != 2*n {
		t.Errorf("%d keys of %d came once", len(seen), 2*n)
	}
	f.millis.Add(1000)
	testkit.Eventually(t, "all have expired", func() bool { count, _ := f.count(); return count == 0 })
}

func TestUnevenSlotsGiveEachKeyTheSameChance(t *testing.T) {
	const n, picks = 20_000, 4000
	f := newNodeFixture(t)
	f.fillUnevenly(n, keyspace.NoExpiry)
	f.SetLimit(Limit{Samples: 5, Policy: Policy{Order: Random}})
	inBig := 0
	for range picks {
		f.mustShort(nil, func(tx *Tx) {
			_ = tx.RandomKey(func(name []byte) { // a Retry counts as a miss
				if name[0] == '{' {
					inBig++
				}
			})
		})
	}
	for f.Counters().Evicted < picks {
		f.mustShort(nil, func(tx *Tx) {
			if err := tx.evictOne(); err != nil {
				t.Fatal(err)
			}
		})
	}
	evicted := n - f.SlotCounts()[slot.Of([]byte("big"))]
	for what, count := range map[string]int{"picked": inBig, "evicted": evicted} {
		if count < picks/3 || count > picks*2/3 {
			t.Errorf("the slot with half of the keys had %d of the %d that were %s", count, picks, what)
		}
	}
}
