package testkit

import (
	"strconv"
	"syscall"
	"testing"
)

// FreePort returns a loopback TCP port that the system gives to no one else until the test ends, even while the
// server that uses it is down. A socket that is bound but does not listen holds it, and lets a listener share it.
func FreePort(t testing.TB) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("reserving a port: %v", err)
		}
	}
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	must(err)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	// Set any earlier, it would let the system choose a port that another such socket has.
	must(syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	address, err := syscall.Getsockname(socket)
	must(err)
	return strconv.Itoa(address.(*syscall.SockaddrInet4).Port)
}
