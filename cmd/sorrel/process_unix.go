//go:build unix

package main

import (
	"math"
	"os"
	"os/exec"
	"syscall"
)

// startDetached starts cmd in a session of its own, away from the terminal.
func startDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// openFileLimit returns how many descriptors the process may have. Go has already raised that as far as it can.
func openFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt
	}
	return int(min(limit.Cur, math.MaxInt))
}

// suspendSelf is how a job tells upstart that it is ready. Upstart resumes it.
func suspendSelf() error { return syscall.Kill(os.Getpid(), syscall.SIGSTOP) }
