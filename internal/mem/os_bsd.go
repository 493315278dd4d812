//go:build unix && !linux

package mem

import "golang.org/x/sys/unix"

const (
	noReserve     = 0
	releaseAdvice = unix.MADV_FREE
)
