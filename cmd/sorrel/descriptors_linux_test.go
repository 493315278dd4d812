package main

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestRunningOutOfDescriptorsIsSurvived(t *testing.T) {
	const limit = 60
	p := onFreePort(t, "--io-loops", "1")
	p.start()
	p.await("out", readyLine)
	first := testkit.Dial(t, p.addr)
	first.Do("PING")
	must(t, unix.Prlimit(p.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit, Max: limit}, nil))
	var crowd []*testkit.Client
	for range limit {
		crowd = append(crowd, testkit.Dial(t, p.addr))
	}
	p.await("out", "Could not accept a connection")
	if got := first.Do("SET", "k", "v"); got.IsError() {
		t.Errorf("a client that was in got %v", got)
	}
	for _, c := range crowd {
		c.Close()
	}
	p.do(`"v"`, "GET", "k")
}
