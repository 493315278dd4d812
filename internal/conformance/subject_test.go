package conformance

import (
	"errors"
	"flag"
	"log/slog"
	"net"
	"sync"
	"testing"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
)

var subject = flag.String("subject", "sorrel", `the server under test: "sorrel", or "redis" to test the harness`)

var drivers = []string{"io_uring", "epoll", "net"}

// startSubject starts the server under test on two loops. It returns "" if
// this system refuses the driver.
func startSubject(t *testing.T, driver string) (addr string) {
	t.Helper()
	if *subject == "redis" {
		return startRedis(t)
	}
	return startSorrel(t, driver, server.Options{})
}

// startSorrel is startSubject for a test that gives the server a clock or an observer.
func startSorrel(t *testing.T, driver string, o server.Options) (addr string) {
	t.Helper()
	store, err := config.Load([]string{
		"--io-driver", driver, "--io-loops", "2", "--dir", t.TempDir(), "--save", "", "--appendonly", "no",
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	o.Config, o.Logger, o.Cores = store, slog.New(slog.DiscardHandler), 2
	srv, err := server.New(o)
	if errors.Is(err, server.ErrDriverUnavailable) {
		return ""
	}
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() {
		if err := srv.Close(); err != nil {
			t.Errorf("closing the server: %v", err)
		}
		serving.Wait()
	})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	serving.Go(func() { _ = srv.Serve(l) }) // its clients notice if it ends early
	return l.Addr().String()
}

// startRedis starts the oracle. It checks blocked clients' timeouts hz times a
// second, and SORT ALPHA would follow the environment's locale.
func startRedis(t *testing.T) (addr string) {
	t.Helper()
	return testkit.StartRedis(t, "--hz", "500", "--locale-collate", "C")
}

// eachDriver runs test against a new server on each driver.
func eachDriver(t *testing.T, test func(t *testing.T, driver, addr string)) {
	for _, driver := range drivers {
		t.Run(driver, func(t *testing.T) {
			addr := startSubject(t, driver)
			if addr == "" {
				t.Skipf("this system refuses the %s driver", driver)
			}
			test(t, driver, addr)
		})
	}
}

// startSubjects starts a server on each driver that works here, the best first.
func startSubjects(t *testing.T) (addrs []string) {
	t.Helper()
	for _, driver := range drivers {
		if addr := startSubject(t, driver); addr != "" {
			addrs = append(addrs, addr)
		}
	}
	return addrs
}

// dialEmptied empties the server and returns a new connection that speaks p.
func dialEmptied(t *testing.T, addr string, p protocol) *testkit.Client {
	t.Helper()
	c := testkit.Dial(t, addr)
	setUp := []words{{"FLUSHALL"}}
	if p != resp2 {
		setUp = append(setUp, p.hello())
	}
	for _, command := range setUp {
		if reply := c.Do(command...); reply.IsError() {
			t.Fatalf("%v: %v", command, reply)
		}
	}
	return c
}

func declarationsOf(t *testing.T, addr string) declarations {
	t.Helper()
	all, err := readDeclarations(testkit.Dial(t, addr))
	if err != nil {
		t.Fatal(err)
	}
	return all
}
