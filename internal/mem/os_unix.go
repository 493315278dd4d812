//go:build unix

package mem

import "golang.org/x/sys/unix"

func reserve(n int) ([]byte, error) {
	return unix.Mmap(-1, 0, n, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON|noReserve)
}

func commit(b []byte) error { return unix.Mprotect(b, unix.PROT_READ|unix.PROT_WRITE) }

// release is advice: if it fails, the pages only stay resident.
func release(b []byte) { _ = unix.Madvise(b, releaseAdvice) }

func unreserve(b []byte) error { return unix.Munmap(b) }
