package clients

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

var server = flag.String("server", "", "a server binary to test, such as redis-server; by default cmd/sorrel is built")

func TestMain(m *testing.M) {
	flag.Parse()
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	if *server == "" {
		dir, err := os.MkdirTemp("", "sorrel-clients")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if output, err := exec.Command("go", "-C", "..", "build", "-o", dir, "./cmd/sorrel").CombinedOutput(); err != nil {
			return fmt.Errorf("building cmd/sorrel: %w\n%s", err, output)
		}
		*server = filepath.Join(dir, "sorrel")
	}
	m.Run()
	return nil
}

// startServer runs the binary on a free port until the test ends.
func startServer(t *testing.T) (port string) {
	t.Helper()
	port = testkit.FreePort(t)
	launch(t, port, "--dir", t.TempDir(), "--save", "", "--appendonly", "no")
	return port
}

// startDurable is startServer for a server that keeps every write. crash kills it outright and starts it again.
func startDurable(t *testing.T) (port string, crash func()) {
	t.Helper()
	port = testkit.FreePort(t)
	flags := []string{"--dir", t.TempDir(), "--appendonly", "yes", "--appendfsync", "always"}
	kill := launch(t, port, flags...)
	return port, func() {
		kill()
		kill = launch(t, port, flags...)
	}
}

func launch(t *testing.T, port string, flags ...string) (kill func()) {
	t.Helper()
	var log strings.Builder
	cmd := exec.Command(*server, append([]string{"--port", port, "--bind", "127.0.0.1"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() {
		_ = cmd.Process.Kill() // fails only if it has already exited
		_ = cmd.Wait()
	}
	t.Cleanup(func() {
		kill()
		if t.Failed() {
			t.Logf("the server's log:\n%s", log.String())
		}
	})
	testkit.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", loopback(port))
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
	return kill
}

func loopback(port string) string { return net.JoinHostPort("127.0.0.1", port) }
