package server

import (
	"bytes"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// CPU returns the user and system time of all the process's threads so far.
func (s *Server) CPU() (time.Duration, error) {
	// The kernel brings a thread's total up to date when it sleeps, and only
	// at ticks while it runs. Let a server that has just replied fall asleep.
	time.Sleep(time.Millisecond)

	const schedulerClock = 2 // as in clock_getcpuclockid(3)
	var t unix.Timespec
	if err := unix.ClockGettime(int32(^s.PID()<<3|schedulerClock), &t); err != nil {
		return 0, fmt.Errorf("reading the CPU clock: %w", err)
	}
	return time.Duration(t.Nano()), nil
}

// Resident returns the process's resident set, in bytes.
func (s *Server) Resident() (float64, error) {
	// smaps_rollup walks the page tables; the counters in statm are approximate.
	return s.readSize("smaps_rollup", "Rss")
}

// PeakResident returns the largest that the resident set has been, in bytes.
func (s *Server) PeakResident() (float64, error) { return s.readSize("status", "VmHWM") }

func (s *Server) readSize(file, name string) (float64, error) {
	path := fmt.Sprintf("/proc/%d/%s", s.PID(), file)
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, field, _ := bytes.Cut(text, []byte("\n"+name+":"))
	var kibibytes float64
	if _, err := fmt.Fscan(bytes.NewReader(field), &kibibytes); err != nil {
		return 0, fmt.Errorf("reading %s in %s: %w", name, path, err)
	}
	return kibibytes * 1024, nil
}
