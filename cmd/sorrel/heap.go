package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// heapFloorBytes keeps the collector from running every few megabytes. Data lives off the heap, so the
	// live heap alone would be tiny.
	heapFloorBytes = 16 << 20

	// The heap is settled once this much has been allocated, and then an interval has passed with much less.
	settleAfterBytes = 256 << 10
	settleInterval   = 2 * time.Second
)

// tendHeap tunes Go's heap for a server until stop is called. The heap holds little but buffers, and ordinary
// commands allocate nothing, so the collector would leave those of a burst resident for minutes.
func tendHeap() (stop func()) {
	// Never written and free of pointers, so it is neither resident nor scanned.
	floor := make([]byte, heapFloorBytes)
	stopped := make(chan struct{})
	go func() {
		defer runtime.KeepAlive(&floor)
		tick := time.NewTicker(settleInterval)
		defer tick.Stop()
		for settled, before := allocatedBytes(), uint64(0); ; {
			select {
			case <-stopped:
				return
			case <-tick.C:
			}
			now := allocatedBytes()
			if now-settled > settleAfterBytes && now-before < settleAfterBytes {
				runtime.GC() // a pool lets go of its buffers in two collections
				debug.FreeOSMemory()
				settled = allocatedBytes()
			}
			before = now
		}
	}()
	return func() { close(stopped) }
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
