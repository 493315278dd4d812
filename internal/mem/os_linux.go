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

// adviseHuge fails on a kernel without huge pages, where there is nothing to choose.
func adviseHuge(b []byte, huge bool) {
	advice := unix.MADV_NOHUGEPAGE
	if huge {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(b, advice)
}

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
