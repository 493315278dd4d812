//go:build amd64 || arm64

package mem

import "unsafe"

//go:noescape
func prefetch(base unsafe.Pointer, offsets *Ref, n int)

//go:noescape
func prefetchToWrite(base unsafe.Pointer, offsets *Ref, n int)
