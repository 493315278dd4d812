package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/sorreldb/sorrel/internal/process"
)

const (
	// heapFloorBytes keeps the collector from running every few megabytes. Data lives off the heap, so the
	// live heap alone would be tiny.
	heapFloorBytes = 16 << 20

	// The heap is settled once this much has been allocated, and the process has then been all but idle for an
	// interval. On one core a forced collection can spin for a whole time slice, which a busy server's clients would feel.
	idleCPU          = settleInterval / 100
	settleAfterBytes = 256 << 10
	settleInterval   = 2 * time.Second
)

// tendHeap tunes Go's heap for a server until stop is called. The heap holds little but buffers, and ordinary
// commands allocate nothing, so the collector would leave those of a burst resident for minutes.
func tendHeap() (stop func()) {
	// Left alone, a script's garbage could grow as large again as all that it may hold.
	if limit := process.MemoryLimit(); limit > 0 && debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(limit / 2)
	}
	// Never written and free of pointers, so it is neither resident nor scanned.
	floor := make([]byte, heapFloorBytes)
	stopped := make(chan struct{})
	go func() {
		defer runtime.KeepAlive(&floor)
		tick := time.NewTicker(settleInterval)
		defer tick.Stop()
		for settled, before := allocatedBytes(), cpuTime(); ; before = cpuTime() {
			select {
			case <-stopped:
				return
			case <-tick.C:
			}
			if allocatedBytes()-settled > settleAfterBytes && cpuTime()-before < idleCPU {
				runtime.GC() // a pool lets go of its buffers in two collections
				debug.FreeOSMemory()
				settled = allocatedBytes()
			}
		}
	}()
	return func() { close(stopped) }
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func cpuTime() time.Duration {
	user, system, _ := process.CPUTime() // where the system does not tell, the process always looks idle
	return user + system
}
