package process

import (
	"runtime"
	"time"

	"golang.org/x/sys/windows"
)

// CPUTime returns the processor time that all threads have used, and whether the system tells it.
func CPUTime() (user, system time.Duration, ok bool) {
	var created, exited, inKernel, inUser windows.Filetime
	err := windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &inKernel, &inUser)
	return elapsed(inUser), elapsed(inKernel), err == nil
}

func elapsed(t windows.Filetime) time.Duration {
	const tick = 100 * time.Nanosecond
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * tick
}

// System names the operating system and the machine.
func System() string { return "Windows " + runtime.GOARCH }
