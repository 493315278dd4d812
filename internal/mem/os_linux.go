package mem

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	noReserve     = unix.MAP_NORESERVE
	releaseAdvice = unix.MADV_DONTNEED
)

func physicalBytes() int {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 1 << RefBits
	}
	return int(info.Totalram+info.Totalswap) * int(info.Unit)
}

// refuseHugePages keeps a mapping on small pages. The first touch of a huge one can stall a loop, above all in
// a virtual machine, and the kernel fills released holes again to make them. It fails if there are none anyway.
func refuseHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_NOHUGEPAGE) }

// remap grows a mapping without copying it.
func remap(b []byte, n int) ([]byte, error) { return unix.Mremap(b, n, unix.MREMAP_MAYMOVE) }

// ResidentBytes returns the resident size of the process, and whether the system tells it.
func ResidentBytes() (int, bool) {
	statm, err := os.ReadFile("/proc/self/statm")
	fields := bytes.Fields(statm)
	if err != nil || len(fields) < 2 {
		return 0, false
	}
	pages, err := strconv.Atoi(string(fields[1]))
	return pages * os.Getpagesize(), err == nil
}
