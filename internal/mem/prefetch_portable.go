//go:build !amd64 && !arm64

package mem

import "unsafe"

// prefetch is only a hint, so doing nothing is correct.
func prefetch(unsafe.Pointer, *Ref, int) {}

func prefetchToWrite(unsafe.Pointer, *Ref, int) {}
