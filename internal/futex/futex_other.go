//go:build !linux

package futex

import (
	"sync/atomic"
	"time"
)

// Wait returns at once.
func Wait(*atomic.Uint32, uint32, time.Duration) {}

// Wake does nothing.
func Wake(*atomic.Uint32) {}
