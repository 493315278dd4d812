package testkit

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a test binary that panics or times out, and so runs no
// cleanups, from leaving its child behind.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
