//go:build unix

package process

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// CPUTime returns the processor time that all threads have used, and whether the system tells it.
func CPUTime() (user, system time.Duration, ok bool) {
	var usage unix.Rusage
	err := unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano()), err == nil
}

// System names the operating system, its release and the machine.
func System() string {
	var u unix.Utsname
	if unix.Uname(&u) != nil {
		return runtime.GOOS + " " + runtime.GOARCH
	}
	return unix.ByteSliceToString(u.Sysname[:]) + " " + unix.ByteSliceToString(u.Release[:]) + " " +
		unix.ByteSliceToString(u.Machine[:])
}
