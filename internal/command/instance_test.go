package command

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/resp"
)

// socketless is an Instance with no connections behind its clients.
type socketless struct {
	*Instance
	shutdowns int
}

func (s *socketless) Driver() (string, int) { return "none", 0 }
func (s *socketless) RequestShutdown()      { s.shutdowns++ }
func (s *socketless) Settle(int64)          {}
func (s *socketless) DropAfter(int64)       {}

func (s *socketless) Settled(int64, func()) bool       { return true }
func (s *socketless) PrimaryTLS() (*tls.Config, error) { return nil, errors.ErrUnsupported }

func newSocketless(t testing.TB, flags ...string) *socketless {
	t.Helper()
	return newSocketlessAt(t, time.Now, flags...)
}

func newSocketlessAt(t testing.TB, now func() time.Time, flags ...string) *socketless {
	t.Helper()
	store, err := config.Load(flags, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := &socketless{}
	if s.Instance, err = NewInstance(Options{Config: store, Logger: slog.New(slog.DiscardHandler), Host: s, Cores: 1, Now: now}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *socketless) connect(t *testing.T) *Client {
	t.Helper()
	c, err := s.Connect(Peer{Local: true, Kill: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (s *socketless) do(c *Client, request string) (string, error) {
	var reply resp.Writer
	err := s.RunOffLoop(c, &reply, []byte(request+"\r\n"), nil)
	return string(reply.Buf), err
}

func TestTimeoutClosesOnlyIdleClients(t *testing.T) {
	s := newSocketless(t, "--timeout", "3600")
	idle, recent, waiting := s.connect(t), s.connect(t), s.connect(t)
	recent.Show(Activity{LastActive: 90 * time.Minute})
	waiting.Show(Activity{Suspended: true})
	s.expelIdle(2 * time.Hour)
	if !idle.Expelled() || recent.Expelled() || waiting.Expelled() {
		t.Errorf("closed: idle %v, recent %v, waiting %v", idle.Expelled(), recent.Expelled(), waiting.Expelled())
	}
	if reply, _ := s.do(recent, "CONFIG SET timeout 0"); reply != "+OK\r\n" {
		t.Fatal(reply)
	}
	if s.expelIdle(100 * time.Hour); recent.Expelled() {
		t.Error("a client was closed with no timeout set")
	}
}

func TestRatesForgetOldWork(t *testing.T) {
	s := newSocketless(t)
	w := &watcher{instance: s.Instance, samples: []workSample{{}}}
	c := s.connect(t)
	for range 50 {
		if _, err := s.do(c, "PING"); err != nil {
			t.Fatal(err)
		}
	}
	if busy, rate := w.sample(time.Second), w.rates(time.Second).commands; !busy || rate != 50 {
		t.Errorf("after 50 commands in a second: busy %v, rate %v", busy, rate)
	}
	if busy, rate := w.sample(2*time.Second), w.rates(2*time.Second).commands; busy || rate != 0 {
		t.Errorf("a second later: busy %v, rate %v", busy, rate)
	}
}

func TestMissingFeaturesAreRefusedByName(t *testing.T) {
	s := newSocketless(t)
	c := s.connect(t)
	for _, name := range []string{"MODULE LOAD", "MODULE LOADEX", "MODULE UNLOAD"} {
		if reply, err := s.do(c, name+" now"); err != nil || !strings.HasPrefix(reply, "-ERR "+name+" is refused") {
			t.Errorf("%s: %q, %v", name, reply, err)
		}
	}
	if reply, err := s.do(c, "SHUTDOWN NOSAVE NOW"); reply != "" || !errors.Is(err, ErrHangUp) || s.shutdowns != 1 {
		t.Errorf("SHUTDOWN: %q, %v, after %d requests to stop", reply, err, s.shutdowns)
	}
}

func TestSlowlogHidesSecretsOfRefusedRequests(t *testing.T) {
	s := newSocketless(t, "--slowlog-log-slower-than", "0")
	c := s.connect(t)
	for _, request := range []string{"AUTH secret", "AUTH secret secret secret", "HELLO 4 AUTH secret secret", "CONFIG SET hz REQUIREPASS secret"} {
		if _, err := s.do(c, request); err != nil {
			t.Fatal(err)
		}
	}
	if log, _ := s.do(c, "SLOWLOG GET"); !strings.HasPrefix(log, "*4\r\n") || strings.Contains(log, "secret") {
		t.Errorf("the log is %q", log)
	}
}

func TestClientUnblock(t *testing.T) {
	s := newSocketless(t)
	s.table.named([]byte("get")).Run = func(c *handler.Call) error { return c.Server.Block(handler.Wait{Kind: keyspace.String, Sources: 1}) }
	c, waiter := s.connect(t), s.connect(t)
	for reason, want := range map[string]string{"": "*-1\r\n", "TIMEOUT": "*-1\r\n", "ERROR": "-" + string(errUnblocked) + "\r\n"} {
		_, err := s.do(waiter, "GET jobs")
		blocked, ok := errors.AsType[*Blocked](err)
		if !ok {
			t.Fatalf("the client did not block: %v", err)
		}
		blocked.Notify(func() {})
		list, _ := s.do(c, "CLIENT LIST")
		report, _ := s.do(c, "INFO clients")
		if strings.Count(list, " flags=b ") != 1 || !strings.Contains(report, "blocked_clients:1\r\n") {
			t.Errorf("one client is blocked, but:\n%s%s", list, report)
		}
		for _, woken := range []string{":1\r\n", ":0\r\n"} {
			if got, _ := s.do(c, fmt.Sprintf("CLIENT UNBLOCK %d %s", waiter.ID, reason)); got != woken {
				t.Errorf("CLIENT UNBLOCK gave %q, want %q", got, woken)
			}
		}
		if got, err := blocked.Finish(); err != nil || string(got) != want {
			t.Errorf("unblocked by %q, the client got %q, %v; want %q", reason, got, err, want)
		}
	}
}
