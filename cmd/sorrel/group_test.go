//go:build unix

package main

import (
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// freeLocalPorts returns a first port for which all those of some local groups were free a moment ago.
func freeLocalPorts(groups int) int {
	nodes := groups * localNodes
	for {
		first, free := 2000+rand.IntN(7000), true
		for i := 0; i < 3*nodes && free; i++ {
			l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(first+i%nodes+i/nodes*sentinelOffset/2))
			free = err == nil && l.Close() == nil
		}
		if free {
			return first
		}
	}
}

func startLocal(t *testing.T, args ...string) (local *program, stop func()) {
	local = command(t, args...)
	local.Cancel = func() error { return local.Process.Signal(syscall.SIGTERM) }
	local.start()
	stop = func() {
		_ = local.Process.Signal(syscall.SIGTERM) // killing it would leave its nodes
		_ = local.Wait()
	}
	t.Cleanup(stop)
	local.await("out", "Ctrl-C stops the")
	return local, stop
}

// says repeats a command until it prints something. On a busy machine an election can get in the way of any.
func says(t *testing.T, want string, args ...string) {
	t.Helper()
	testkit.Eventually(t, strings.Join(args, " ")+" says "+want, func() bool {
		out, _ := command(t, args...).CombinedOutput()
		return strings.Contains(strings.Join(strings.Fields(string(out)), " "), want)
	})
}

func TestLocalGroup(t *testing.T) {
	first := freeLocalPorts(1)
	port := func(node int) string { return strconv.Itoa(first + node) }
	local, stop := startLocal(t, "group", "local", "--port", port(0), "--dir", "data")
	says(t, ":"+strconv.Itoa(first+1+sentinelOffset)+" leader", "group", "handover", "127.0.0.1:"+port(1), "--port", port(2))
	says(t, "has no node at", "group", "remove", "127.0.0.1:1", "--port", port(0))
	testkit.Eventually(t, "a removed node stays down", func() bool {
		_ = command(t, "group", "remove", "127.0.0.1:"+port(2), "--port", port(0)).Run() // as in says, it may have to be repeated
		return strings.Contains(local.read("out"), "removed from its group")
	})
	says(t, "NODE CLIENTS SENTINEL STATE TERM COMMITTED", "group", "status", "--port", port(0))
	if stop(); local.ProcessState.ExitCode() != 0 {
		t.Errorf("it ended with %v", local.ProcessState)
	}
	says(t, "No problems found", "check", local.path("data/"+port(0)))
	command(t, "group", "status", "--port", port(0)).fails("no node of the group answers")
	onFreePort(t, "--dir", local.path("data/"+port(0))).fails("start it with --group")
}
