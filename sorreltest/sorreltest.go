// Package sorreltest starts a real Sorrel for a test, in the test's own process, with a clock that the test moves.
//
//	func TestSessionsExpire(t *testing.T) {
//		server := sorreltest.Start(t)
//		client := redis.NewClient(&redis.Options{Addr: server.Addr()})
//		client.Set(t.Context(), "session", "ada", time.Hour)
//		server.Advance(2 * time.Hour)
//		// The key is gone.
//	}
//
// Servers share nothing, so tests may run in parallel.
package sorreltest

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel"
)

// Server is a DB that listens on a free loopback port. The DB's methods serve to arrange and inspect its data.
type Server struct {
	*sorrel.DB
	addr    string
	start   time.Time
	elapsed atomic.Int64
}

// Start returns an empty server in memory, which is closed when the test ends. Its clock stands at the present time.
func Start(t testing.TB) *Server {
	t.Helper()
	return StartWith(t, sorrel.Options{})
}

// StartWith is Start with options. Their Now is read once, for the time that the clock starts at.
func StartWith(t testing.TB, o sorrel.Options) *Server {
	t.Helper()
	s := &Server{start: time.Now()}
	if o.Now != nil {
		s.start = o.Now()
	}
	o.Now = s.Now
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("sorreltest: %v", err)
	}
	if s.DB, err = sorrel.Open(o); err != nil {
		l.Close()
		t.Fatalf("sorreltest: %v", err)
	}
	s.addr = l.Addr().String()
	served := make(chan error, 1)
	go func() { served <- s.Serve(l) }()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("sorreltest: closing the server: %v", err)
		}
		if err := <-served; err != nil {
			t.Errorf("sorreltest: serving: %v", err)
		}
	})
	return s
}

// Addr returns the host and port to connect to.
func (s *Server) Addr() string { return s.addr }

// Now returns the time by the server's clock, which expiry, TIME and the IDs of stream entries follow. The timeouts of
// blocking commands do not: they pass in real time.
func (s *Server) Now() time.Time { return s.start.Add(time.Duration(s.elapsed.Load())) }

// Advance moves the clock forwards, and panics if d is negative. No later command sees a key whose time has then passed. As
// in Redis, DBSIZE and notifications follow when the key is next used, or swept up within moments.
func (s *Server) Advance(d time.Duration) {
	if d < 0 {
		panic("sorreltest: the clock cannot go back")
	}
	s.elapsed.Add(int64(d))
}
