package server_test

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func wantPong(t *testing.T, addr string) {
	t.Helper()
	if got := testkit.Dial(t, addr).Do("PING").String(); !strings.Contains(got, "PONG") {
		t.Errorf("%s answered %s", addr, got)
	}
}

func TestListensOnIPv4IPv6AndAUnixSocket(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		path := filepath.Join(t.TempDir(), "s")
		srv := servertest.New(t, driver, server.Options{}, "--port", testkit.FreePort(t), "--unixsocket", path, "--unixsocketperm", "660")
		if err := srv.Listen(); err != nil {
			t.Fatal(err)
		}
		want := 2
		if l, err := net.Listen("tcp6", "[::1]:0"); err == nil && l.Close() == nil {
			want++
		}
		if len(srv.Addrs()) != want {
			t.Errorf("listening on %v, want %d addresses", srv.Addrs(), want)
		}
		for _, addr := range srv.Addrs() {
			wantPong(t, addr.String())
		}
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o660 {
			t.Errorf("the socket's file: %v, %v", info, err)
		}
		if err := srv.Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(path); !os.IsNotExist(err) {
			t.Errorf("the socket's file was left behind: %v", err)
		}
	})
}

func TestAUnixConnectionEndsFromEitherSide(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		path := filepath.Join(t.TempDir(), "s")
		if err := servertest.New(t, driver, server.Options{}, "--port", "0", "--unixsocket", path).Listen(); err != nil {
			t.Fatal(err)
		}
		for i := range 200 {
			c := testkit.Dial(t, path)
			c.Do("PING") // so that the receive is standing when the end comes just behind the last bytes
			if i%2 == 0 {
				c.Write("QUIT\r\n")
			} else if c.Write("SELECT 0\r\n"); c.Conn().(*net.UnixConn).CloseWrite() != nil {
				t.Fatal("the socket could not be shut down")
			}
			if got := rest(t, c); got != "+OK\r\n" {
				t.Fatalf("got %q", got)
			}
			_ = c.Conn().Close()
		}
	})
}

func TestAFileAtTheSocketsPathIsNotRemoved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := servertest.New(t, "net", server.Options{}, "--port", "0", "--unixsocket", path).Listen()
	if text, _ := os.ReadFile(path); err == nil || string(text) != "mine" {
		t.Errorf("error %v, and the file holds %q", err, text)
	}
}

func TestChangingThePortRebindsOrChangesNothing(t *testing.T) {
	first, second := testkit.FreePort(t), testkit.FreePort(t)
	if err := servertest.New(t, "auto", server.Options{}, "--port", first, "--bind", "127.0.0.1").Listen(); err != nil {
		t.Fatal(err)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:"+second)
	if err != nil {
		t.Fatal(err)
	}
	c := testkit.Dial(t, "127.0.0.1:"+first)
	if got := c.Do("CONFIG", "SET", "port", second).String(); !strings.Contains(got, "Unable to listen on this port") {
		t.Errorf("moving to a port in use: %s", got)
	}
	wantPong(t, "127.0.0.1:"+first)
	if err := taken.Close(); err != nil {
		t.Fatal(err)
	}
	if reply := c.Do("CONFIG", "SET", "port", second); reply.IsError() {
		t.Fatal(reply)
	}
	wantPong(t, "127.0.0.1:"+second)
}

// farListener makes loopback connections look as if they came from another machine.
type farListener struct{ net.Listener }

type farConn struct{ net.Conn }

func (l farListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	return farConn{c}, err
}

func (farConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestProtectedModeRefusesOtherMachinesUntilTurnedOff(t *testing.T) {
	srv := servertest.New(t, "auto", server.Options{})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go srv.Serve(farListener{l}) //nolint:errcheck // it ends with the server
	if got := rest(t, testkit.Dial(t, l.Addr().String())); !strings.HasPrefix(got, "-DENIED") {
		t.Errorf("got %q", got)
	}
	testkit.Dial(t, servertest.Serve(t, srv)).Do("CONFIG", "SET", "protected-mode", "no")
	wantPong(t, l.Addr().String())
}

func TestClientsPastMaxclientsAreRefused(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		wantPong(t, addr)
		if got := rest(t, testkit.Dial(t, addr)); got != "-ERR max number of clients reached\r\n" {
			t.Errorf("got %q", got)
		}
	}, "--maxclients", "1")
}
