//go:build unix

package main

import (
	"strconv"
	"testing"

	"github.com/sorreldb/sorrel/internal/group"
)

func TestLocalCluster(t *testing.T) {
	first := freeLocalPorts(2)
	port, spare := strconv.Itoa(first), "127.0.0.1:"+strconv.Itoa(first+localNodes+group.PortOffset)
	local, stop := startLocal(t, "cluster", "local", "--groups", "1", "--spare", "1", "--port", port)
	local.await("out", "sorrel cluster add "+spare+" --port "+port)
	says(t, "8192 0 8192-16383 This was a dry run", "cluster", "add", "--dry-run", spare, "--port", port)
	says(t, "16384 0-16383", "cluster", "status", "--port", port)
	says(t, "6144 10240-16383 Version", "cluster", "add", spare+"=0.6", "--port", port)
	says(t, "is ready", "health", "--port", port)
	if stop(); local.ProcessState.ExitCode() != 0 {
		t.Errorf("it ended with %v", local.ProcessState)
	}
	command(t, "cluster", "status", "--port", port).fails("no node of a cluster answers")
}

func TestClusterArguments(t *testing.T) {
	for want, args := range map[string][]string{
		"which cluster command?":   {"grow"},
		"needs a node's host:port": {"add", "--port", "1"},
		"takes no node; --group":   {"status", "127.0.0.1:1"},
		"at most 1":                {"remove", "127.0.0.1:1", "127.0.0.1:2"},
		"takes no weight":          {"remove", "127.0.0.1:1=2"},
		"a weight is 0, or":        {"rebalance", "127.0.0.1:1=NaN"},
		"is not a node's":          {"rebalance", "first=2"},
		"up to 16 groups":          {"local", "--groups", "17"},
	} {
		command(t, append([]string{"cluster"}, args...)...).fails(want)
	}
}
