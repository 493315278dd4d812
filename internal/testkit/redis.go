package testkit

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// redisVersion is the release whose replies count as right.
const redisVersion = "8.8"

// StartRedis starts a real Redis on a free loopback port, with persistence
// off, and stops it when the test ends. args are further redis-server flags.
// Without Redis 8.8 on PATH the test is skipped, or fails under CI.
func StartRedis(t testing.TB, args ...string) (addr string) {
	t.Helper()
	return StartPeer(t, Redis, args...)
}

// Peer is a server that Sorrel exchanges data with: a program on PATH, and the release that it must be.
type Peer string

// The peers.
const (
	Redis       Peer = "redis-server " + redisVersion
	OldRedis    Peer = "redis-server-7.2 7.2"
	OldestRedis Peer = "redis-server-6.2 6.2"
	Valkey      Peer = "valkey-server 9.1"
)

// StartPeer is StartRedis for any peer.
func StartPeer(t testing.TB, peer Peer, args ...string) (addr string) {
	t.Helper()
	name, release, _ := strings.Cut(string(peer), " ")
	program := Program(t, name)
	version, err := exec.Command(program, "--version").Output()
	if err != nil {
		t.Fatalf("running %s --version: %v", program, err)
	}
	if !bytes.Contains(version, []byte(" v="+release+".")) {
		Missing(t, "need %s, but %s is %s", peer, program, bytes.TrimSpace(version))
	}
	// Another process may take the port between our choice and Redis's bind.
	for range 3 {
		if addr, err = launchRedis(t, program, args); err == nil {
			return addr
		}
	}
	t.Fatal(err)
	return ""
}

// StartSentinel is StartRedis for a Sentinel with a configuration file.
func StartSentinel(t testing.TB, file string) (addr string) {
	t.Helper()
	addr, err := launch(t, "Sentinel ID is", Program(t, "redis-server"), file, "--sentinel", "--dir", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return addr
}

func launchRedis(t testing.TB, program string, args []string) (addr string, err error) {
	return launch(t, "Ready to accept connections", program, append([]string{"--dir", t.TempDir(), "--save", "", "--appendonly", "no"}, args...)...)
}

// launch returns once the program has logged a sign of being ready.
func launch(t testing.TB, sign, program string, args ...string) (addr string, err error) {
	port := FreePort(t)
	cmd := exec.Command(program, append(args, "--port", port, "--bind", "127.0.0.1")...)
	log := &readyLog{sign: sign, ready: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return "", fmt.Errorf("starting redis-server: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(exited)
	}()
	stop := func() {
		_ = cmd.Process.Kill() // fails only if it has already exited
		<-exited
	}
	select {
	case <-log.ready:
		t.Cleanup(stop)
		return net.JoinHostPort("127.0.0.1", port), nil
	case <-exited:
	case <-time.After(Timeout):
		stop()
	}
	return "", fmt.Errorf("redis-server did not report that it was ready:\n%s", log.text.String())
}

// readyLog watches Redis's log. A successful dial would not do as the sign of
// readiness: it might reach another test's server on the same port.
type readyLog struct {
	sign  string
	text  strings.Builder
	seen  bool
	ready chan struct{}
}

func (l *readyLog) Write(p []byte) (int, error) {
	if !l.seen {
		l.text.Write(p)
		if l.seen = strings.Contains(l.text.String(), l.sign); l.seen {
			close(l.ready)
		}
	}
	return len(p), nil
}
