package replica_test

import (
	"net"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// node is a server, with a client of it.
type node struct {
	*testkit.Client
	t          *testing.T
	addr, port string
	server     *server.Server // nil for Redis
}

func start(t *testing.T, flags ...string) node {
	return startWith(t, "auto", server.Options{}, flags...)
}

func startWith(t *testing.T, driver string, o server.Options, flags ...string) node {
	t.Helper()
	srv := servertest.New(t, driver, o, flags...)
	n := connect(t, servertest.Serve(t, srv))
	n.server = srv
	if err := srv.AwaitLoaded(t.Context()); err != nil {
		t.Fatal(err)
	}
	n.expect("CONFIG SET replica-announce-port "+n.port, "+OK")
	return n
}

// disk is a data directory that can fail.
type disk struct {
	*vfs.Mem
	dir string
}

func newDisk(t *testing.T) disk {
	dir := t.TempDir()
	return disk{vfs.NewMem(dir), dir}
}

func (d disk) afterPowerCut() disk { return disk{d.PowerCut(nil), d.dir} }

func (d disk) start(t *testing.T, flags ...string) node {
	o := server.Options{Disk: persist.Disk{Files: d.Mem, SegmentBytes: 64 << 10}}
	return startWith(t, "auto", o, append(flags, "--appendonly", "yes", "--dir", d.dir)...)
}

func connect(t *testing.T, addr string) node {
	_, port, _ := net.SplitHostPort(addr)
	return node{Client: testkit.Dial(t, addr), t: t, addr: addr, port: port}
}

func startRedis(t *testing.T, flags ...string) node {
	return connect(t, testkit.StartRedis(t, append(flags, "--repl-diskless-sync-delay", "0")...))
}

func (n node) again() node { return connect(n.t, n.addr) }

func (n node) do(command string) string { return n.Do(strings.Fields(command)...).String() }

// expect wants a reply that starts with some text.
func (n node) expect(command, want string) {
	n.t.Helper()
	if got := n.do(command); !strings.HasPrefix(got, want) {
		n.t.Fatalf("%s gave %s, not %s", command, got, want)
	}
}

func (n node) eventually(command, want string) {
	n.t.Helper()
	testkit.Eventually(n.t, command+" gives "+want, func() bool { return strings.HasPrefix(n.do(command), want) })
}

// send does not wait for the reply, which hears takes.
func (n node) send(command string) {
	n.Send(strings.Fields(command)...)
	n.Flush()
}

func (n node) hears(want string) {
	n.t.Helper()
	if got := n.Receive().String(); !strings.HasPrefix(got, want) {
		n.t.Fatalf("received %s, not %s", got, want)
	}
}

func (n node) shows(field, want string) {
	n.t.Helper()
	if got := n.Info(field); got != want {
		n.t.Fatalf("INFO has %s:%s, not %s", field, got, want)
	}
}

func (n node) willShow(field, part string) {
	n.t.Helper()
	testkit.Eventually(n.t, "INFO has "+part+" in "+field, func() bool { return strings.Contains(n.Info(field), part) })
}

func (n node) follow(primary node) node {
	n.t.Helper()
	n.Follow(primary.addr)
	n.CatchUp(primary.Client)
	return n
}

func (n node) followThroughProxy(primary node) *testkit.Proxy {
	n.t.Helper()
	proxy := testkit.NewProxy(n.t, primary.addr)
	n.Follow(proxy.Addr)
	n.CatchUp(primary.Client)
	return proxy
}
