//go:build !linux

package engine

import "time"

// nap gives up the core for a moment.
func nap() { time.Sleep(lockNap) }
