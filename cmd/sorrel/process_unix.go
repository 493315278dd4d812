//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
)

// startDetached starts cmd in a session of its own, away from the terminal.
func startDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// suspendSelf is how a job tells upstart that it is ready. Upstart resumes it.
func suspendSelf() error { return syscall.Kill(os.Getpid(), syscall.SIGSTOP) }
