// Package servertest starts real servers for tests.
package servertest

import (
	"errors"
	"log/slog"
	"net"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
)

// Drivers returns the names of the I/O drivers, the best first.
func Drivers() []string { return []string{"io_uring", "epoll", "net"} }

// EachDriver runs a subtest for each driver.
func EachDriver(t *testing.T, test func(t *testing.T, driver string)) {
	for _, driver := range Drivers() {
		t.Run(driver, func(t *testing.T) { test(t, driver) })
	}
}

// New returns a pure cache on two loops that is closed when the test ends. flags are as on the command line, and
// o needs only what the test cares about. The test is skipped if this system refuses the driver.
func New(t testing.TB, driver string, o server.Options, flags ...string) *server.Server {
	t.Helper()
	srv, refusal := tryNew(t, driver, o, flags)
	if refusal != nil {
		t.Skip(refusal)
	}
	return srv
}

func tryNew(t testing.TB, driver string, o server.Options, flags []string) (_ *server.Server, refusal error) {
	t.Helper()
	var err error
	o.Config, err = config.Load(append([]string{"--io-driver", driver, "--io-loops", "2", "--dir", t.TempDir(), "--save", "", "--appendonly", "no", "--maxmemory", "0"}, flags...), nil)
	if err != nil {
		t.Fatal(err)
	}
	o.Logger, o.Cores = slog.New(slog.DiscardHandler), 2
	srv, err := server.New(o)
	if errors.Is(err, server.ErrDriverUnavailable) {
		return nil, err
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := srv.Close(); err != nil {
			t.Errorf("closing the server: %v", err)
		}
	})
	return srv, nil
}

// Serve has a server accept from a free loopback port, and returns its address.
func Serve(t testing.TB, srv *server.Server) (addr string) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = srv.Serve(l) }) // its clients notice if it ends early
	t.Cleanup(func() {
		_ = l.Close()
		serving.Wait()
	})
	return l.Addr().String()
}

// Start is New and Serve.
func Start(t testing.TB, driver string, o server.Options, flags ...string) (addr string) {
	t.Helper()
	return Serve(t, New(t, driver, o, flags...))
}

// StartAll starts a server on each driver that this system allows, the best first.
func StartAll(t testing.TB) (addrs []string) {
	t.Helper()
	for _, driver := range Drivers() {
		if srv, refusal := tryNew(t, driver, server.Options{}, nil); refusal == nil {
			addrs = append(addrs, Serve(t, srv))
		}
	}
	return addrs
}
