// Package goheap measures what a server holds on Go's heap, which counts towards maxmemory beside its data.
package goheap

import (
	"runtime/debug"
	"runtime/metrics"
)

// FreeGarbageBytes is how much of the heap may be garbage without being charged.
const FreeGarbageBytes = 16 << 20

// Share estimates a server's part of Go's heap, which it shares with the rest of the process: what the
// collector last found live, less what was there before the server.
type Share struct {
	beforeBytes, startupBytes, heldBeforeBytes int
	foreign                                    bool
}

const (
	objectsMetric = "/memory/classes/heap/objects:bytes"
	liveMetric    = "/gc/heap/live:bytes"
)

func (s *Share) metric(name string) int {
	if s.foreign {
		return 0
	}
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func (s *Share) heldBytes() int {
	return s.metric("/memory/classes/total:bytes") - s.metric("/memory/classes/heap/released:bytes")
}

// BeginStartup comes before a server allocates anything. A foreign heap is mostly another program's, so it is neither
// counted nor collected.
func BeginStartup(foreign bool) Share {
	s := Share{foreign: foreign}
	s.beforeBytes, s.heldBeforeBytes = s.metric(objectsMetric), s.heldBytes()
	return s
}

// EndStartup comes once the server is ready to load its data.
func (s *Share) EndStartup() { s.startupBytes = max(s.metric(objectsMetric)-s.beforeBytes, 0) }

// Bytes returns the share.
func (s *Share) Bytes() int { return max(s.metric(liveMetric)-s.beforeBytes, s.startupBytes) }

// Charge is Bytes, or more if the runtime holds much besides.
func (s *Share) Charge() int {
	return max(s.Bytes(), s.heldBytes()-s.heldBeforeBytes-FreeGarbageBytes)
}

// Collect gives the garbage back to the system.
func (s *Share) Collect() {
	if !s.foreign {
		debug.FreeOSMemory()
	}
}

// StartupBytes returns the share of a server that has done nothing yet.
func (s *Share) StartupBytes() int { return s.startupBytes }
