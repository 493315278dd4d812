package journal

import (
	"sync/atomic"
	"time"
)

// Tally counts syncs, and their time.
type Tally struct{ count, nanos atomic.Int64 }

func (t *Tally) add(began time.Time) {
	if t != nil {
		t.count.Add(1)
		t.nanos.Add(int64(time.Since(began)))
	}
}

// Read returns the totals.
func (t *Tally) Read() (count int64, spent time.Duration) {
	return t.count.Load(), time.Duration(t.nanos.Load())
}
