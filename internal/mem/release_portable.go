//go:build !amd64 || race

package mem

import "sync/atomic"

// StoreRelease is an atomic store that other cores see after all earlier writes, and promises no more.
func StoreRelease(word *uint32, value uint32) { atomic.StoreUint32(word, value) }
