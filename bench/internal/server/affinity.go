package server

import (
	"bytes"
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

// RunOnBothCores runs a program on this process's core and on the servers', and returns what it prints.
func RunOnBothCores(cmd *exec.Cmd, serverCore int) (string, error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	err := startOn(cmd, func(cores *unix.CPUSet) { cores.Set(serverCore) })
	if err == nil {
		err = cmd.Wait()
	}
	return output.String(), err
}

func startPinned(cmd *exec.Cmd, core int) error {
	return startOn(cmd, func(cores *unix.CPUSet) {
		cores.Zero()
		cores.Set(core)
	})
}

// startOn forks from a pinned thread, so that the child sees its cores from
// its first instruction and sizes its runtime and allocator for them.
func startOn(cmd *exec.Cmd, change func(*unix.CPUSet)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var own unix.CPUSet
	if err := unix.SchedGetaffinity(0, &own); err != nil {
		return fmt.Errorf("reading the CPU affinity: %w", err)
	}
	cores := own
	change(&cores)
	if err := unix.SchedSetaffinity(0, &cores); err != nil {
		return fmt.Errorf("choosing a child's cores: %w", err)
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
