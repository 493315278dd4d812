package server

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// ClaimCores pins this process to one of the cores that it may use, and
// returns another for the servers.
func ClaimCores() (serverCore int, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return 0, fmt.Errorf("reading the CPU affinity: %w", err)
	}
	if allowed.Count() < 2 {
		return 0, errors.New("the benchmark needs two cores: one for the server and one for the load")
	}
	var cores []int
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}

	// Core 0 tends to take the interrupts, so the load gets the lower number.
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return 0, err
	}
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		if err == nil {
			err = pin(id, cores[0])
		}
		if err != nil {
			return 0, err
		}
	}
	return cores[1], nil
}

// startPinned forks from a pinned thread, so that the child sees one core from
// its first instruction and sizes its runtime and allocator for that.
func startPinned(cmd *exec.Cmd, core int) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own unix.CPUSet
	if err := unix.SchedGetaffinity(0, &own); err != nil {
		return fmt.Errorf("reading the CPU affinity: %w", err)
	}
	if err := pin(0, core); err != nil {
		return err
	}
	return errors.Join(cmd.Start(), unix.SchedSetaffinity(0, &own))
}

func pin(thread, core int) error {
	var set unix.CPUSet
	set.Set(core)
	if err := unix.SchedSetaffinity(thread, &set); err != nil {
		return fmt.Errorf("pinning to core %d: %w", core, err)
	}
	return nil
}
