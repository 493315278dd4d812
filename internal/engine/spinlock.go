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
)

// spinLock guards a shard. It keeps no list of waiters, so it needs one atomic operation where a sync.Mutex
// needs two, and a waiting loop does not go through the scheduler.
type spinLock struct{ held uint32 }

func (l *spinLock) Lock() {
	if !atomic.CompareAndSwapUint32(&l.held, 0, 1) {
		l.wait()
	}
}

func (l *spinLock) wait() {
	for spins := 0; atomic.LoadUint32(&l.held) != 0 || !atomic.CompareAndSwapUint32(&l.held, 0, 1); spins++ {
		if spins >= lockSpins {
			nap()
		}
	}
}

func (l *spinLock) Unlock() { mem.StoreRelease(&l.held, 0) }
