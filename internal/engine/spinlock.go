package engine

import (
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/mem"
)

const (
	// A lock is held for microseconds, so after this many looks its holder has probably lost its core.
	lockSpins = 20000
	lockNap   = 20 * time.Microsecond

	maxCourtesyNaps = 50
)

// spinLock guards a shard. It keeps no list of waiters, so it needs one atomic operation where a sync.Mutex
// needs two, and a waiting loop does not go through the scheduler.
type spinLock struct {
	held uint32
	// napping counts the waiters that have given up their core.
	napping atomic.Int32
}

func (l *spinLock) Lock() {
	if !atomic.CompareAndSwapUint32(&l.held, 0, 1) {
		l.wait()
	}
}

func (l *spinLock) wait() {
	for range lockSpins {
		if l.try() {
			return
		}
	}
	l.napping.Add(1)
	for !l.try() {
		nap()
	}
	l.napping.Add(-1)
}

func (l *spinLock) try() bool {
	return atomic.LoadUint32(&l.held) == 0 && atomic.CompareAndSwapUint32(&l.held, 0, 1)
}

// giveWay is for one who would take the lock again at once, time after time. A waiter on the same core wakes only
// to find it held, and would never get it.
func (l *spinLock) giveWay() {
	for naps := 0; naps < maxCourtesyNaps && l.napping.Load() > 0; naps++ {
		nap()
	}
}

func (l *spinLock) Unlock() { mem.StoreRelease(&l.held, 0) }
