package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

type testSession struct {
	*server.Session
	t *testing.T
}

func openSession(t *testing.T, srv *server.Server, o server.SessionOptions) testSession {
	t.Helper()
	s, err := srv.OpenSession(o)
	if err != nil {
		t.Fatal(err)
	}
	return testSession{s, t}
}

func (s testSession) do(args ...string) resp.Reply {
	s.t.Helper()
	reply, err := s.Do(s.t.Context(), args...)
	if err != nil {
		s.t.Fatalf("%.40q: %v", args, err)
	}
	return reply
}

// start runs a command in the background.
func (s testSession) start(ctx context.Context, args ...string) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		_, err := s.Do(ctx, args...)
		outcome <- err
	}()
	return outcome
}

func (s testSession) awaitInfo(line string) {
	s.t.Helper()
	testkit.Eventually(s.t, "INFO has "+line, func() bool { return strings.Contains(s.do("INFO").Text, line+"\r\n") })
}

func TestSessionIsAClient(t *testing.T) {
	srv := servertest.New(t, "net", server.Options{}, "--requirepass", "secret", "--user", "reader", "on", "~*", "+get")
	stranger := openSession(t, srv, server.SessionOptions{Addr: "192.0.2.1:9", Remote: true})
	reader := openSession(t, srv, server.SessionOptions{User: "reader"})
	for _, step := range []struct {
		session       testSession
		command, want string
	}{
		{stranger, "GET k", "NOAUTH"}, {stranger, "AUTH secret", "OK"}, {stranger, "MULTI", "OK"}, {stranger, "GET k", "QUEUED"},
		{stranger, "DISCARD", "OK"}, {stranger, "CLIENT LIST", "addr=192.0.2.1:9"}, {stranger, "CLIENT LIST", "user=reader"},
		{reader, "SET k v", "NOPERM"}, {stranger, "ACL DELUSER reader", ""}, {stranger, "QUIT", "OK"},
	} {
		if got := step.session.do(strings.Fields(step.command)...); !strings.Contains(got.Text, step.want) {
			t.Errorf("%s gave %v, want %s", step.command, got, step.want)
		}
	}
	for _, s := range []testSession{stranger, reader} {
		if _, err := s.Do(t.Context(), "GET", "k"); !errors.Is(err, server.ErrSessionClosed) {
			t.Errorf("a closed session gave %v", err)
		}
	}
	if _, err := srv.OpenSession(server.SessionOptions{User: "reader"}); err == nil {
		t.Error("a session was opened for a user who is gone")
	}
}

func TestSessionWaitsEndWithTheContext(t *testing.T) {
	srv := servertest.New(t, "net", server.Options{})
	s, admin := openSession(t, srv, server.SessionOptions{}), openSession(t, srv, server.SessionOptions{})
	admin.do("CLIENT", "PAUSE", "100000", "WRITE")
	for range 2 { // first paused, and then blocked
		ctx, cancel := context.WithCancel(t.Context())
		outcome := s.start(ctx, "BLPOP", "list", "0")
		admin.awaitInfo("blocked_clients:1")
		if cancel(); !errors.Is(<-outcome, context.Canceled) {
			t.Error("the wait did not end with its context")
		}
		admin.do("CLIENT", "UNPAUSE")
	}
	admin.do("RPUSH", "list", "kept")
	if got := s.do("LPOP", "list"); got.Text != "kept" {
		t.Errorf("the list had %v", got)
	}
	outcome := s.start(t.Context(), "BLPOP", "list", "0")
	admin.awaitInfo("blocked_clients:1")
	if err := errors.Join(srv.Close(), <-outcome); !errors.Is(err, server.ErrSessionLost) {
		t.Errorf("closing the server gave %v", err)
	}
}

func TestSessionWaitsForTheJournal(t *testing.T) {
	srv := servertest.New(t, "net", server.Options{})
	writer, listener := openSession(t, srv, server.SessionOptions{}), openSession(t, srv, server.SessionOptions{})
	listener.do("CONFIG", "SET", "notify-keyspace-events", "E$")
	listener.do("SUBSCRIBE", "__keyevent@0__:set")
	var journal stalledJournal
	srv.Engine().Alone(func(tx *engine.Tx) { tx.SetJournal(&journal) })
	write := func(frames int64) <-chan error {
		outcome := writer.start(t.Context(), "SET", "k", "v")
		testkit.Eventually(t, "the write is made", func() bool { return journal.frames.Load() == frames })
		return outcome
	}

	outcome := write(1)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if push, err := listener.Receive(ended); err == nil || len(outcome) > 0 {
		t.Fatalf("a write was revealed before it was durable: %v", push)
	}
	srv.Settle(1)
	if push, err := listener.Receive(t.Context()); errors.Join(err, <-outcome) != nil || push.Items[2].Text != "k" {
		t.Fatalf("after the sync: %v, %v", push, err)
	}

	outcome = write(2)
	srv.DropWaiting()
	if srv.Settle(3); !errors.Is(<-outcome, server.ErrSessionLost) {
		t.Error("a write that was lost was acknowledged")
	}
}

func TestSessionThatDoesNotReceiveIsClosed(t *testing.T) {
	srv := servertest.New(t, "net", server.Options{}, "--client-output-buffer-limit", "pubsub 1mb 0 0")
	listener, publisher := openSession(t, srv, server.SessionOptions{}), openSession(t, srv, server.SessionOptions{})
	listener.do("SUBSCRIBE", "news")
	message := strings.Repeat("x", 300<<10)
	publisher.do("PUBLISH", "news", message)
	if push, err := listener.Receive(t.Context()); err != nil || push.Items[2].Text != message {
		t.Fatalf("a large message did not arrive: %v", err)
	}
	for range 4 {
		publisher.do("PUBLISH", "news", message)
	}
	publisher.awaitInfo("client_output_buffer_limit_disconnections:1")
	if _, err := listener.Receive(t.Context()); !errors.Is(err, server.ErrSessionClosed) {
		t.Errorf("Receive gave %v", err)
	}
}
