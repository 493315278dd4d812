package server

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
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
	return readSize(s.PID(), "smaps_rollup", "Rss")
}

// Footprint returns the memory of the process and its children, in bytes, counting a page that they share once.
func (s *Server) Footprint() (total float64, err error) {
	childMark := fmt.Appendf(nil, "\nPPid:\t%d\n", s.PID())
	paths, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is valid
	for _, path := range paths {
		status, _ := os.ReadFile(path) // the process may have ended
		if pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path))); pid == s.PID() || bytes.Contains(status, childMark) {
			own, err := readSize(pid, "smaps_rollup", "Pss")
			if err != nil {
				return 0, err
			}
			total += own
		}
	}
	return total, nil
}

// PeakResident returns the largest that the resident set has been, in bytes.
func (s *Server) PeakResident() (float64, error) { return readSize(s.PID(), "status", "VmHWM") }

func readSize(pid int, file, name string) (float64, error) {
	path := fmt.Sprintf("/proc/%d/%s", pid, file)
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

// OpenFiles returns the number of the process's descriptors.
func (s *Server) OpenFiles() (int, error) {
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.PID()))
	return len(entries), err
}

// DiskUse returns the size of the files under the process's directory, in bytes.
func (s *Server) DiskUse() (total float64) {
	_ = filepath.Walk(s.Dir(), func(_ string, info os.FileInfo, err error) error {
		if err == nil { // a file may have just been removed
			total += float64(info.Size())
		}
		return nil
	})
	return total
}
