package transfer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/testkit"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// Keys that start with {m} move.
var moving = slot.SetOf(slot.Range{First: slot.Of([]byte("m")), Last: slot.Of([]byte("m"))})

type node struct {
	*server.Server
	*testkit.Client
	t    testing.TB
	addr string
}

// stage is two lone nodes on one clock, and a link between them that can be stopped.
type stage struct {
	t                     testing.TB
	source, target        node
	millis, reports, sent atomic.Int64

	caution          engine.Caution
	sender           *Sender
	received, walked chan error
	// flowing is closed once commands may travel.
	flowing chan struct{}
}

func newStage(t testing.TB) *stage {
	s := &stage{t: t, received: make(chan error, 1), walked: make(chan error, 1), flowing: make(chan struct{})}
	s.millis.Store(2_000_000_000_000)
	for _, n := range []*node{&s.source, &s.target} {
		now := func() time.Time { return time.UnixMilli(s.millis.Load()) }
		dir, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		options := server.Options{Now: now, Disk: persist.Disk{Files: vfs.NewMem(dir), SegmentBytes: 1 << 20}}
		n.t, n.Server = t, servertest.New(t, "auto", options, "--cluster-enabled", "yes", "--hz", "500", "--dir", dir, "--appendonly", "yes")
		must(t, n.Start())
		must(t, n.AwaitLoaded(t.Context()))
		n.addr = servertest.Serve(t, n.Server)
		n.Client = testkit.Dial(t, n.addr)
	}
	s.target.serve(slot.Every().Minus(moving))
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (n node) serve(slots slot.Set) {
	n.Engine().Alone(func(*engine.Tx) { n.Instance().ServeSlots(slots) })
}

// run sends commands whose words have spaces between them, and returns the last reply.
func (n node) run(commands ...string) (reply testkit.Reply) {
	n.t.Helper()
	for _, command := range commands {
		if reply = n.Do(strings.Fields(command)...); reply.IsError() {
			n.t.Fatalf("%.100s: %v", command, reply)
		}
	}
	return reply
}

// repeat runs some Lua for i from 1 to a count.
func (n node) repeat(count int, lua string) {
	n.t.Helper()
	script := fmt.Sprintf("local r = redis.call for i = 1, %d do %s end", count, lua)
	if reply := n.Do("EVAL", script, "1", "{m}"); reply.IsError() {
		n.t.Fatalf("%s: %v", lua, reply)
	}
}

// begin starts a transfer, whose commands wait for flow.
func (s *stage) begin() {
	out, in := testkit.PacketLink()
	out.BeforeSend = func(packet []byte) {
		defer s.sent.Add(int64(len(packet)))
		select {
		case <-s.flowing:
		case <-s.t.Context().Done():
		}
	}
	in.BeforeSend = func([]byte) { s.reports.Add(1) }
	go func() { s.received <- Receive(s.t.Context(), s.target.Instance(), moving, in) }()
	s.sender = Start(s.t.Context(), s.source.Instance(), moving, s.caution, out)
	over := make(chan struct{})
	go func() {
		defer close(over)
		s.walked <- s.sender.CatchUp()
	}()
	s.t.Cleanup(func() {
		s.sender.Close()
		<-over
		<-s.received
	})
}

// beginAndStall returns once the walk has filled its window.
func (s *stage) beginAndStall() {
	s.begin()
	testkit.Eventually(s.t, "the walk has filled its window", func() bool { return s.backlog(walk) >= windowBytes })
}

func (s *stage) backlog(from origin) int {
	o := s.sender.sink.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backlog[from]
}

func (s *stage) flow() { close(s.flowing) }

// outcome returns what Receive did.
func (s *stage) outcome() error {
	err := <-s.received
	s.received <- err
	return err
}

// finish leaves both nodes serving the slot.
func (s *stage) finish() {
	s.t.Helper()
	must(s.t, <-s.walked)
	release, err := s.source.Instance().HoldSlots(s.t.Context(), moving)
	must(s.t, err)
	defer release()
	must(s.t, s.sender.Drain())
	must(s.t, s.outcome())
	s.target.serve(slot.Every())
}

func (s *stage) expectSame(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		describe := func(n node) string {
			reply := n.run(command)
			if name, _, _ := strings.Cut(command, " "); name == "KEYS" || name == "SMEMBERS" || name == "HGETALL" {
				return strings.Join(slices.Sorted(slices.Values(reply.Strings())), " ")
			}
			if _, rest, ok := strings.Cut(reply.Raw, "last-generated-id"); ok {
				return rest // how a stream's entries fall into blocks is not kept
			}
			return reply.Raw
		}
		want, got := describe(s.source), describe(s.target)
		if want != got {
			at := 0
			for at < min(len(want), len(got)) && want[at] == got[at] {
				at++
			}
			at = max(at-100, 0)
			s.t.Errorf("%s, from byte %d\nsource: %.200q\ntarget: %.200q", command, at, want[at:], got[at:])
		}
	}
}
