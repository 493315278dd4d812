package journal

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/bell"
	"github.com/sorreldb/sorrel/internal/futex"
)

const (
	// dozeTime is how long the writer keeps its thread for a loop's next kick.
	dozeTime = 20 * time.Millisecond
	// Go's monitor thread gets busy once a goroutine has gone 10 ms without yielding.
	yieldInterval = 8 * time.Millisecond
)

// writerBell is a bell whose listener dozes in the kernel for a while before it leaves its thread, if a loop is ringing.
// Only a process with loops is known to have a P to spare for that.
type writerBell struct {
	bell    bell.Bell
	byLoop  atomic.Bool
	dozing  atomic.Uint32
	parked  atomic.Bool
	yielded time.Time // the listener's own
}

// ring reports whether it has left the listener for Go's scheduler to run.
func (b *writerBell) ring() (readied bool) {
	readied = b.parked.Load()
	if b.bell.Ring(); b.dozing.Load() == 1 && b.dozing.Swap(0) == 1 {
		futex.Wake(&b.dozing)
	}
	return readied
}

func (b *writerBell) await() {
	if b.byLoop.Swap(false) {
		if time.Since(b.yielded) > yieldInterval {
			b.yielded = time.Now()
			runtime.Gosched()
		}
		if b.dozing.Store(1); len(b.bell) == 0 {
			futex.Wait(&b.dozing, 1, dozeTime)
		}
		b.dozing.Store(0)
	}
	b.parked.Store(len(b.bell) == 0)
	<-b.bell
	b.parked.Store(false)
}
